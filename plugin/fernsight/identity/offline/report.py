"""Runs a recording through the verifier, and tells a person what came of it."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich.console import Console
from rich.progress import track
from rich.text import Text

from fernsight.errors import InputError
from fernsight.identity.offline.timeline import Stretch, stretches, write_events
from fernsight.identity.offline.trust_plot import STATE_COLOURS, draw_trust, trust_bars
from fernsight.identity.profiles import ProfileStore, printable
from fernsight.storage.files import write_each
from fernsight_biometrics import Event, Eyes, Gaze

MAX_STRETCHES_SHOWN = 30
_MAX_BARS = 100


class RecordingReport:
    """Verifies the profile `expected` or, with None, identifies among all."""

    def __init__(self, expected: str | None, method: str, with_scene: bool) -> None:
        store = ProfileStore()
        self._verifier = store.verifier(expected, method)
        _check_scene(store, method, with_scene)
        self._expected = None if expected is None else store.find(expected).id
        self._names: dict[str | None, str] = {entry.id: printable(entry.name) for entry in store.entries()}
        self._console = Console(highlight=False, soft_wrap=True)
        for problem in store.damaged():
            print(f"Left out: {problem}.", file=sys.stderr)

    @property
    def reads_eyes(self) -> bool:
        return self._verifier.reads_eyes

    def show(self, gaze: Gaze | None, eyes: Iterable[Eyes] | None, table: Path | None, plot: Path | None) -> None:
        """`eyes`: the iris samples in pieces, in order of time; None where there is no eye video."""
        times = [] if gaze is None else [float(gaze.t[0]), float(gaze.t[-1])]
        playing = self._play(gaze or Gaze.empty(), eyes, times)
        total = gaze.duration if gaze else None
        events = list(track(playing, "Verifying", total, transient=True, disable=not sys.stdout.isatty()))
        span = min(times, default=0.0), max(times, default=0.0)
        duration = span[1] - span[0]
        if len(events) < 2:
            signal = "gaze" if eyes is None else "an open eye"
            raise InputError(f"the recording has {duration:.1f} s of {signal}, which is too little to judge")
        title = "Who wears the headset?" if self._expected is None else f"Is it {self._names[self._expected]}?"
        named = self._names if self._expected is None else {}
        write_each(
            lambda: write_events(table, events, self._names) if table else None,
            lambda: draw_trust(plot, events, span, title, named) if plot else None,
        )
        found = stretches(events, *span)
        of_gaze = f" at {gaze.rate_hz:.0f} Hz, {gaze.tracking_ratio:.0%} usable" if gaze else ""
        print(f"{title}  {duration:.0f} s{of_gaze}{'' if eyes is None else ', by the iris'}\n")
        self._print_trust(events)
        self._print_stretches(found)
        self._print_shares(found, duration)

    def _play(self, gaze: Gaze, eyes: Iterable[Eyes] | None, times: list[float]) -> Iterator[Event]:
        """Adds the times at which each piece begins and ends to `times`."""
        start = -math.inf
        for piece in eyes or ():
            times += float(piece.t[0]), float(piece.t[-1])
            stop = max(start, math.nextafter(piece.t[-1], math.inf))
            yield from self._verifier.play(gaze.between(start, stop), piece)
            start = stop
        yield from self._verifier.play(gaze.between(start, math.inf), None if eyes is None else Eyes.empty())

    def _print_trust(self, events: list[Event]) -> None:
        if self._console.encoding.startswith("utf"):
            width = max(min(self._console.width - len("trust  "), _MAX_BARS), 1)
            self._console.print(Text.assemble("trust  ", *trust_bars(events, width), "\n"))

    def _print_stretches(self, found: list[Stretch]) -> None:
        longest = sorted(found, key=lambda stretch: stretch.start - stretch.end)[:MAX_STRETCHES_SHOWN]
        width = max(len(self._verdict(stretch.last)) for stretch in longest)
        for stretch in sorted(longest, key=lambda stretch: stretch.start):
            event = stretch.last
            self._console.print(
                Text.assemble(
                    f"{_clock(stretch.start):>6} to {_clock(stretch.end):>6}  ",
                    (self._verdict(event).ljust(width), STATE_COLOURS[event.state]),
                    f"  {event.reason}: {event.reason.explanation}",
                )
            )
        if len(found) > len(longest):
            print(f"and {len(found) - len(longest)} shorter stretches; --output has them all")

    def _print_shares(self, found: list[Stretch], duration: float) -> None:
        seconds: dict[str, float] = defaultdict(float)
        for stretch in found:
            seconds[self._verdict(stretch.last)] += stretch.end - stretch.start
        longest_first = sorted(seconds, key=lambda verdict: -seconds[verdict])
        shares = (f"{verdict} {seconds[verdict] / duration:.0%}" for verdict in longest_first)
        print(f"\nShare of the time: {', '.join(shares)}")
        print(f"At the end: {self._verdict(found[-1].last)}")

    def _verdict(self, event: Event) -> str:
        if self._expected is None and event.state == "verified":
            return f"verified as {self._names[event.user]}"
        return event.state


def _check_scene(store: ProfileStore, method: str, with_scene: bool) -> None:
    if method != "paper":
        if with_scene:
            raise InputError("only the paper's method uses what is looked at; add --method paper")
        return
    enrolled_with_scene = all(gaze.semantics for profile in store.profiles() for gaze in profile.recordings)
    if with_scene and not enrolled_with_scene:
        raise InputError("what is looked at counts only if everyone was enrolled with --scene")
    if enrolled_with_scene and not with_scene:
        raise InputError("everyone was enrolled with --scene, so the paper's method needs it here too")


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
