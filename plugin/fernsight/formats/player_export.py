"""Gaze from the tables that Pupil Player exports."""

from pathlib import Path

import numpy as np
import pandas as pd

from fernsight.errors import InputError
from fernsight.formats.camera import DUMMY_CAMERA, find_camera
from fernsight.formats.eye_merging import EyeMerger
from fernsight.formats.gaze_tables import check_times
from fernsight.formats.tables import LINE, Table
from fernsight_biometrics.gaze import Gaze

_POINT = ["gaze_point_3d_x", "gaze_point_3d_y", "gaze_point_3d_z"]
_NORM_POS = ["norm_pos_x", "norm_pos_y"]
_SAME_FRAME_S = 0.001  # allows for a spreadsheet's rounding
_ROWS_AT_ONCE = 50_000


def is_player_export(table: Table) -> bool:
    names = set(table.columns)
    return {"confidence", *_NORM_POS} <= names and ("gaze_timestamp" in names or {"timestamp", "base_data"} <= names)


def read_player_export(table: Table) -> Gaze:
    """Gaze from `gaze_positions.csv`, with pupil sizes from the `pupil_positions.csv` beside it."""
    time_name = "gaze_timestamp" if "gaze_timestamp" in table.columns else "timestamp"
    optional = [name for name in (*_POINT, "rescued") if name in table.columns]
    texts = ["base_data"] if "base_data" in table.columns else []
    columns = table.read([time_name, "confidence", *_NORM_POS, *optional], texts)
    t = columns[time_name]
    check_times(table.path, t, columns[LINE])
    blank = np.full(len(t), np.nan)
    x, y, z = (columns.get(name, blank) for name in _POINT)
    is_3d = bool(np.isfinite(z).mean() > 0.5)
    if is_3d:
        camera, z = DUMMY_CAMERA, np.nan_to_num(z)
    else:
        x, y, z = columns["norm_pos_x"], columns["norm_pos_y"], blank
        if (found := find_camera(table.path)) is None:
            raise InputError(f"{table.path} has 2D gaze; put the recording's world.intrinsics beside it")
        camera = found
    frames = _eye_frames(table.path, columns.pop("base_data")) if texts else np.array([blank, blank])
    pupil = _pupil_sizes(table.path, frames, "diameter_3d" if is_3d else "diameter")
    rescued = columns["rescued"] > 0 if "rescued" in columns else _rescue_marks(table.path, t)
    fields, merger = [t, columns["confidence"], x, y, z, *frames, pupil, rescued], EyeMerger()
    blocks = np.array_split(np.argsort(t, kind="stable"), 1 + len(t) // _ROWS_AT_ONCE)
    return Gaze.join([merger.merge(np.column_stack([field[rows] for field in fields]), camera) for rows in blocks])


def _eye_frames(path: Path, base_data: np.ndarray) -> np.ndarray:
    """(2, n) timestamps of each eye's frame, from cells such as `3.25-0 3.26-1`."""
    frames = np.full((2, len(base_data)), np.nan)
    for row, cell in enumerate(base_data):
        for part in cell.split():
            timestamp, _, eye = part.rpartition("-")
            try:
                frames[int(eye), row] = float(timestamp.replace(",", "."))
            except (ValueError, IndexError):
                raise InputError(f"{path}: base_data has {cell!r:.60}, which Player did not write") from None
    return frames


def _look_up(times: np.ndarray, known_times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The value at each time, or NaN where there is none."""
    known = pd.Series(values, known_times).groupby(level=0).max()
    return known.reindex(times, method="nearest", tolerance=_SAME_FRAME_S).to_numpy(float)


def _rescue_marks(gaze_path: Path, t: np.ndarray) -> np.ndarray:
    """Player's own table drops the marks, so they come from Fernsight's beside it."""
    path = gaze_path.with_name(f"fernsight_{gaze_path.name}")
    if not path.is_file():
        return np.zeros(len(t), bool)
    names = ["gaze_timestamp", "rescued"]
    columns = Table(path, names).read(names)
    return _look_up(t, columns["gaze_timestamp"], columns["rescued"]) > 0


def _pupil_sizes(gaze_path: Path, frames: np.ndarray, diameter: str) -> np.ndarray:
    """The mean diameter of the eyes behind each gaze datum; NaN without a table of pupils."""
    path = gaze_path.with_name(gaze_path.name.replace("gaze_positions", "pupil_positions"))
    if path == gaze_path or not path.is_file():
        return np.full(frames.shape[1], np.nan)
    table = Table(path, ["(pupil_)?timestamp", "(eye_)?id", diameter])
    names = ["pupil_timestamp", "eye_id"] if "eye_id" in table.columns else ["timestamp", "id"]
    columns = table.read([*names, diameter], texts=["method"])
    # Each frame has a 2D and a 3D row; 2D gaze was made from the first.
    wanted = pd.Series(columns["method"]).str.contains("3d" if diameter == "diameter_3d" else "2d").to_numpy(bool)
    sizes = np.full(frames.shape, np.nan)
    for eye in (0, 1):
        rows, used = wanted & (columns[names[1]] == eye), np.isfinite(frames[eye])
        sizes[eye, used] = _look_up(frames[eye, used], columns[names[0]][rows], columns[diameter][rows])
    used = np.isfinite(frames)
    return np.where(used, sizes, 0).sum(axis=0) / np.where(used.any(axis=0), used.sum(axis=0), np.nan)
