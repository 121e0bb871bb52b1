"""Cuts a stream into seconds of its own clock, each with the context that makes its analysis final.

How the stream was chunked makes no difference, and the events equal those of the whole recording.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..events import LOOKAHEAD_S, MEMORY_S
from ..gaze import Gaze
from ..scorer import REACH_S

CONTEXT_S = MEMORY_S + REACH_S + LOOKAHEAD_S
DISORDER_S, LONGEST_GAP_S = 0.5, 10.0


class Tick(NamedTuple):
    """`context` is the gaze of the CONTEXT_S before `time`. It is None at a jump of the clock."""

    time: float
    context: Gaze | None

    @property
    def settled(self) -> tuple[float, float]:
        """The newest second, whose events no later sample can change."""
        return self.time - LOOKAHEAD_S - 1, self.time - LOOKAHEAD_S


class Seconds:
    def __init__(self) -> None:
        self._pieces: list[Gaze] = []
        self._newest = self._due = math.nan

    def feed(self, gaze: Gaze, now: float | None = None) -> Iterator[Tick]:
        """A tick for each whole second that the samples, or `now`, have reached."""
        if now is not None and not math.isfinite(now):
            raise InputError(f"now is {now}; give seconds on the gaze's clock")
        if not len(gaze) and gaze.semantics:
            self._pieces.append(gaze)
        gaps = gaze.t[1:][np.diff(gaze.t) > LONGEST_GAP_S] if gaze.duration > LONGEST_GAP_S else ()
        for start, stop in zip((-math.inf, *gaps), (*gaps, math.inf), strict=True):
            yield from self._take(gaze.between(start, stop))
        if now is not None:
            yield from self._restart_if(now, now < self._due - 1 - LONGEST_GAP_S or now > self._due + LONGEST_GAP_S)
            yield from self._advance(now)

    def wait(self, until: float) -> Iterator[Tick]:
        """The ticks of a silence since the newest sample. They end before it would count as a jump of the clock."""
        if until > self._newest:
            yield from self._advance(min(until, self._newest + LONGEST_GAP_S - 1))

    def _take(self, piece: Gaze) -> Iterator[Tick]:
        if len(piece):
            first = float(piece.t[0])
            backwards = first < self._newest - DISORDER_S or first < self._due - 1 - LONGEST_GAP_S
            yield from self._restart_if(first, backwards or first > self._due + LONGEST_GAP_S - 1)
            if first <= self._newest:
                piece = piece.between(math.nextafter(self._newest, math.inf), math.inf)
        if len(piece):
            self._pieces.append(piece)
            self._newest = float(piece.t[-1])
            yield from self._advance(self._newest)

    def _restart_if(self, time: float, jumped: bool) -> Iterator[Tick]:
        if jumped or math.isnan(self._due):
            self._pieces, self._newest, self._due = [], math.nan, math.floor(time) + 1.0
        if jumped:
            yield Tick(time, None)

    def _advance(self, time: float) -> Iterator[Tick]:
        if time >= self._due:
            held, due = Gaze.join(self._pieces), self._due
            self._due = math.floor(time) + 1.0
            self._pieces = [held.between(self._due - CONTEXT_S, math.inf)]
            for second in np.arange(due, self._due).tolist():
                yield Tick(second, held.between(second - CONTEXT_S, second))
