"""Runs a recording through the verifier, and tells a person what came of it."""

import sys
from collections import defaultdict
from pathlib import Path

from rich.console import Console
from rich.progress import track
from rich.text import Text

from fernsight.errors import InputError
from fernsight.identity.offline.timeline import Stretch, stretches, write_events
from fernsight.identity.offline.trust_plot import STATE_COLOURS, draw_trust, trust_bars
from fernsight.identity.profiles import ProfileStore, printable
from fernsight.storage.files import write_each
from fernsight_biometrics import Event, Gaze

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

    def show(self, gaze: Gaze, table: Path | None, plot: Path | None) -> None:
        playing = self._verifier.play(gaze)
        events = list(track(playing, "Verifying", gaze.duration, transient=True, disable=not sys.stdout.isatty()))
        if len(events) < 2:
            raise InputError(f"the recording has {gaze.duration:.1f} s of gaze, which is too little to judge")
        title = "Who wears the headset?" if self._expected is None else f"Is it {self._names[self._expected]}?"
        named = self._names if self._expected is None else {}
        write_each(
            lambda: write_events(table, events, self._names) if table else None,
            lambda: draw_trust(plot, events, gaze, title, named) if plot else None,
        )
        found = stretches(events, gaze)
        print(f"{title}  {gaze.duration:.0f} s at {gaze.rate_hz:.0f} Hz, {gaze.tracking_ratio:.0%} usable\n")
        self._print_trust(events)
        self._print_stretches(found)
        self._print_shares(found, gaze)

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

    def _print_shares(self, found: list[Stretch], gaze: Gaze) -> None:
        seconds: dict[str, float] = defaultdict(float)
        for stretch in found:
            seconds[self._verdict(stretch.last)] += stretch.end - stretch.start
        longest_first = sorted(seconds, key=lambda verdict: -seconds[verdict])
        shares = (f"{verdict} {seconds[verdict] / gaze.duration:.0%}" for verdict in longest_first)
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
