"""Single frames of a recording's world video, by time."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np

from fernsight.errors import InputError
from fernsight.formats.eye_video import pupil_timestamps, video_stream
from fernsight.formats.video_files import VIDEO_SUFFIXES, list_files

MAX_FRAME_DISTANCE_S = 0.2


class WorldVideo:
    """Capture starts another file whenever the camera reconnects. Frames are numbered through all of them."""

    def __init__(self, folder: Path) -> None:
        videos = list_files(folder, VIDEO_SUFFIXES)
        self.paths = [path for path in videos if path.stem == "world" or path.stem.startswith("world_0")]
        cloud_times = folder / "world_timestamps.csv"
        if not self.paths and len(videos) == 1 and cloud_times.exists():
            self.paths = videos
        if not self.paths:
            raise InputError(f"{folder} has no world video, such as world.mp4, in which to label fixations")
        times = [_timestamps(path, cloud_times) for path in self.paths]
        self._stamps = [
            _presentation_stamps(path)[: len(of_file)] for path, of_file in zip(self.paths, times, strict=True)
        ]
        self._firsts = np.cumsum([0, *map(len, self._stamps)])
        self.times = np.concatenate(
            [of_file[: len(stamps)] for of_file, stamps in zip(times, self._stamps, strict=True)]
        )
        if len(self.times) < 2:
            raise InputError(f"{self.paths[0]} holds no frames")

    def nearest(self, times: np.ndarray) -> np.ndarray:
        """The number of the frame nearest to each time, or -1 where the camera saw nothing then."""
        order = np.argsort(self.times)
        rising = self.times[order]
        numbers = order[np.searchsorted((rising[1:] + rising[:-1]) / 2, times)]
        return np.where(np.abs(self.times[numbers] - times) <= MAX_FRAME_DISTANCE_S, numbers, -1)

    def frames(self, numbers: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Each of those frames in order, as BGR. One that cannot be decoded is left out."""
        for path, stamps, first in zip(self.paths, self._stamps, self._firsts, strict=False):
            with video_stream(path) as (container, stream):
                for number in sorted(number for number in numbers if first <= number < first + len(stamps)):
                    frame = _seek(container, stream, stamps[number - first])
                    if frame is not None:
                        yield number, frame


def _timestamps(video: Path, cloud_times: Path) -> np.ndarray:
    if (timestamps := pupil_timestamps(video)) is not None:
        return timestamps
    if not cloud_times.exists():
        raise InputError(f"{video} needs {video.stem}_timestamps.npy beside it")
    from fernsight.formats.tables import Table

    return Table(cloud_times, [r"timestamp \[ns\]"]).read(["timestamp [ns]"])["timestamp [ns]"] / 1e9


def _presentation_stamps(video: Path) -> list[int]:
    with video_stream(video) as (container, stream):
        return sorted(packet.pts for packet in container.demux(stream) if packet.pts is not None)


def _seek(container: av.container.InputContainer, stream: av.VideoStream, stamp: int) -> np.ndarray | None:
    container.seek(stamp, stream=stream)
    try:
        frame = next((frame for frame in container.decode(stream) if (frame.pts or 0) >= stamp), None)
    except av.InvalidDataError:  # USB cameras do deliver the odd broken JPEG.
        return None
    return None if frame is None or frame.pts != stamp else frame.to_ndarray(format="bgr24")
