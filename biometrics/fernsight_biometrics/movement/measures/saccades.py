"""A saccade's path, its speed, and what the eye does just before and after it.

"Along" is its direction, and "across" a quarter turn counter-clockwise from that. A tick is 4 ms at 250 Hz and over,
and grows with the square root of the time between samples.
"""

import numpy as np

from ...events import FIXATION, SACCADE
from ...kernels import kernel
from .columns import LIAO, Columns, Measure
from .fixations import LONGEST_S

_LANDMARKS = (0.1, 0.25, 0.5, 0.75, 0.9)  # shares of the amplitude
_BEFORE = (0.0, -1.0, -2.0, -4.0)  # ticks from the first landmark
_AFTER = (0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.5, 9.0, 11.0, 14.0, 18.0, 24.0)  # ticks from the last


def _at_landmark(share: float) -> list[Measure]:
    curvature = Measure("curvature", "asinh of 10 times the offset across, in amplitudes", at=share)
    transit = Measure("transit", "log s from the landmark before", at=share)
    return [curvature] if share == _LANDMARKS[0] else [curvature, transit]


def _steps(name: str, ticks: tuple[float, ...]) -> list[Measure]:
    unit = "asinh of 5 times the degrees moved between this tick and the one before it in the series"
    return [Measure(f"{name} {way}", unit, at=tick) for tick in ticks[1:] for way in ("along", "across")]


COLUMNS = Columns(
    context=[Measure("amplitude", "log deg", LIAO), Measure("rightward", "cosine"), Measure("upward", "sine")],
    measures=[
        *(measure for share in _LANDMARKS for measure in _at_landmark(share)),
        Measure("peak speed", "log(1 + deg/s)", LIAO),
        Measure("peak acceleration", "log(1 + deg/s gained in one sample)", LIAO),
        Measure("peak braking", "log(1 + deg/s lost in one sample)", LIAO),
        Measure("duration", "log s", LIAO),
        Measure("core duration", "log s from the first landmark to the last"),
        *_steps("onset", _BEFORE),
        *_steps("landing", _AFTER),
        Measure("latency", "log(0.03 + s of the fixation before)", LIAO),
        Measure("pupil change", "asinh of 50 times the log ratio"),
        Measure("previous direction", "about the cosine with the saccade before"),
        Measure("previous amplitude", "log(0.1 + deg)"),
    ],
)
_WIDTH, TIME = len(COLUMNS), COLUMNS["time"]
AMPLITUDE, RIGHTWARD, UPWARD = COLUMNS["amplitude"], COLUMNS["rightward"], COLUMNS["upward"]
CURVATURE, TRANSIT = COLUMNS.series("curvature"), COLUMNS.series("transit")
PEAK_SPEED, ACCELERATION, BRAKING = COLUMNS["peak speed"], COLUMNS["peak acceleration"], COLUMNS["peak braking"]
DURATION, CORE_DURATION = COLUMNS["duration"], COLUMNS["core duration"]
ONSET_ALONG, ONSET_ACROSS = COLUMNS.series("onset along"), COLUMNS.series("onset across")
LANDING_ALONG, LANDING_ACROSS = COLUMNS.series("landing along"), COLUMNS.series("landing across")
LATENCY, PUPIL_CHANGE = COLUMNS["latency"], COLUMNS["pupil change"]
PREVIOUS_DIRECTION, PREVIOUS_AMPLITUDE = COLUMNS["previous direction"], COLUMNS["previous amplitude"]


