"""Gaze from a plain table of time, x and y, or from Pupil Cloud's `gaze.csv`, which is one."""

import re
from pathlib import Path

import numpy as np

from fernsight.errors import InputError
from fernsight.formats.camera import find_camera
from fernsight.formats.eye_merging import MIN_CONFIDENCE
from fernsight.formats.tables import LINE, Table
from fernsight.formats.units import Units
from fernsight_biometrics.gaze import Gaze

RATE_RANGE_HZ = (10, 2500)
MAX_DISORDER_S = 0.5

_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_SPELLINGS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "us|[\u00b5\u03bc]s|usecs?|microseconds?",
    "ns": "ns|nanoseconds?",
    "deg": "degs?|degrees?|dva|\u00b0",
    "rad": "rad|radians?",
    "px": "px|pix|pixels?",
    "norm": "norm|normali[sz]ed",
    "mm": "mm",
}
_UNIT = rf"[ _(\[/]*(?:in )?(?P<unit>{'|'.join(_SPELLINGS.values())})?[ )\]]*"
TIME_COLUMN = rf"(?:gaze[ _])?(?:t|time|time[ _]?stamp){_UNIT}"
# Angles come first: Pupil Cloud has both, and they need no camera.
_X_NAMES, _Y_NAMES = (
    ("azimuth", "(?:gaze[ _]?)?x", "norm_pos_x"),
    ("elevation", "(?:gaze[ _]?)?y", "norm_pos_y"),
)
X_COLUMN, Y_COLUMN = (f"(?:{'|'.join(names)}){_UNIT}" for names in (_X_NAMES, _Y_NAMES))
_PUPIL_COLUMN = rf"(?:pupil|pupil[ _]size|(?:pupil[ _])?diameter){_UNIT}"
_MARKS = ("confidence", "worn", "blink id", "rescued")


def read_plain_table(table: Table, units: Units) -> Gaze:
    time_name, x_name, y_name = (_column(table, *names) for names in _name_patterns())
    time_unit = _unit(table, time_name, TIME_COLUMN, units.time, tuple(_SECONDS), "--time-unit")
    x_unit, y_unit = (
        _unit(table, name, pattern, units.gaze, ("deg", "rad", "px", "norm"), "--gaze-unit")
        for name, pattern in ((x_name, X_COLUMN), (y_name, Y_COLUMN))
    )
    if x_unit != y_unit:
        raise InputError(f"{table.path}: {x_name!r} and {y_name!r} have different units")
    # A pupil size without a unit is left out, as pixels and millimetres must never be compared.
    pupil_names = [name for name in table.columns if _header_unit(table, name, _PUPIL_COLUMN) in ("mm", "px")][:1]
    marks = [name for name in _MARKS if name in table.columns]
    columns = table.read([time_name, x_name, y_name, *pupil_names, *marks])

    t = columns[time_name] * _SECONDS[time_unit]
    check_times(table.path, t, columns[LINE])
    if "recording id" not in table.columns:  # Cloud's clock is absolute, so any order of rows will do
        _check_order(table.path, t, columns[LINE])
    x, y = _degrees(table.path, columns[x_name], columns[y_name], x_unit, units.pixels_per_degree)
    lost = ~np.isfinite(x + y) | (columns.get("confidence", 1) < MIN_CONFIDENCE)
    lost |= (columns.get("worn", 1) == 0) | np.isfinite(columns.get("blink id", np.nan))
    pupil, pupil_unit = None, "mm"
    for name in pupil_names:
        pupil = np.where((columns[name] > 0) & ~lost, columns[name], np.nan)
        pupil_unit = _header_unit(table, name, _PUPIL_COLUMN) or pupil_unit
    rescued = columns["rescued"] > 0 if "rescued" in columns else None
    x, y = np.where(lost, np.nan, x), np.where(lost, np.nan, y)
    return Gaze(t, x, y, pupil, pupil_unit=pupil_unit, rescued=rescued)


