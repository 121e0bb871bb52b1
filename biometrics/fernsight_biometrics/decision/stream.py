"""Cuts a stream into seconds of its own clock, each with the context that makes its analysis final.

How the stream was chunked makes no difference, and the events equal those of the whole recording.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..events import LOOKAHEAD_S, MEMORY_S
from ..eyes import Eyes
from ..gaze import Gaze
from ..scorer import REACH_S

CONTEXT_S = MEMORY_S + REACH_S + LOOKAHEAD_S
DISORDER_S, LONGEST_GAP_S = 0.5, 10.0


class Tick(NamedTuple):
    """`context` and `eyes` are those of the CONTEXT_S before `time`. The context is None at a jump of the clock."""

    time: float
    context: Gaze | None
    eyes: Eyes

    @property
    def newest_eyes(self) -> Eyes:
        """Those of the second that has just ended. No later frame changes them."""
        return self.eyes.between(self.time - 1, self.time)

    @property
    def settled(self) -> tuple[float, float]:
        """The newest second, whose events no later sample can change."""
        return self.time - LOOKAHEAD_S - 1, self.time - LOOKAHEAD_S


class Seconds:
    def __init__(self) -> None:
        self._pieces: list[Gaze] = []
        self._eyes: list[Eyes] = []
        self._newest = self._newest_eye = self._due = math.nan

    def feed(self, gaze: Gaze, now: float | None = None, eyes: Eyes | None = None) -> Iterator[Tick]:
        """A tick for each whole second that the samples, or `now`, have reached."""
        if now is not None and not math.isfinite(now):
            raise InputError(f"now is {now}; give seconds on the gaze's clock")
        if not len(gaze) and gaze.semantics:
            self._pieces.append(gaze)
        if eyes:  # A second at a time, so that neither signal's clock runs ahead of the other's.
            cuts = np.unique(np.floor(np.concatenate([gaze.t, eyes.t])))[1:]
        else:
            cuts = gaze.t[1:][np.diff(gaze.t) > LONGEST_GAP_S] if gaze.duration > LONGEST_GAP_S else gaze.t[:0]
        for start, stop in zip((-math.inf, *cuts), (*cuts, math.inf), strict=True):
            yield from self._take(gaze.between(start, stop))
            if eyes:
                yield from self._take_eyes(eyes.between(start, stop))
        if now is not None:
            yield from self._restart_if(now, now < self._due - 1 - LONGEST_GAP_S or now > self._due + LONGEST_GAP_S)
            yield from self._advance(now)

    def wait(self, until: float) -> Iterator[Tick]:
        """The ticks of a silence since the newest sample. They end before it would count as a jump of the clock."""
        if until > (newest := float(np.fmax(self._newest, self._newest_eye))):
            yield from self._advance(min(until, newest + LONGEST_GAP_S - 1))

    def _take(self, piece: Gaze) -> Iterator[Tick]:
        if len(piece):
            first = float(piece.t[0])
            yield from self._restart_if(first, self._jumps(first, self._newest))
            if first <= self._newest:
                piece = piece.between(math.nextafter(self._newest, math.inf), math.inf)
        if len(piece):
            self._pieces.append(piece)
            self._newest = float(piece.t[-1])
            yield from self._advance(self._newest)

    def _take_eyes(self, piece: Eyes) -> Iterator[Tick]:
        if len(piece):
            yield from self._restart_if(float(piece.t[0]), self._jumps(piece.t[0], self._newest_eye))
            self._eyes.append(piece)
            self._newest_eye = float(np.fmax(piece.t[-1], self._newest_eye))
            yield from self._advance(self._newest_eye)

    def _jumps(self, time: float, newest: float) -> bool:
        return (
            time < newest - DISORDER_S or time < self._due - 1 - LONGEST_GAP_S or time > self._due + LONGEST_GAP_S - 1
        )

    def _restart_if(self, time: float, jumped: bool) -> Iterator[Tick]:
        if jumped or math.isnan(self._due):
            self._pieces, self._newest, self._due = [], math.nan, math.floor(time) + 1.0
            self._eyes, self._newest_eye = [], math.nan
        if jumped:
            yield Tick(time, None, Eyes.empty())

    def _advance(self, time: float) -> Iterator[Tick]:
        if time >= self._due:
            held, due = Gaze.join(self._pieces), self._due
            self._due = math.floor(time) + 1.0
            self._pieces = [held.between(self._due - CONTEXT_S, math.inf)]
            eyes = Eyes.join(self._eyes)
            self._eyes = [eyes.between(self._due - CONTEXT_S, math.inf)]
            for second in np.arange(due, self._due).tolist():
                yield Tick(second, held.between(second - CONTEXT_S, second), eyes.between(second - CONTEXT_S, second))
