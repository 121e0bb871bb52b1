"""A fixation's drift, and the spectrum of its noise.

Noise is the second difference, which ignores steady drift. At the first lag it is a level; at each longer lag it is
the change from the lag before, which gives the spectrum's slope. Lags are in samples, and at least 4 ms each.
"""

import numpy as np

from ...events import FIXATION
from ...kernels import kernel
from .columns import LIAO, Columns, Measure

LONGEST_S = 1.5
_SETTLING_S = 0.04
_LAGS = (1, 2, 4, 8)


def _noise(lag: int) -> list[Measure]:
    power, size = ("log deg^2", "log of the mean absolute log ratio") if lag == _LAGS[0] else ("log ratio",) * 2
    units = {"noise x": power, "noise y": power, "noise xy": "correlation", "pupil noise": size}
    return [Measure(name, unit, at=lag) for name, unit in units.items()]


COLUMNS = Columns(
    context=[Measure("duration", "log s", LIAO)],
    measures=[
        *(Measure(f"drift {axis}", "asinh deg/s") for axis in "xy"),
        *(Measure(f"drift speed {axis}", "log(0.1 + deg/s)") for axis in "xy"),
        Measure("pupil drift", "asinh of 10 times the log ratio a second"),
        *(measure for lag in _LAGS for measure in _noise(lag)),
    ],
)
_WIDTH, TIME, DURATION = len(COLUMNS), COLUMNS["time"], COLUMNS["duration"]
DRIFT_X, DRIFT_Y, PUPIL_DRIFT = COLUMNS["drift x"], COLUMNS["drift y"], COLUMNS["pupil drift"]
DRIFT_SPEED_X, DRIFT_SPEED_Y = COLUMNS["drift speed x"], COLUMNS["drift speed y"]
NOISE_X, NOISE_Y, NOISE_XY, PUPIL_NOISE = map(COLUMNS.series, ("noise x", "noise y", "noise xy", "pupil noise"))


@kernel(error_model="numpy")
def measure(t: np.ndarray, z: np.ndarray, pupil: np.ndarray, runs: np.ndarray, rate: float) -> np.ndarray:
    """A row for each fixation that has ended, at the time of its end."""
    rows, count = np.full((len(runs), _WIDTH), np.nan), 0
    for r in range(len(runs) - 1):
        if runs[r, 0] != FIXATION:
            continue
        first, end = runs[r, 1], runs[r, 2] - 1
        row, lasted = rows[count], min(t[end] - t[first], LONGEST_S)
        settled = max(t[first] + _SETTLING_S, t[end] - LONGEST_S)
        while first < end and t[first] < settled:
            first += 1
        if end - first < 2:
            continue
        count += 1
        row[TIME], row[DURATION] = t[end], np.log(lasted)
        drift = (z[end - 1] - z[first]) / (t[end - 1] - t[first])
        row[DRIFT_X], row[DRIFT_Y] = np.arcsinh(drift.real), np.arcsinh(drift.imag)
        row[DRIFT_SPEED_X], row[DRIFT_SPEED_Y] = np.log(abs(drift.real) + 0.1), np.log(abs(drift.imag) + 0.1)
        row[PUPIL_DRIFT] = np.arcsinh(10 * (pupil[end - 1] - pupil[first]) / (t[end - 1] - t[first]))
        for k, samples in enumerate(_LAGS):
            lag = samples * max(1, round(rate / 250))
            xx = yy = xy = pp = 0.0
            seen = 0
            for i in range(first + lag, end - lag + 1):
                bend = z[i - lag] + z[i + lag] - z[i] - z[i]
                if not np.isnan(bend.real):
                    xx, yy, xy = xx + bend.real**2, yy + bend.imag**2, xy + bend.real * bend.imag
                    pp += abs(pupil[i - lag] + pupil[i + lag] - 2 * pupil[i])
                    seen += 1
            if seen:
                row[NOISE_X[k]], row[NOISE_Y[k]] = np.log(xx / seen + 1e-6), np.log(yy / seen + 1e-6)
                row[NOISE_XY[k]], row[PUPIL_NOISE[k]] = xy / np.sqrt(xx * yy + 1e-12), np.log(pp / seen + 1e-5)
        for series in NOISE_X, NOISE_Y, PUPIL_NOISE:
            for k in range(len(_LAGS) - 1, 0, -1):
                row[series[k]] -= row[series[k - 1]]
    return rows[:count]
