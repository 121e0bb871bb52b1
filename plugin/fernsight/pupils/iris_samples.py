"""Eye videos in, iris samples out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from fernsight.errors import InputError
from fernsight.formats.eye_video import EyeVideo, find_eye_videos
from fernsight_biometrics import Eyes
from fernsight_biometrics.eyes import UNKNOWN_EYE
from fernsight_detector.iris.reader import IrisSample
from fernsight_detector.iris.sampler import IrisSampler

_SAMPLES_A_PIECE = 200


def read_eyes(path: str | Path) -> Eyes:
    """The iris samples of a Pupil recording's eye videos, or of one eye video."""
    return Eyes.join([piece for video in eye_videos(Path(path)) for piece in pieces_of(video)])


def eye_videos(path: Path) -> list[EyeVideo]:
    videos = find_eye_videos(path)
    if any(video.images for video in videos):
        raise InputError(f"{path} holds still images, and the iris is read from video")
    if len(videos) > 1 and any(video.eye_id is None for video in videos):
        raise InputError(f"{path} holds several videos, and none is named eye0 or eye1; name the one to read")
    return videos


def pieces_of(video: EyeVideo) -> Iterator[Eyes]:
    frames = ((frame.timestamp, frame.gray) for frame in video.frames())
    return read_frames(frames, UNKNOWN_EYE if video.eye_id is None else video.eye_id)


def read_frames(frames: Iterable[tuple[float, np.ndarray]], eye: int) -> Iterator[Eyes]:
    """One eye's samples from its timestamps and images, a few seconds at a time."""
    sampler = IrisSampler()
    samples = ((time, sample) for time, gray in frames if (sample := sampler.sample(gray, time)))
    while piece := list(islice(samples, _SAMPLES_A_PIECE)):
        yield as_eyes(eye, piece)


def as_eyes(eye: int, timed: Sequence[tuple[float, IrisSample]]) -> Eyes:
    times, samples = zip(*timed, strict=True)
    columns = {
        name: np.array(column) for name, column in zip(IrisSample._fields, zip(*samples, strict=True), strict=True)
    }
    return Eyes(t=np.array(times), eye=np.full(len(times), eye), **columns)
