"""Each second's events, how gaze and pupil wander over longer lags, and the sway.

Wander is the change over a lag in seconds. Sway is the velocity within fixations, which follows the head; its lags are
in sixteenths of a second.
"""

import numpy as np

from ...events import BLINK, FIXATION, SACCADE
from ...kernels import kernel
from .columns import LIAO, Columns, Measure

_WANDER_LAGS_S = (0.06, 0.125, 0.25, 0.5, 1.0, 2.0)
_SWAY_LAGS = (1, 2, 3, 4, 5, 6, 8, 10)
_CROSSED_LAGS = _SWAY_LAGS[:3]
_STEPS = 16  # of the sway, in a second
_WANDER = {
    "wander x": "log(0.01 + deg^2)",
    "wander y": "log(0.01 + deg^2)",
    "wander xy": "correlation",
    "pupil wander": "log of the mean squared log ratio",
    "pupil with x": "correlation",
    "pupil with y": "correlation",
}


def _sway(lag: int) -> list[Measure]:
    own = [Measure(f"sway {axis}", "autocorrelation", at=lag) for axis in "xy"]
    return own + [Measure("sway x after y", "correlation", at=lag)] * (lag in _CROSSED_LAGS)


COLUMNS = Columns(
    context=[],
    measures=[
        Measure("saccades", "square root of the count", LIAO),
        Measure("blinks", "count, up to 2", LIAO),
        Measure("any saccade", "0 or 1"),
        *(Measure(name, unit, at=lag_s) for lag_s in _WANDER_LAGS_S for name, unit in _WANDER.items()),
        *(Measure(f"sway power {axis}", "log(0.01 + (deg/s)^2)") for axis in "xy"),
        Measure("sway xy", "correlation"),
        *(measure for lag in _SWAY_LAGS for measure in _sway(lag)),
    ],
)
_WIDTH, TIME = len(COLUMNS), COLUMNS["time"]
SACCADES, BLINKS, ANY_SACCADE = COLUMNS["saccades"], COLUMNS["blinks"], COLUMNS["any saccade"]
WANDER_X, WANDER_Y, WANDER_XY = map(COLUMNS.series, ("wander x", "wander y", "wander xy"))
PUPIL_WANDER, PUPIL_WITH_X, PUPIL_WITH_Y = map(COLUMNS.series, ("pupil wander", "pupil with x", "pupil with y"))
SWAY_POWER_X, SWAY_POWER_Y, SWAY_XY = COLUMNS["sway power x"], COLUMNS["sway power y"], COLUMNS["sway xy"]
SWAY_X, SWAY_Y, SWAY_X_AFTER_Y = map(COLUMNS.series, ("sway x", "sway y", "sway x after y"))


@kernel(error_model="numpy")
def measure(
    t: np.ndarray, z: np.ndarray, pupil: np.ndarray, labels: np.ndarray, seconds: np.ndarray, rate: float
) -> np.ndarray:
    """A row for each of the `seconds` (first sample and stop), at the time of its middle."""
    rows = np.full((len(seconds), _WIDTH), np.nan)
    for number in range(len(seconds)):
        row, start, stop = rows[number], seconds[number, 0], seconds[number, 1]
        saccades = blinks = 0
        for i in range(max(start, 1), stop):
            if labels[i] != labels[i - 1]:
                saccades, blinks = saccades + (labels[i] == SACCADE), blinks + (labels[i] == BLINK)
        row[TIME] = np.floor(t[start]) + 0.5
        row[SACCADES], row[BLINKS], row[ANY_SACCADE] = np.sqrt(saccades), min(blinks, 2), min(saccades, 1)
        _measure_wander(t, z, pupil, start, stop, rate, row)
        _measure_sway(_slow_velocity(t, z, labels, np.floor(t[start]), stop), row)
    return rows


@kernel(error_model="numpy")
def _measure_wander(
    t: np.ndarray, z: np.ndarray, pupil: np.ndarray, start: int, stop: int, rate: float, row: np.ndarray
) -> None:
    for k, lag_s in enumerate(_WANDER_LAGS_S):
        lag, pairs = max(1, round(lag_s * rate)), 0
        xx = yy = xy = pp = px = py = 0.0
        for i in range(start, stop, max(1, int(rate / 30))):
            if i >= lag and t[i] - t[i - lag] < 1.2 * lag_s + 1 / rate and not np.isnan((z[i] - z[i - lag]).real):
                moved, grown = z[i] - z[i - lag], pupil[i] - pupil[i - lag]
                xx, yy, xy = xx + moved.real**2, yy + moved.imag**2, xy + moved.real * moved.imag
                pp, px, py = pp + grown**2, px + grown * moved.real, py + grown * moved.imag
                pairs += 1
        if pairs > 2:
            row[WANDER_X[k]], row[WANDER_Y[k]] = np.log(xx / pairs + 0.01), np.log(yy / pairs + 0.01)
            row[WANDER_XY[k]], row[PUPIL_WANDER[k]] = xy / np.sqrt(xx * yy + 1e-12), np.log(pp / pairs + 1e-8)
            row[PUPIL_WITH_X[k]], row[PUPIL_WITH_Y[k]] = px / np.sqrt(pp * xx + 1e-12), py / np.sqrt(pp * yy + 1e-12)


@kernel(error_model="numpy")
def _slow_velocity(t: np.ndarray, z: np.ndarray, labels: np.ndarray, second: float, stop: int) -> np.ndarray:
    """In each step of the second before and of this one; NaN where too little of a step is fixation."""
    moved, spent = np.zeros(2 * _STEPS, np.complex128), np.zeros(2 * _STEPS)
    i = stop - 1
    while i > 0 and t[i] >= second - 1:
        if labels[i] == FIXATION and not np.isnan((z[i] - z[i - 1]).real) and t[i] - t[i - 1] < 0.1:
            step = min(int((t[i] - second + 1) * _STEPS), 2 * _STEPS - 1)
            moved[step] += z[i] - z[i - 1]
            spent[step] += t[i] - t[i - 1]
        i -= 1
    for step in range(2 * _STEPS):
        moved[step] = moved[step] / spent[step] if spent[step] > 0.4 / _STEPS else complex(np.nan, np.nan)
    return moved


@kernel(error_model="numpy")
def _measure_sway(velocity: np.ndarray, row: np.ndarray) -> None:
    for k in range(-1, len(_SWAY_LAGS)):
        lag = _SWAY_LAGS[k] if k >= 0 else 0
        xx = yy = xy = x_power = y_power = 0.0
        pairs = 0
        for step in range(_STEPS, 2 * _STEPS):
            new, old = velocity[step], velocity[step - lag]
            if not np.isnan(new.real + old.real):
                xx, yy, xy = xx + new.real * old.real, yy + new.imag * old.imag, xy + new.real * old.imag
                x_power += (new.real**2 + old.real**2) / 2
                y_power += (new.imag**2 + old.imag**2) / 2
                pairs += 1
        if pairs <= 2:
            continue
        crossed = xy / np.sqrt(x_power * y_power + 1e-12)
        if lag == 0:
            row[SWAY_POWER_X], row[SWAY_POWER_Y] = np.log(xx / pairs + 0.01), np.log(yy / pairs + 0.01)
            row[SWAY_XY] = crossed
        else:
            row[SWAY_X[k]], row[SWAY_Y[k]] = xx / (x_power + 1e-9), yy / (y_power + 1e-9)
            if k < len(SWAY_X_AFTER_Y):
                row[SWAY_X_AFTER_Y[k]] = crossed
