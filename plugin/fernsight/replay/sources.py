"""The messages that a replay sends: a recording's own, ones made from gaze in degrees, and eye frames."""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from fernsight.errors import InputError
from fernsight.formats.camera import DUMMY_CAMERA, find_camera
from fernsight.formats.pldata import read_pldata, unpack_datum
from fernsight.formats.recordings import gaze_files, read_gaze
from fernsight.formats.units import Units
from fernsight.pupils.iris_samples import eye_videos, side_of, timed_frames
from fernsight.shims.framing import Message
from fernsight_biometrics import Gaze
from fernsight_detector.iris.sampler import INTERVAL_S

# Not `identity` or `notify`: recorded verdicts and commands must not be taken for new ones.
RECORDED_TOPICS = ("pupil", "fixations", "blinks")
GAZE_DISTANCE_MM = 500.0
EYE_FRAME = "eye frame"


def open_recording(path: Path, units: Units | None = None) -> tuple[Iterator[Message], Message | None]:
    """The messages of anything that `read_gaze` reads, and the intrinsics that go with their 2D gaze."""
    files = gaze_files(path) if path.is_dir() else [path] if path.suffix == ".pldata" else []
    if not files:
        return gaze_messages(read_gaze(path, units)), DUMMY_CAMERA.to_pupil()
    files += [file for topic in RECORDED_TOPICS if (file := path / f"{topic}.pldata").is_file()]
    messages = in_order(*map(_recorded, files))
    if (first := next(messages, None)) is None:
        raise InputError(f"{path} holds no gaze")
    camera = find_camera(path)
    return chain([first], messages), camera.to_pupil() if camera else None


def in_order(*streams: Iterable[Message]) -> Iterator[Message]:
    return iter(heapq.merge(*streams, key=lambda message: message["timestamp"]))


def frame_messages(frames: Iterable[tuple[float, np.ndarray]], eye: int) -> Iterator[Message]:
    """Those that the eye's shim would pass on."""
    last = -math.inf
    for timestamp, gray in frames:
        if not 0 <= timestamp - last < INTERVAL_S:
            last = timestamp
            yield {"topic": EYE_FRAME, "timestamp": timestamp, "eye": eye, "gray": gray}


def recorded_frames(path: Path) -> Iterator[Message]:
    return in_order(*(frame_messages(timed_frames(video), side_of(video)) for video in eye_videos(path)))


def _recorded(path: Path) -> Iterator[Message]:
    for topic, payload in read_pldata(path):
        datum = unpack_datum(payload)
        if not (isinstance(datum.get("timestamp"), int | float) and math.isfinite(datum["timestamp"])):
            raise InputError(f"{path} holds a datum with no timestamp")
        if topic.startswith(("gaze", *RECORDED_TOPICS)):
            yield {**datum, "topic": "gaze." if topic == "gaze" else topic}


def gaze_messages(gaze: Gaze) -> Iterator[Message]:
    """Binocular gaze data as Capture sends them: 2D where the pupil is in pixels, and otherwise 3D."""
    is_2d = gaze.kind == "2d" or gaze.pupil_unit == "px"
    topic, size = ("gaze.2d.01.", "diameter") if is_2d else ("gaze.3d.01.", "diameter_3d")
    x, y = np.nan_to_num(gaze.x), np.nan_to_num(gaze.y)
    azimuth, elevation = np.radians(x), np.radians(y)
    direction = np.cos(elevation) * np.sin(azimuth), -np.sin(elevation), np.cos(elevation) * np.cos(azimuth)
    points = GAZE_DISTANCE_MM * np.column_stack(direction)
    places = np.column_stack(DUMMY_CAMERA.norm_pos(x, y))
    for index, timestamp in enumerate(gaze.t.tolist()):
        common = {"timestamp": timestamp, "confidence": float(math.isfinite(gaze.x[index]))}
        eye = {**common, size: float(gaze.pupil[index]), "rescued": bool(gaze.rescued[index])}
        yield {
            "topic": topic,
            **common,
            "norm_pos": places[index].tolist(),
            **({} if is_2d else {"gaze_point_3d": points[index].tolist()}),
            "base_data": [{**eye, "id": 0}, {**eye, "id": 1}],
        }
