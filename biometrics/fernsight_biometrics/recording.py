"""A signal, analysed once: its events, and which parts of it can tell of the person."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .events import FIXATION, SACCADE, EyeEvents, detect_events
from .gaze import Gaze
from .kernels import kernel

RATES_HZ = (20.0, 2200.0)
LEAST_SAMPLES_FOR_RATE = 20
_RATE_TOLERANCE = 1.2
_USABLE_SHARE_OF_A_SECOND, _LEAST_SAMPLES_A_SECOND = 0.3, 4

Span = tuple[float, float]
"""From a time up to, and without, another."""
ALWAYS: Span = (-np.inf, np.inf)


def same_rate(one_hz: float, other_hz: float) -> bool:
    return one_hz <= _RATE_TOLERANCE * other_hz and other_hz <= _RATE_TOLERANCE * one_hz


def same_kind(one: str, other: str) -> bool:
    return one == other or not one or not other


class Amount(NamedTuple):
    """How much can be measured: the samples' time, the clock's seconds that hold enough of them, and saccades."""

    usable_s: float = 0.0
    seconds: int = 0
    saccades: int = 0

    def plus(self, other: "Amount") -> "Amount":
        return Amount(self.usable_s + other.usable_s, self.seconds + other.seconds, self.saccades + other.saccades)

    @property
    def kept_s(self) -> float:
        """What counts towards a profile."""
        return min(self.usable_s, self.seconds)


@dataclass(frozen=True, eq=False)
class Recording:
    """tracked (n,): the samples that are in a fixation or a saccade. measurable (n,): those that are reliable too.

    saccades (m,): the numbers of the event runs that are saccades, measurable from start to end.
    seconds (k, 2): the first sample and the stop of each second of the clock with enough measurable samples.
    """

    gaze: Gaze
    rate_hz: float
    events: EyeEvents
    tracked: np.ndarray
    measurable: np.ndarray
    saccades: np.ndarray
    seconds: np.ndarray

    @classmethod
    def analyse(cls, gaze: Gaze, rate_hz: float) -> "Recording":
        events = detect_events(gaze, rate_hz)
        tracked = (events.labels == FIXATION) | (events.labels == SACCADE)
        measurable = tracked & gaze.reliable
        saccades = _measurable_saccades(gaze.x, gaze.y, measurable, events.runs)
        least = max(_USABLE_SHARE_OF_A_SECOND * rate_hz, float(_LEAST_SAMPLES_A_SECOND))
        return cls(gaze, float(rate_hz), events, tracked, measurable, saccades, _seconds(gaze.t, measurable, least))

    @property
    def has_pupil(self) -> bool:
        return bool(np.isfinite(self.gaze.pupil).any())

    @cached_property
    def _steps(self) -> np.ndarray:
        start, end = (self.events.runs[self.saccades, 1:] - 1).T
        t, x, y = self.gaze.t, self.gaze.x, self.gaze.y
        return np.column_stack([t[end], x[end] - x[start], y[end] - y[start]])

    def steps(self, span: Span = ALWAYS) -> np.ndarray:
        """(m, 3): when each measurable saccade of the span landed, and its step in x and y."""
        return self._steps[slice(*self._steps[:, 0].searchsorted(span))]

    def amount(self, span: Span = ALWAYS) -> Amount:
        first, stop = samples = self.gaze.t.searchsorted(span)
        earlier, later = self.seconds[:, 0].searchsorted(samples)
        usable_s = int(np.count_nonzero(self.measurable[first:stop])) / self.rate_hz
        return Amount(usable_s, int(later - earlier), len(self.steps(span)))

    def quality(self) -> dict[str, float]:
        """The shares of usable and of rescued samples, and their rate."""
        samples = max(len(self.gaze), 1)
        return {
            "usable": int(np.count_nonzero(self.tracked)) / samples,
            "rescued": int(np.count_nonzero(self.gaze.rescued)) / samples,
            "rate_hz": self.gaze.rate_hz,
        }


@kernel()
def _measurable_saccades(x: np.ndarray, y: np.ndarray, measurable: np.ndarray, runs: np.ndarray) -> np.ndarray:
    found, count = np.empty(len(runs), np.int64), 0
    for r in range(1, len(runs) - 1):
        start, end = runs[r, 1] - 1, runs[r, 2] - 1
        if runs[r, 0] == SACCADE and measurable[start : end + 1].all() and (x[end] != x[start] or y[end] != y[start]):
            found[count] = r
            count += 1
    return found[:count].copy()


@kernel()
def _seconds(t: np.ndarray, measurable: np.ndarray, least: float) -> np.ndarray:
    found, count, first, seen = np.empty((len(t) // _LEAST_SAMPLES_A_SECOND + 1, 2), np.int64), 0, 0, 0
    for stop in range(1, len(t) + 1):
        seen += measurable[stop - 1]
        if stop == len(t) or t[stop] >= np.floor(t[first]) + 1:
            if seen >= least:
                found[count, 0], found[count, 1] = first, stop
                count += 1
            first, seen = stop, 0
    return found[:count].copy()
