"""Fixations, saccades, blinks and loss, for 30 to 1000 Hz, uneven timestamps and a moving head.

A saccade is a burst of velocity above the local slow drift, which is what head movement and pursuit add. The
threshold follows the noise of the last second. A sample's label depends only on the signal within MEMORY_S
before it and LOOKAHEAD_S after it, so a stream that keeps that much (see decision/stream.py) gets the labels of the
whole recording.
"""

from dataclasses import dataclass

import numpy as np

from .gaze import Gaze
from .kernels import kernel

LOST, FIXATION, SACCADE, BLINK = range(4)
MEMORY_S, LOOKAHEAD_S = 1.5, 1.0

_CELLS_A_SECOND = 8  # drift and noise are medians over cells of the clock
_NOISE_CELLS = 8
_SMOOTHING_S = 0.007
_PEAK_OVER_NOISE, _EDGE_OVER_NOISE, _EDGE_OF_PEAK = 5.5, 2.0, 0.04
_LEAST_PEAK_DEG_S, _LEAST_AMPLITUDE_DEG = 20.0, 0.3
_LANDING_S, _OSCILLATION_S, _LONGEST_SACCADE_S = 0.005, 0.04, 0.2
_SHORTEST_FIXATION_S = 0.05
_BLINK_S = (0.05, 0.5)


@dataclass(frozen=True, eq=False)
class EyeEvents:
    """labels (n,): LOST, FIXATION, SACCADE or BLINK for each sample. runs (m, 3): label, first sample, stop.

    A fixation includes pursuit and the oscillation after a saccade. A saccade starts from the sample before
    its first.
    """

    labels: np.ndarray
    runs: np.ndarray

    @property
    def fixations(self) -> np.ndarray:
        return self.runs[self.runs[:, 0] == FIXATION, 1:]

    @property
    def saccades(self) -> np.ndarray:
        return self.runs[self.runs[:, 0] == SACCADE, 1:]

    @property
    def blinks(self) -> np.ndarray:
        return self.runs[self.runs[:, 0] == BLINK, 1:]


def detect_events(gaze: Gaze, rate_hz: float | None = None) -> EyeEvents:
    """`rate_hz` is the nominal rate; without it, the signal's own."""
    return EyeEvents(*_detect(gaze.t, gaze.x, gaze.y, gaze.reliable, float(rate_hz or gaze.rate_hz or 1)))


