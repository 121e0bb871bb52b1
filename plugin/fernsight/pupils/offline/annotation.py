"""Eye frames with the detected outline drawn on them."""

from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np

from fernsight.errors import InputError
from fernsight.formats.eye_video import EyeFrame, video_stream
from fernsight_detector.pupil import Ellipse

_OURS, _STOCK = (25, 230, 100), (250, 200, 0)  # RGB, as in the eye window
_MARK = "Annotated by Fernsight"
_TICK = Fraction(1, 10_000)
_STILL_S = 0.2
_SUBPIXEL_BITS = 4


class AnnotatedVideo:
    """An MP4 that plays at the speed of its source. All frames are scaled to the size of the first."""

    def __init__(self, path: Path) -> None:
        self._container = av.open(str(path.absolute()), "w", format="mp4")
        self._container.metadata["comment"] = _MARK
        self._stream: av.VideoStream | None = None
        self._seconds, self._last_timestamp = 0.0, np.nan

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._container:
            if self._stream:
                self._container.mux(self._stream.encode())

    def add(self, frame: EyeFrame, outline: Ellipse | None, is_ours: bool) -> None:
        if self._stream is None:
            self._stream = self._container.add_stream("libx264", options={"preset": "veryfast", "crf": "20"})
            encoder = self._stream.codec_context
            encoder.height, encoder.width = (side + side % 2 for side in frame.gray.shape)
            self._stream.time_base = encoder.time_base = _TICK
        else:
            step = frame.timestamp - self._last_timestamp
            self._seconds += step if 2 * _TICK < step < 10 else _STILL_S
        self._last_timestamp = frame.timestamp
        rgb: np.ndarray = cv2.cvtColor(frame.gray, cv2.COLOR_GRAY2RGB)
        if outline:
            _draw_outline(rgb, outline, _OURS if is_ours else _STOCK)
        encoded = av.VideoFrame.from_ndarray(rgb, "rgb24")
        encoded.pts, encoded.time_base = round(self._seconds / _TICK), _TICK
        self._container.mux(self._stream.encode(encoded))


def is_annotated_video(path: Path) -> bool:
    try:
        with video_stream(path) as (container, _):
            return container.metadata.get("comment") == _MARK
    except InputError:
        return False


def _draw_outline(rgb: np.ndarray, outline: Ellipse, colour: tuple[int, int, int]) -> None:
    x, y, major, minor = (round(length * 2**_SUBPIXEL_BITS) for length in outline[:4])
    axes = (major // 2, minor // 2)
    cv2.ellipse(rgb, (x, y), axes, outline.angle, 0, 360, colour, 1, cv2.LINE_AA, _SUBPIXEL_BITS)
    cv2.circle(rgb, (x, y), 2**_SUBPIXEL_BITS, colour, -1, cv2.LINE_AA, _SUBPIXEL_BITS)
