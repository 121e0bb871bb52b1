"""Eye videos in, iris samples out."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from fernsight.errors import InputError
from fernsight.formats.eye_video import EyeVideo, find_eye_videos, pupil_timestamps
from fernsight_biometrics import Eyes
from fernsight_biometrics.eyes import UNKNOWN_EYE
from fernsight_detector.iris.reader import IrisSample
from fernsight_detector.iris.sampler import IrisSampler

_SAMPLES_A_PIECE = 200
_Timed = tuple[float, int, IrisSample]


def read_eyes(path: str | Path) -> Eyes:
    """The iris samples of a Pupil recording's eye videos, or of one eye video."""
    return Eyes.join(list(stream_eyes(Path(path))))


def stream_eyes(path: Path) -> Iterator[Eyes]:
    """As `read_eyes`, in order of time and a few seconds at a time."""
    eyes = [_samples(timed_frames(video), side_of(video)) for video in eye_videos(path)]
    yield from _in_pieces(heapq.merge(*eyes, key=itemgetter(0)))


def eye_videos(path: Path) -> list[EyeVideo]:
    videos = find_eye_videos(path)
    if any(video.images for video in videos):
        raise InputError(f"{path} holds still images, and the iris is read from video")
    if len(videos) > 1 and any(video.eye_id is None for video in videos):
        raise InputError(f"{path} holds several videos, and none is named eye0 or eye1; name the one to read")
    return videos


def timed_frames(video: EyeVideo) -> Iterator[tuple[float, np.ndarray]]:
    return ((frame.timestamp, frame.gray) for frame in video.frames())


def side_of(video: EyeVideo) -> int:
    return UNKNOWN_EYE if video.eye_id is None else video.eye_id


def has_pupil_time(path: Path) -> bool:
    return all(pupil_timestamps(video.path) is not None for video in eye_videos(path))


def read_frames(frames: Iterable[tuple[float, np.ndarray]], eye: int) -> Eyes:
    """One eye's samples from its timestamps and images."""
    return Eyes.join(list(_in_pieces(_samples(frames, eye))))


def _samples(frames: Iterable[tuple[float, np.ndarray]], eye: int) -> Iterator[_Timed]:
    sampler = IrisSampler()
    return ((time, eye, sample) for time, gray in frames if (sample := sampler.sample(gray, time)))


def _in_pieces(timed: Iterator[_Timed]) -> Iterator[Eyes]:
    while piece := list(islice(timed, _SAMPLES_A_PIECE)):
        times, sides, samples = zip(*piece, strict=True)
        columns = dict(zip(IrisSample._fields, map(np.array, zip(*samples, strict=True)), strict=True))
        yield Eyes(t=np.array(times), eye=np.array(sides), **columns)