@kernel()
def _median(values: np.ndarray, count: int) -> float:
    """Of the first `count` values, which it sorts. They are few, so insertion beats numpy's median."""
    if count == 0:
        return np.nan
    for i in range(1, count):
        value, j = values[i], i
        while j > 0 and values[j - 1] > value:
            values[j] = values[j - 1]
            j -= 1
        values[j] = value
    return (values[(count - 1) // 2] + values[count // 2]) / 2


@kernel()
def _local_median(values: np.ndarray, cell: np.ndarray, before: int, after: int, stride: int) -> np.ndarray:
    """For each sample, the median of the medians of the cells around its own. NaN is left out."""
    n = len(values)
    starts, medians, scratch = np.empty(n + 1, np.int64), np.empty(n), np.empty(n + before + after + 1)
    cells = 0
    for i in range(n):
        if i == 0 or cell[i] != cell[i - 1]:
            starts[cells] = i
            cells += 1
    starts[cells] = n
    for c in range(cells):
        count = 0
        for i in range(starts[c], starts[c + 1], max(stride, (starts[c + 1] - starts[c]) // 32)):
            scratch[count] = values[i]
            count += not np.isnan(values[i])
        medians[c] = _median(scratch, count)
    result = np.empty(n)
    for c in range(cells):
        count = 0
        for other in range(max(c - before, 0), min(c + after + 1, cells)):
            scratch[count] = medians[other]
            count += -before <= cell[starts[other]] - cell[starts[c]] <= after and not np.isnan(medians[other])
        median = _median(scratch, count)
        for i in range(starts[c], starts[c + 1]):
            result[i] = median
    return result


@kernel()
def _velocity(t: np.ndarray, position: np.ndarray, joined: np.ndarray, reach: int) -> np.ndarray:
    """Of the step into each sample, from up to `reach` samples on each side. NaN where too few are there."""
    velocity = np.full(len(t), np.nan)
    for i in range(1, len(t)):
        moved, took, k = 0.0, 0.0, 0
        while k < reach and i + k < len(t) and joined[i + k] and joined[i - k]:
            moved += position[i + k] - position[i - k - 1]
            took += t[i + k] - t[i - k - 1]
            k += 1
        if 2 * k >= reach:
            velocity[i] = moved / took
    return velocity


@kernel()
def _mark_saccades(
    t: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    reliable: np.ndarray,
    joined: np.ndarray,
    rate: float,
    labels: np.ndarray,
) -> None:
    n, reach = len(t), max(1, round(_SMOOTHING_S * rate))
    cell = np.empty(n, np.int64)
    for i in range(n):
        cell[i] = np.floor(t[i] * _CELLS_A_SECOND)
    vx, vy = _velocity(t, x, joined, reach), _velocity(t, y, joined, reach)
    drift_x, drift_y = _local_median(vx, cell, 1, 1, reach), _local_median(vy, cell, 1, 1, reach)
    speed = np.empty(n)
    for i in range(n):
        vx[i] -= drift_x[i]
        vy[i] -= drift_y[i]
        speed[i] = np.sqrt(vx[i] ** 2 + vy[i] ** 2)
    noise = _local_median(speed, cell, _NOISE_CELLS, 1, reach)

    # In the long steps of a slow camera a saccade stands out less, and noise has fewer chances to.
    over_noise = _PEAK_OVER_NOISE * min(max(rate / 47, 0.6), 1.0)
    last_end, last_first, last_amplitude, i = 0, 0, 0.0, 1
    while i < n:
        # Unreliable samples are noisier, and each step to or from them is a small jump.
        caution = 1.0 if reliable[i] and reliable[i - 1] else 2.5
        if not speed[i] > caution * max(over_noise * noise[i], _LEAST_PEAK_DEG_S):
            i += 1
            continue
        peak = end = i
        while end + 1 < n and t[end] - t[i] < _LONGEST_SACCADE_S:
            onward = (vx[end + 1] * vx[peak] + vy[end + 1] * vy[peak]) / speed[peak]
            if not onward > max(_EDGE_OVER_NOISE * noise[i], _EDGE_OF_PEAK * speed[peak]):
                break
            end += 1
            peak = end if speed[end] > speed[peak] else peak
        first, edge = peak, max(_EDGE_OVER_NOISE * noise[i], _EDGE_OF_PEAK * speed[peak])
        while first - 1 > last_end and t[peak] - t[first] < _LONGEST_SACCADE_S:
            if not (vx[first - 1] * vx[peak] + vy[first - 1] * vy[peak]) / speed[peak] > edge:
                break
            first -= 1
        slowed = t[end]
        while end + 2 < n and joined[end + 1] and joined[end + 2] and t[end + 1] - slowed < _LANDING_S:
            end += 1
        i = end + 1
        amplitude = np.hypot(x[end] - x[first - 1], y[end] - y[first - 1])
        follows = last_end > 0 and t[first - 1] - t[last_end] < _OSCILLATION_S
        if amplitude < caution * _LEAST_AMPLITUDE_DEG or (follows and amplitude < 0.6 * last_amplitude):
            continue
        label = SACCADE
        if end + 1 == n or np.isnan(speed[first - 1] + speed[end + 1]):
            label = LOST  # the lid drags the pupil's image as it closes and opens
        elif follows and np.hypot(x[end] - x[last_first - 1], y[end] - y[last_first - 1]) < 0.5 * amplitude:
            label, first = LOST, last_first  # out and straight back: a tracking error
        for j in range(first, end + 1):
            labels[j] = label
        last_first, last_end, last_amplitude = first, end, amplitude


@kernel()
def _detect(
    t: np.ndarray, x: np.ndarray, y: np.ndarray, reliable: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    n, longest_step = len(t), max(2.6 / rate, 0.03)
    labels, joined = np.empty(n, np.int8), np.zeros(n, np.bool_)
    for i in range(n):
        labels[i] = LOST if np.isnan(x[i]) else FIXATION
        joined[i] = i > 0 and t[i] - t[i - 1] < longest_step and not np.isnan(x[i] + x[i - 1])
    _mark_saccades(t, x, y, reliable, joined, rate, labels)

    first = 0
    for stop in range(1, n + 1):  # a few stray samples beside a loss are no fixation
        if stop == n or labels[stop] != labels[first] or not joined[stop]:
            whole = joined[first] and stop < n and joined[stop]
            if labels[first] == FIXATION and not whole and t[stop - 1] - t[first] < _SHORTEST_FIXATION_S:
                for i in range(first, stop):
                    labels[i] = LOST
            first = stop

    runs, count, first, unseen = np.empty((n, 3), np.int64), 0, 0, False
    for stop in range(1, n + 1):
        unseen |= np.isnan(x[stop - 1])
        if stop == n or labels[stop] != labels[first] or not (joined[stop] or labels[first] == LOST):
            if unseen and first > 0 and stop < n and _BLINK_S[0] <= t[stop] - t[first] <= _BLINK_S[1]:
                for i in range(first, stop):
                    labels[i] = BLINK
            runs[count, 0], runs[count, 1], runs[count, 2] = labels[first], first, stop
            count, first, unseen = count + 1, stop, False
    return labels, runs[:count]
