"""A few seconds of a running Pupil's bus. Pupil's settings are left as they are."""

import contextlib
import time
from collections import defaultdict
from typing import Any

import msgpack
import zmq

from fernsight.formats.pldata import unpack_datum

ANSWER_WITHIN_MS = 1500
MAX_MESSAGES_A_TOPIC = 2000
TOPICS = ("pupil.", "gaze.", "identity.", "frame.eye.", "notify.pupil_detector.properties.")


class Observation:
    """TimeoutError if nothing answers on that port of this machine."""

    def __init__(self, port: int) -> None:
        self._heard: dict[str, list[list[bytes]]] = defaultdict(list)
        self._context = zmq.Context()
        self._context.linger = 0
        self._remote, self._bus = self._context.socket(zmq.REQ), self._context.socket(zmq.SUB)
        self._remote.connect(f"tcp://127.0.0.1:{port}")
        try:
            self.version = self._request(b"v")
            self._bus.connect(f"tcp://127.0.0.1:{int(self._request(b'SUB_PORT'))}")
        except (TimeoutError, ValueError):
            self.close()
            raise
        for topic in TOPICS:
            self._bus.subscribe(topic)

    def notify(self, subject: str, **fields: Any) -> None:
        topic = f"notify.{subject}"
        self._request(topic.encode(), msgpack.packb({"topic": topic, "subject": subject, **fields}))

    def listen(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            if self._bus.poll(50):
                topic, *frames = self._bus.recv_multipart()
                kept = self._heard[topic.decode(errors="replace")]
                if frames and len(kept) < MAX_MESSAGES_A_TOPIC:
                    kept.append(frames)

    def frames(self, prefix: str) -> list[list[bytes]]:
        """Each message's parts after the topic."""
        return [frames for topic, kept in self._heard.items() if topic.startswith(prefix) for frames in kept]

    def data(self, prefix: str, **types: type) -> list[dict[str, Any]]:
        """The messages that can be read, and that have these keys with values of these types."""
        data = []
        for payload, *raw in self.frames(prefix):
            with contextlib.suppress(ValueError):
                data.append({**unpack_datum(payload), "raw": raw})
        return [datum for datum in data if all(isinstance(datum.get(key), kind) for key, kind in types.items())]

    def close(self) -> None:
        self._context.destroy()

    def _request(self, *frames: bytes) -> str:
        self._remote.send_multipart(frames)
        if not self._remote.poll(ANSWER_WITHIN_MS):
            raise TimeoutError("Pupil Remote does not answer")
        return self._remote.recv_multipart()[0].decode(errors="replace")
