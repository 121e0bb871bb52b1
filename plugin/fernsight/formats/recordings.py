"""Gaze from whatever a user has: a recording, an export or a table."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from fernsight.errors import InputError
from fernsight.formats.camera import DUMMY_CAMERA, find_camera
from fernsight.formats.gaze_stream import GazeStream
from fernsight.formats.messages import MALFORMED
from fernsight.formats.pldata import read_pldata
from fernsight.formats.units import Units
from fernsight.formats.video_files import VIDEO_SUFFIXES, eye_id_of, list_files
from fernsight.storage.files import read_limited
from fernsight_biometrics.gaze import Gaze

# Fernsight's own export comes first, because it marks what was rescued.
TABLE_NAMES = ("fernsight_gaze_positions.csv", "gaze_positions.csv", "gaze.csv")
MAX_MAPPER_LIST_BYTES = 1_000_000
GAP_AT_CLOCK_JUMP_S = 60.0
_MESSAGES_AT_ONCE = 20_000


def read_gaze(path: Path, units: Units | None = None) -> Gaze:
    """The gaze in a Pupil recording, a `.pldata` file, an export of Player or Cloud, or a plain table."""
    gaze = _read(path, units)
    # A camera's first or last frame can bear a wild timestamp, which would pass for hours of absence.
    close = np.flatnonzero(np.diff(gaze.t) < GAP_AT_CLOCK_JUMP_S)
    if not len(close):
        raise InputError(f"{path} holds no gaze")
    return gaze.between(gaze.t[close[0]], np.nextafter(gaze.t[close[-1] + 1], np.inf))


def _read(path: Path, units: Units | None) -> Gaze:
    if not path.exists():
        raise FileNotFoundError(f"there is no {path}")
    if not path.is_dir():
        return _read_messages([path]) if path.suffix == ".pldata" else _read_table(path, units)
    if files := gaze_files(path):
        return _read_messages(files)
    if table := _gaze_table(path):
        return _read_table(table, units)
    if (path / "pupil.pldata").exists():
        raise InputError(f"{path} has no gaze: calibrate before recording, or afterwards in Pupil Player")
    raise InputError(f"{path} holds no gaze.pldata, gaze_positions.csv or gaze.csv")


def _gaze_table(recording: Path) -> Path | None:
    exports = sorted(recording.glob("exports/[0-9]*"), reverse=True)
    return next(filter(Path.is_file, (folder / name for folder in (recording, *exports) for name in TABLE_NAMES)), None)


def holds_eye_video(path: Path) -> bool:
    """Whether it is a video, or a folder with one that is named after an eye."""
    if path.is_dir():
        return any(eye_id_of(video) is not None for video in list_files(path, VIDEO_SUFFIXES))
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_eye_video_alone(path: Path) -> bool:
    return holds_eye_video(path) and not (path.is_dir() and (gaze_files(path) or _gaze_table(path)))


def gaze_files(folder: Path) -> list[Path]:
    """A recording's recorded gaze or, if there is none, that of Player's active post-hoc gaze mappers."""
    if recorded := _not_empty(folder, "gaze.pldata") or _not_empty(folder, "*_gaze.pldata")[:1]:
        return recorded
    inactive = _inactive_mappers(folder / "offline_data" / "gaze_mappers.msgpack")
    mappings = _not_empty(folder, "offline_data/gaze-mappings/*.pldata")
    return [path for path in mappings if not path.stem.endswith(inactive)]


def _not_empty(folder: Path, pattern: str) -> list[Path]:
    # Names that start with a dot are macOS's metadata, or unfinished.
    return sorted(path for path in folder.glob(pattern) if path.stat().st_size and path.name[0] != ".")


class _MapperList(msgspec.Struct):
    data: list[list[Any]]  # for each mapper, its id comes first and its switch ninth


def _inactive_mappers(path: Path) -> tuple[str, ...]:
    if not path.is_file():
        return ()
    try:
        mappers = msgspec.msgpack.decode(read_limited(path, MAX_MAPPER_LIST_BYTES), type=_MapperList).data
        return tuple(str(mapper[0]) for mapper in mappers if not mapper[8])
    except (*MALFORMED, IndexError, TypeError) as error:
        raise InputError(f"{path} is damaged; name one file of gaze-mappings instead") from error


def _read_table(path: Path, units: Units | None) -> Gaze:
    # Only tables need pandas, which takes a while to import.
    from fernsight.formats.gaze_tables import TIME_COLUMN, X_COLUMN, Y_COLUMN, read_plain_table
    from fernsight.formats.player_export import is_player_export, read_player_export
    from fernsight.formats.tables import Table

    table = Table(path, [TIME_COLUMN, X_COLUMN, Y_COLUMN], wanted="time, x and y")
    return read_player_export(table) if is_player_export(table) else read_plain_table(table, units or Units())


def _read_messages(files: list[Path]) -> Gaze:
    gazes = sorted(((_read_pldata_gaze(path), path) for path in files), key=lambda found: found[0].t[0])
    for (first, first_path), (second, second_path) in pairwise(gazes):
        if second.t[0] < first.t[-1] - 1:
            raise InputError(f"{first_path} and {second_path.name} map the same time; name the file to use")
    return _joined([gaze for gaze, _ in gazes])


def _read_pldata_gaze(path: Path) -> Gaze:
    camera = find_camera(path)
    stream = GazeStream(camera or DUMMY_CAMERA)
    parts = list(_parts(path, stream))
    if not parts or stream.refused > stream.accepted:
        raise InputError(f"{path} holds no gaze")
    if camera is None and any(part.kind == "2d" for part in parts):
        raise InputError(f"{path} has 2D gaze; put the recording's world.intrinsics beside it")
    # Pupil's clock can be set back. What follows is moved to the end, so that it never mixes with the rest.
    shift = 0.0
    for index in range(1, len(parts)):
        if parts[index].t[0] + shift <= parts[index - 1].t[-1]:
            shift = parts[index - 1].t[-1] + GAP_AT_CLOCK_JUMP_S - parts[index].t[0]
        if shift:
            parts[index] = parts[index].shifted(shift)
    return _joined(parts)


def _parts(path: Path, stream: GazeStream) -> Iterator[Gaze]:
    for count, (topic, payload) in enumerate(read_pldata(path), 1):
        if topic.startswith("gaze"):
            stream.add(payload)
        if count % _MESSAGES_AT_ONCE == 0:
            yield from stream.take()
    yield from stream.take(flush=True)


def _joined(parts: list[Gaze]) -> Gaze:
    """One Gaze. 2D and 3D gaze cannot be compared, so a recording that has both gives the longer."""
    of_each_kind = ([part for part in parts if part.kind == kind] for kind in ("2d", "3d"))
    return Gaze.join(max(of_each_kind, key=lambda chosen: sum(map(len, chosen))))