@kernel(error_model="numpy")
def measure(
    t: np.ndarray, z: np.ndarray, pupil: np.ndarray, runs: np.ndarray, saccades: np.ndarray, rate: float
) -> np.ndarray:
    """A row for each of the runs that `saccades` numbers. Its time is that of the landing."""
    tick, reach = 0.004 * np.sqrt(250 / min(rate, 250.0)), max(1, round(rate / 250))
    rows, crossed = np.full((len(saccades), _WIDTH), np.nan), np.empty(len(_LANDMARKS))
    for number, r in enumerate(saccades):
        row, start, end = rows[number], runs[r, 1] - 1, runs[r, 2] - 1
        amplitude = abs(z[end] - z[start])
        heading = (z[end] - z[start]) / amplitude
        turn = heading.conjugate()  # after it, real is along the saccade and imaginary across
        first = runs[r - 1, 1] if runs[r - 1, 0] == FIXATION else start
        stop = runs[r + 1, 2] if runs[r + 1, 0] == FIXATION else end + 1
        rested = min(t[start] - t[first], LONGEST_S)
        first = max(first, start - int(6 * tick * rate) - 2)
        row[TIME], row[AMPLITUDE], row[RIGHTWARD], row[UPWARD] = t[end], np.log(amplitude), heading.real, heading.imag

        i = start
        for k, share in enumerate(_LANDMARKS):
            while i + 1 < end and ((z[i + 1] - z[start]) * turn).real < share * amplitude:
                i += 1
            low, high = (z[i] - z[start]) * turn, (z[i + 1] - z[start]) * turn
            part = (share * amplitude - low.real) / (high.real - low.real)
            crossed[k] = t[i] + part * (t[i + 1] - t[i])
            row[CURVATURE[k]] = np.arcsinh(10 * (low.imag + part * (high.imag - low.imag)) / amplitude)
            if k:
                row[TRANSIT[k - 1]] = np.log(crossed[k] - crossed[k - 1] + 1e-4)
        row[DURATION], row[CORE_DURATION] = np.log(t[end] - t[start]), np.log(crossed[-1] - crossed[0] + 1e-4)

        peak = gained = lost = last = 0.0
        for i in range(max(start - reach, first), min(end + 1, stop - reach)):
            speed = ((z[i + reach] - z[i]) * turn).real / max(t[i + reach] - t[i], 0.5 * reach / rate)
            peak, gained, lost, last = max(peak, speed), max(gained, speed - last), max(lost, last - speed), speed
        row[PEAK_SPEED], row[ACCELERATION], row[BRAKING] = np.log(peak + 1), np.log(gained + 1), np.log(lost + 1)

        for k in range(len(ONSET_ALONG)):
            early = _at(t, z, crossed[0] + _BEFORE[k + 1] * tick, first, end + 1)
            moved = (_at(t, z, crossed[0] + _BEFORE[k] * tick, first, end + 1) - early) * turn
            row[ONSET_ALONG[k]], row[ONSET_ACROSS[k]] = np.arcsinh(5 * moved.real), np.arcsinh(5 * moved.imag)
        stop = min(stop, end + int(30 * tick * rate) + 2)
        here = _at(t, z, crossed[-1], start, stop)
        for k in range(len(LANDING_ALONG)):
            there = _at(t, z, crossed[-1] + _AFTER[k + 1] * tick, start, stop)
            moved, here = (there - here) * turn, there
            row[LANDING_ALONG[k]], row[LANDING_ACROSS[k]] = np.arcsinh(5 * moved.real), np.arcsinh(5 * moved.imag)

        row[LATENCY], row[PUPIL_CHANGE] = np.log(rested + 0.03), np.arcsinh(50 * (pupil[end] - pupil[start]))
        if r > 2 and runs[r - 2, 0] == SACCADE and rested < LONGEST_S:
            previous = (z[runs[r - 2, 2] - 1] - z[runs[r - 2, 1] - 1]) * turn
            row[PREVIOUS_DIRECTION] = previous.real / (abs(previous) + 0.1)
            row[PREVIOUS_AMPLITUDE] = np.log(abs(previous) + 0.1)
    return rows


@kernel()
def _at(t: np.ndarray, z: np.ndarray, when: float, first: int, stop: int) -> complex:
    """The position at a time, interpolated among the samples [first, stop); NaN outside them."""
    for i in range(first + 1, stop):
        if t[i - 1] <= when <= t[i]:
            return z[i - 1] + (z[i] - z[i - 1]) * ((when - t[i - 1]) / (t[i] - t[i - 1]))
    return complex(np.nan, np.nan)
