"""Measures each saccade, fixation, blink and second of a signal: one table for each, a row an event.

No measure depends on a calibration's offset or on the pupil's unit or gain. Rescued samples count as unknown,
and whatever cannot be measured is NaN. A row depends on no sample more than REACH_S before its time, or after
it by more than a quarter of a second.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .events import BLINK, FIXATION, SACCADE, EyeEvents
from .gaze import Gaze
from .kernels import kernel

REACH_S = 3.0
CONDITIONS = 10
_LANDMARKS = (0.1, 0.25, 0.5, 0.75, 0.9)  # shares of a saccade's amplitude
_BEFORE = (0.0, -1.0, -2.0, -4.0)  # ticks from the first landmark
_AFTER = (0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.5, 9.0, 11.0, 14.0, 18.0, 24.0)  # ticks from the last
_NOISE_LAGS = (1, 2, 4, 8)  # samples
_WANDER_LAGS_S = (0.06, 0.125, 0.25, 0.5, 1.0, 2.0)
_SWAY_LAGS = (1, 2, 3, 4, 5, 6, 8, 10)  # steps of _SWAY_STEP_S
_SWAY_STEP_S = 0.0625
_LONGEST_FIXATION_S = 1.5


class Tables(NamedTuple):
    """Column 0 of each is the row's time. Saccades go on with log amplitude, cosine and sine of the
    direction.
    """

    saccades: np.ndarray
    fixations: np.ndarray
    blinks: np.ndarray
    seconds: np.ndarray

    def between(self, start: float, stop: float) -> "Tables":
        return Tables(*(rows[slice(*rows[:, 0].searchsorted((start, stop)))] for rows in self))


def describe(gaze: Gaze, events: EyeEvents, rate_hz: float) -> Tables:
    unknown = gaze.rescued | ((events.labels != FIXATION) & (events.labels != SACCADE))
    z, pupil = gaze.x + 1j * gaze.y, np.log(gaze.pupil)
    z[unknown], pupil[unknown] = complex(np.nan, np.nan), np.nan
    t, runs, rate_hz = gaze.t, events.runs, float(rate_hz)
    return Tables(
        _saccades(t, z, pupil, runs, rate_hz),
        _fixations(t, z, pupil, runs, rate_hz),
        _blinks(t, gaze.x, gaze.y, runs),
        _seconds(t, z, pupil, events.labels, rate_hz),
    )


def conditions(recordings: Sequence[Tables]) -> np.ndarray:
    """(CONDITIONS,): measures that tell more of the device and the activity than of the person.

    In x and y: drift, noise and its slope within fixations, and the slow movement; then the saccades' size and the
    blinks' rate.
    """
    saccades, fixations, _, seconds = (np.concatenate(parts) for parts in zip(*recordings, strict=True))
    columns = *fixations[:, [4, 5, 7, 8, 11, 12]].T, *seconds[:, [40, 41]].T, saccades[:, 1]
    medians = [np.median(known) if len(known := column[np.isfinite(column)]) else 0 for column in columns]
    return np.array([*medians, np.sqrt(seconds[:, 2].sum() / max(len(seconds), 1))])


@kernel()
def _at(t: np.ndarray, z: np.ndarray, when: float, first: int, stop: int) -> complex:
    """The position at a time, interpolated among the samples [first, stop); NaN outside them."""
    for i in range(first + 1, stop):
        if t[i - 1] <= when <= t[i]:
            return z[i - 1] + (z[i] - z[i - 1]) * ((when - t[i - 1]) / (t[i] - t[i - 1]))
    return complex(np.nan, np.nan)


@kernel(error_model="numpy")
def _saccades(t: np.ndarray, z: np.ndarray, pupil: np.ndarray, runs: np.ndarray, rate: float) -> np.ndarray:
    tick, reach = 0.004 * np.sqrt(250 / min(rate, 250.0)), max(1, round(rate / 250))
    rows, count = np.full((len(runs), 52), np.nan), 0
    crossed = np.empty(len(_LANDMARKS))
    for r in range(1, len(runs) - 1):
        start, end = runs[r, 1] - 1, runs[r, 2] - 1
        if runs[r, 0] != SACCADE or np.isnan(z[start : end + 1].sum().real) or z[end] == z[start]:
            continue
        amplitude = abs(z[end] - z[start])
        heading = (z[end] - z[start]) / amplitude
        turn = heading.conjugate()  # after it, real is along the saccade and imaginary across
        first = runs[r - 1, 1] if runs[r - 1, 0] == FIXATION else start
        stop = runs[r + 1, 2] if runs[r + 1, 0] == FIXATION else end + 1
        rested = min(t[start] - t[first], _LONGEST_FIXATION_S)
        first = max(first, start - int(6 * tick * rate) - 2)
        row = rows[count]
        row[0], row[1], row[2], row[3] = t[end], np.log(amplitude), heading.real, heading.imag
        count, c, i = count + 1, 4, start

        for k, share in enumerate(_LANDMARKS):
            while ((z[i + 1] - z[start]) * turn).real < share * amplitude:
                i += 1
            low, high = (z[i] - z[start]) * turn, (z[i + 1] - z[start]) * turn
            part = (share * amplitude - low.real) / (high.real - low.real)
            crossed[k] = t[i] + part * (t[i + 1] - t[i])
            row[c] = np.arcsinh(10 * (low.imag + part * (high.imag - low.imag)) / amplitude)
            c += 1
            if k:
                row[c] = np.log(crossed[k] - crossed[k - 1] + 1e-4)
                c += 1

        peak = push = brake = last = 0.0
        for i in range(max(start - reach, first), min(end + 1, stop - reach)):
            speed = ((z[i + reach] - z[i]) * turn).real / max(t[i + reach] - t[i], 0.5 * reach / rate)
            peak, push, brake, last = (
                max(peak, speed),
                max(push, speed - last),
                max(brake, last - speed),
                speed,
            )
        for value in peak + 1, push + 1, brake + 1, t[end] - t[start], crossed[4] - crossed[0] + 1e-4:
            row[c] = np.log(value)
            c += 1

        for k in range(1, len(_BEFORE)):
            early = _at(t, z, crossed[0] + _BEFORE[k] * tick, first, end + 1)
            moved = (_at(t, z, crossed[0] + _BEFORE[k - 1] * tick, first, end + 1) - early) * turn
            row[c], row[c + 1] = np.arcsinh(5 * moved.real), np.arcsinh(5 * moved.imag)
            c += 2
        stop = min(stop, end + int(30 * tick * rate) + 2)
        here = _at(t, z, crossed[4], start, stop)
        for k in range(1, len(_AFTER)):
            there = _at(t, z, crossed[4] + _AFTER[k] * tick, start, stop)
            moved, here = (there - here) * turn, there
            row[c], row[c + 1] = np.arcsinh(5 * moved.real), np.arcsinh(5 * moved.imag)
            c += 2

        row[c], row[c + 1] = np.log(rested + 0.03), np.arcsinh(50 * (pupil[end] - pupil[start]))
        if r > 2 and runs[r - 2, 0] == SACCADE and rested < _LONGEST_FIXATION_S:
            previous = (z[runs[r - 2, 2] - 1] - z[runs[r - 2, 1] - 1]) * turn
            row[c + 2], row[c + 3] = previous.real / (abs(previous) + 0.1), np.log(abs(previous) + 0.1)
    return rows[:count]


@kernel(error_model="numpy")
def _fixations(t: np.ndarray, z: np.ndarray, pupil: np.ndarray, runs: np.ndarray, rate: float) -> np.ndarray:
    rows, count = np.full((len(runs), 23), np.nan), 0
    for r in range(len(runs) - 1):
        if runs[r, 0] != FIXATION:
            continue
        first, end = runs[r, 1], runs[r, 2] - 1
        row, lasted = rows[count], min(t[end] - t[first], _LONGEST_FIXATION_S)
        settled = max(t[first] + 0.04, t[end] - _LONGEST_FIXATION_S)
        while first < end and t[first] < settled:
            first += 1
        if end - first < 2:
            continue
        count += 1
        row[0], row[1] = t[end], np.log(lasted)
        drift = (z[end - 1] - z[first]) / (t[end - 1] - t[first])
        row[2], row[3] = np.arcsinh(drift.real), np.arcsinh(drift.imag)
        row[4], row[5] = np.log(abs(drift.real) + 0.1), np.log(abs(drift.imag) + 0.1)
        row[6] = np.arcsinh(10 * (pupil[end - 1] - pupil[first]) / (t[end - 1] - t[first]))
        for k, samples in enumerate(_NOISE_LAGS):
            lag = samples * max(1, round(rate / 250))
            xx = yy = xy = pp = 0.0
            seen = 0
            for i in range(first + lag, end - lag + 1):
                bend = z[i - lag] + z[i + lag] - z[i] - z[i]  # a second difference ignores steady drift
                if not np.isnan(bend.real):
                    xx, yy, xy = xx + bend.real**2, yy + bend.imag**2, xy + bend.real * bend.imag
                    pp += abs(pupil[i - lag] + pupil[i + lag] - 2 * pupil[i])
                    seen += 1
            if seen:
                c = 7 + 4 * k
                row[c], row[c + 1] = np.log(xx / seen + 1e-6), np.log(yy / seen + 1e-6)
                row[c + 2], row[c + 3] = xy / np.sqrt(xx * yy + 1e-12), np.log(pp / seen + 1e-5)
        for c in range(22, 10, -1):  # the level at the first lag, then the slope of the spectrum
            row[c] -= row[c - 4] if c % 4 != 1 else 0.0
    return rows[:count]


@kernel(error_model="numpy")
def _blinks(t: np.ndarray, x: np.ndarray, y: np.ndarray, runs: np.ndarray) -> np.ndarray:
    rows, count = np.full((len(runs), 8), np.nan), 0
    for r in range(1, len(runs) - 1):
        if runs[r, 0] == BLINK:
            before, after, row = runs[r, 1] - 1, runs[r, 2], rows[count]
            count += 1
            row[0], row[1] = t[after], np.log(t[after] - t[before])
            row[2], row[3] = np.log(abs(x[after] - x[before]) + 0.2), np.arcsinh(y[after] - y[before])
            early, late = before, after
            while early > runs[r - 1, 1] and t[before] - t[early] < 0.05:
                early -= 1
            while late + 1 < runs[r + 1, 2] and t[late] - t[after] < 0.08:
                late += 1
            row[4], row[5] = np.arcsinh(3 * (x[before] - x[early])), np.arcsinh(3 * (y[before] - y[early]))
            row[6], row[7] = np.arcsinh(3 * (x[late] - x[after])), np.arcsinh(3 * (y[late] - y[after]))
    return rows[:count]


@kernel(error_model="numpy")
def _seconds(t: np.ndarray, z: np.ndarray, pupil: np.ndarray, labels: np.ndarray, rate: float) -> np.ndarray:
    """How gaze and pupil wander over longer lags, and the rhythm of the slow movements, which follows the
    head.
    """
    steps = round(1 / _SWAY_STEP_S)
    rows, count, first = np.full((len(t) // 4 + 1, 62), np.nan), 0, 0
    sway = np.empty(2 * steps, np.complex128)
    spent = np.empty(2 * steps)
    for stop in range(1, len(t) + 1):
        second = np.floor(t[first])
        if stop < len(t) and t[stop] < second + 1:
            continue
        start, first = first, stop
        seen = saccades = blinks = 0
        for i in range(start, stop):
            seen += not np.isnan(z[i].real)
            if i and labels[i] != labels[i - 1]:
                saccades, blinks = saccades + (labels[i] == SACCADE), blinks + (labels[i] == BLINK)
        if seen < max(0.3 * rate, 4):
            continue
        row = rows[count]
        count += 1
        row[0], row[1], row[2], row[3] = second + 0.5, np.sqrt(saccades), min(blinks, 2), min(saccades, 1)
        c = 4
        for lag_s in _WANDER_LAGS_S:
            lag, pairs = max(1, round(lag_s * rate)), 0
            xx = yy = xy = pp = px = py = 0.0
            for i in range(start, stop, max(1, int(rate / 30))):
                if i >= lag and t[i] - t[i - lag] < 1.2 * lag_s + 1 / rate and not np.isnan((z[i] - z[i - lag]).real):
                    moved, grown = z[i] - z[i - lag], pupil[i] - pupil[i - lag]
                    xx, yy, xy = xx + moved.real**2, yy + moved.imag**2, xy + moved.real * moved.imag
                    pp, px, py = pp + grown**2, px + grown * moved.real, py + grown * moved.imag
                    pairs += 1
            if pairs > 2:
                row[c], row[c + 1] = np.log(xx / pairs + 0.01), np.log(yy / pairs + 0.01)
                row[c + 2], row[c + 3] = xy / np.sqrt(xx * yy + 1e-12), np.log(pp / pairs + 1e-8)
                row[c + 4], row[c + 5] = px / np.sqrt(pp * xx + 1e-12), py / np.sqrt(pp * yy + 1e-12)
            c += 6

        sway[:], spent[:] = 0, 0
        i = stop - 1
        while i > 0 and t[i] >= second - 1:
            moved = z[i] - z[i - 1]
            if labels[i] == FIXATION and not np.isnan(moved.real) and t[i] - t[i - 1] < 0.1:
                step = min(int((t[i] - second + 1) * steps), 2 * steps - 1)
                sway[step] += moved
                spent[step] += t[i] - t[i - 1]
            i -= 1
        for step in range(2 * steps):
            sway[step] = sway[step] / spent[step] if spent[step] > 0.4 * _SWAY_STEP_S else complex(np.nan, np.nan)
        for lag in (0, *_SWAY_LAGS):
            xx = yy = xy = x_power = y_power = 0.0
            pairs = 0
            for step in range(steps, 2 * steps):
                new, old = sway[step], sway[step - lag]
                if not np.isnan(new.real + old.real):
                    xx, yy, xy = xx + new.real * old.real, yy + new.imag * old.imag, xy + new.real * old.imag
                    x_power += (new.real**2 + old.real**2) / 2
                    y_power += (new.imag**2 + old.imag**2) / 2
                    pairs += 1
            if pairs > 2 and lag:
                row[c], row[c + 1] = xx / (x_power + 1e-9), yy / (y_power + 1e-9)
            elif pairs > 2:
                row[c], row[c + 1] = np.log(xx / pairs + 0.01), np.log(yy / pairs + 0.01)
            if lag < 4:
                row[c + 2] = xy / np.sqrt(x_power * y_power + 1e-12) if pairs > 2 else np.nan
                c += 1
            c += 2
    return rows[:count]
