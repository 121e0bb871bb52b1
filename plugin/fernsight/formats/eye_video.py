"""Frames of an eye camera, from a video, a folder of images or a Pupil recording."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from PIL import Image

from fernsight.errors import InputError
from fernsight.formats.video_files import IMAGE_SUFFIXES, VIDEO_SUFFIXES, eye_id_of, list_files
from fernsight_detector.frames import to_gray

MAX_PIXELS = 4096 * 4096

# A recording that Capture could not finish cleanly may hold a last frame or two that have no timestamp.
_MAX_UNTIMED_FRAMES = 2
_LUMA_FIRST = re.compile(r"gray|nv12|nv21|yuvj?4\d\dp")
# Before 19, PyAV refuses a video with a tag that is not UTF-8 unless it is told otherwise.
_ANY_METADATA: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}


class EyeFrame(NamedTuple):
    number: int
    """Counts from 0. A frame that cannot be decoded leaves a gap."""
    timestamp: float
    """Seconds: Pupil time where timestamps lie beside the video, else the video's own; NaN for an image."""
    gray: np.ndarray
    """uint8, height x width. Do not write to it."""


@dataclass(frozen=True)
class EyeVideo:
    """A video file or, where `images` lists any, still images that need not follow one another."""

    path: Path
    name: str
    frame_count: int | None
    """As the file states it."""
    eye_id: int | None = None
    images: tuple[Path, ...] = ()

    def frames(self) -> Iterator[EyeFrame]:
        if self.images:
            return (EyeFrame(number, np.nan, read_image(path)) for number, path in enumerate(self.images))
        return _decode(self.path)


def find_eye_videos(path: Path) -> list[EyeVideo]:
    """What `path` holds: one video or image, a recording's eye videos, or a folder's images or videos."""
    if not path.exists():
        raise InputError(f"there is no {path}")
    if not path.is_dir():
        is_image = path.suffix.lower() in IMAGE_SUFFIXES
        return [EyeVideo(path, path.stem, 1, images=(path,)) if is_image else open_eye_video(path)]
    videos, images = list_files(path, VIDEO_SUFFIXES), list_files(path, IMAGE_SUFFIXES)
    if eyes := [video for video in videos if eye_id_of(video) is not None]:
        return [open_eye_video(video) for video in eyes]
    if (path / "info.player.json").exists():
        raise InputError(f"the recording {path} has no eye video; turn on 'Record eye videos' in Capture")
    if images:
        return [EyeVideo(path, path.resolve().name, len(images), images=tuple(images))]
    if videos:
        return [open_eye_video(video) for video in videos]
    raise InputError(f"{path} holds no video and no images")


def open_eye_video(path: Path) -> EyeVideo:
    with video_stream(path) as (_, stream):
        return EyeVideo(path, path.stem, stream.frames or None, eye_id_of(path))


def read_image(path: Path) -> np.ndarray:
    """As 8-bit gray. Deeper images keep the top 8 of the bits that they use: cameras fill only 10 or 12."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"it is over the limit of {MAX_PIXELS} pixels")
            if not image.mode.startswith(("I", "F")):
                return np.asarray(image.convert("L"))
            deep = np.asarray(image)
    except FileNotFoundError:
        raise InputError(f"there is no image {path}") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read the image {path}: {error}") from error
    if deep.dtype.kind == "f" or deep.min() < 0 or deep.max() >= 2**16:
        raise InputError(f"cannot read the image {path}: its pixels must be whole numbers of 8 or 16 bits")
    return to_gray(deep.astype(np.uint16))


@contextmanager
def video_stream(path: Path) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
    try:
        with av.open(str(path.absolute()), **_ANY_METADATA) as container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise InputError(f"{path} holds no video")
            stream = container.streams.video[0]
            decoder = stream.codec_context
            if decoder.width * decoder.height > MAX_PIXELS:
                raise InputError(f"the frames of {path} are over the limit of {MAX_PIXELS} pixels")
            decoder.options, decoder.thread_count = {"max_pixels": str(2 * MAX_PIXELS)}, 1
            yield container, stream
    except av.FFmpegError as error:
        raise InputError(f"cannot read {path} as a video: {error.strerror}") from error


def _decode(path: Path) -> Iterator[EyeFrame]:
    timestamps = pupil_timestamps(path)
    number, any_decoded = 0, False
    with video_stream(path) as (container, stream):
        period, timestamp = 1 / float(stream.average_rate or 30), -np.inf
        for packet in container.demux(stream):
            try:
                frames = stream.decode(packet)
            except av.InvalidDataError:  # USB cameras do deliver the odd broken JPEG.
                number += 1
                continue
            for frame in frames:
                if timestamps is None:
                    stated = -np.inf if frame.time is None else frame.time
                    is_usable = stated > timestamp and container.format.name != "avi"
                    timestamp = stated if is_usable else max(number * period, timestamp + period / 2)
                    yield EyeFrame(number, timestamp, _gray(frame))
                elif number < len(timestamps):
                    yield EyeFrame(number, float(timestamps[number]), _gray(frame))
                elif number >= len(timestamps) + _MAX_UNTIMED_FRAMES:
                    raise InputError(f"{path} has more frames than the {len(timestamps)} timestamps beside it")
                number, any_decoded = number + 1, True
    if not any_decoded:
        raise InputError(f"{path} holds no frame that can be decoded")


def _gray(frame: av.VideoFrame) -> np.ndarray:
    """The luma plane as it is, which is what Pupil's detectors see, and costs no conversion."""
    if not _LUMA_FIRST.fullmatch(frame.format.name):
        return np.ascontiguousarray(frame.to_ndarray(format="gray"))
    plane = frame.planes[0]
    rows = np.ndarray((frame.height, frame.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))
    return np.ascontiguousarray(rows)


def pupil_timestamps(video: Path) -> np.ndarray | None:
    path = video.with_name(f"{video.stem}_timestamps.npy")
    if not path.exists():
        return None
    try:
        # Mapped, so that a forged header cannot ask for more memory than the file holds.
        timestamps = np.lib.format.open_memmap(path, mode="r")
        if timestamps.ndim != 1 or timestamps.dtype.kind not in "fiu" or not np.isfinite(timestamps).all():
            raise InputError("not a list of times")
    except Exception as error:  # numpy parses the header as Python, and lets that parser's errors through
        raise InputError(f"{path} is damaged; without it, the video's own times are used") from error
    return np.array(timestamps, float)