def check_times(path: Path, t: np.ndarray, lines: np.ndarray) -> None:
    """Refuses times, in seconds, that are missing, rounded by a spreadsheet, or in another unit."""
    if len(t) < 2:
        raise InputError(f"{path} has no gaze under its header")
    missing = ~(np.abs(t) < 1e11)
    if missing.any():
        raise InputError(f"{path}, line {lines[missing][0]}: the time is missing, or too large for its unit")
    steps = np.diff(np.sort(t))
    if np.mean(steps == 0) > 0.1:
        raise InputError(
            f"{path}: {np.mean(steps == 0):.0%} of the times are repeats. If a spreadsheet rounded them, use "
            "the original file; if this is several recordings, save a file for each"
        )
    rate = 1 / np.median(steps)
    if not RATE_RANGE_HZ[0] <= rate <= RATE_RANGE_HZ[1]:
        raise InputError(f"{path}: its times give {rate:.3g} samples a second; is their unit right?")


def _check_order(path: Path, t: np.ndarray, lines: np.ndarray) -> None:
    steps = np.diff(t)
    back = steps * np.sign(np.median(steps)) < -MAX_DISORDER_S  # newest first is an order too
    if back.any():
        raise InputError(
            f"{path}, line {lines[1:][back][0]}: the time jumps back; sort the rows by time, or save a file "
            "for each recording"
        )


def _name_patterns() -> list[list[str]]:
    return [[TIME_COLUMN], *([name + _UNIT for name in names] for names in (_X_NAMES, _Y_NAMES))]


def _column(table: Table, *patterns: str) -> str:
    """The column that fits the earliest pattern; of several, the one in degrees."""
    for pattern in patterns:
        if names := [name for name in table.columns if re.fullmatch(pattern, name)]:
            break
    names = [name for name in names if _header_unit(table, name, pattern) == "deg"] or names
    if len(names) > 1:
        raise InputError(f"{table.path} has both {names[0]!r} and {names[1]!r}; keep one of them")
    return names[0]


def _header_unit(table: Table, name: str, pattern: str) -> str | None:
    found = re.fullmatch(pattern, name)
    if found is None:
        return None
    spelled = "norm" if name.startswith("norm_pos") else found["unit"] or table.units.get(name, "")
    return next((unit for unit, spellings in _SPELLINGS.items() if re.fullmatch(spellings, spelled)), None)


def _unit(table: Table, name: str, pattern: str, stated: str | None, known: tuple[str, ...], option: str) -> str:
    unit = _header_unit(table, name, pattern) or stated
    if unit is None or unit not in known:
        raise InputError(
            f"{table.path}: the unit of {name!r} must be one of {', '.join(known)}. Put it in the header, "
            f"as in '{name.split()[0]} [{known[0]}]', or give {option}"
        )
    if stated not in (None, unit):
        raise InputError(f"{table.path}: the header has {name!r}, but {option} says {stated}")
    return unit


def _degrees(
    path: Path, x: np.ndarray, y: np.ndarray, unit: str, pixels_per_degree: float | None
) -> tuple[np.ndarray, np.ndarray]:
    x, y = (np.where(np.abs(values) < 1e9, values, np.nan) for values in (x, y))
    if unit == "rad":
        x, y = np.degrees(x), np.degrees(y)
    elif unit == "px" and pixels_per_degree is not None:
        if not pixels_per_degree > 0:
            raise InputError("--pixels-per-degree must be above 0")
        seen = np.isfinite(x + y)
        centre_x, centre_y = (np.median(x[seen]), np.median(y[seen])) if seen.any() else (0, 0)
        x, y = (x - centre_x) / pixels_per_degree, (centre_y - y) / pixels_per_degree
    elif unit != "deg":
        camera = find_camera(path)
        if camera is None:
            mend = ", or give --pixels-per-degree" if unit == "px" else ""
            raise InputError(f"{path}: to turn {unit} into degrees, put world.intrinsics beside it{mend}")
        if unit == "px":
            x, y = x / camera.resolution[0], 1 - y / camera.resolution[1]
        x, y = camera.degrees(x, y)
    impossible = (np.abs(x) > 180) | (np.abs(y) > 90)
    if impossible.sum() > np.isfinite(x + y).sum() / 2:
        raise InputError(f"{path}: most of its gaze would be behind the head; is the unit really {unit}?")
    return np.where(impossible, np.nan, x), y
