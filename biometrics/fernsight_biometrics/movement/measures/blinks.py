"""A blink's length, and how the lid drags the gaze as it closes and opens."""

import numpy as np

from ...events import BLINK
from ...kernels import kernel
from .columns import LIAO, Columns, Measure

_CLOSING_S, _OPENING_S = 0.05, 0.08

COLUMNS = Columns(
    context=[],
    measures=[
        Measure("duration", "log s", LIAO),
        Measure("shift x", "log(0.2 + deg to either side)"),
        Measure("shift y", "asinh deg"),
        *(Measure(f"closing {axis}", "asinh of 3 times the degrees moved in the 50 ms before") for axis in "xy"),
        *(Measure(f"opening {axis}", "asinh of 3 times the degrees moved in the 80 ms after") for axis in "xy"),
    ],
)
_WIDTH, TIME, DURATION = len(COLUMNS), COLUMNS["time"], COLUMNS["duration"]
SHIFT_X, SHIFT_Y = COLUMNS["shift x"], COLUMNS["shift y"]
CLOSING_X, CLOSING_Y, OPENING_X, OPENING_Y = (
    COLUMNS[f"{phase} {axis}"] for phase in ("closing", "opening") for axis in "xy"
)


@kernel(error_model="numpy")
def measure(t: np.ndarray, x: np.ndarray, y: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """A row for each blink, at the time when the eye is seen again."""
    rows, count = np.full((len(runs), _WIDTH), np.nan), 0
    for r in range(1, len(runs) - 1):
        if runs[r, 0] == BLINK:
            before, after, row = runs[r, 1] - 1, runs[r, 2], rows[count]
            count += 1
            row[TIME], row[DURATION] = t[after], np.log(t[after] - t[before])
            row[SHIFT_X], row[SHIFT_Y] = np.log(abs(x[after] - x[before]) + 0.2), np.arcsinh(y[after] - y[before])
            early, late = before, after
            while early > runs[r - 1, 1] and t[before] - t[early] < _CLOSING_S:
                early -= 1
            while late + 1 < runs[r + 1, 2] and t[late] - t[after] < _OPENING_S:
                late += 1
            row[CLOSING_X] = np.arcsinh(3 * (x[before] - x[early]))
            row[CLOSING_Y] = np.arcsinh(3 * (y[before] - y[early]))
            row[OPENING_X] = np.arcsinh(3 * (x[late] - x[after]))
            row[OPENING_Y] = np.arcsinh(3 * (y[late] - y[after]))
    return rows[:count]
