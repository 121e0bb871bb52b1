"""Passes eye frames on to the detector worker for identity, and tells where they come from."""

import time
from typing import Any, Callable, Optional

from .framing import Message

_REPORT_EVERY_S = 0.5


def is_from_camera(source: Any, frame: Any) -> bool:
    """Every other source plays what somebody on Pupil's bus has named or sent."""
    return type(source).__name__ == "UVC_Source" and getattr(source, "_recent_frame", None) is frame


class IrisTap:
    """`send` takes a message to the worker, and never waits."""

    def __init__(self, bus: str, eye_id: int, send: Callable[[Message], bool]) -> None:
        self._common = {"kind": "sight", "bus": bus, "eye": eye_id}
        self._send = send
        self._timestamp = self._sent_at = 0.0
        self._from_camera: Optional[bool] = None

    def offer(self, frame: Any, from_camera: bool, every_s: Optional[float]) -> None:
        """`every_s`: how often identity wants pixels, in the frames' own time; None while it wants none."""
        if from_camera == self._from_camera:
            if every_s is None and time.monotonic() - self._sent_at < _REPORT_EVERY_S:
                return
            if every_s is not None and 0 <= frame.timestamp - self._timestamp < every_s:
                return
        self._timestamp, self._sent_at, self._from_camera = float(frame.timestamp), time.monotonic(), from_camera
        message = {**self._common, "timestamp": self._timestamp, "from_camera": from_camera}
        if every_s is not None:
            message.update(pixels=frame.gray.tobytes(), shape=frame.gray.shape)
        self._send(message)
