"""A few seconds of a running Pupil's bus. Pupil's settings are left as they are."""

import contextlib
import time
from collections import defaultdict
from typing import Any

import msgpack

from fernsight.errors import InputError
from fernsight.formats.pldata import unpack_datum
from fernsight.formats.pupil_remote import PupilRemote

ANSWER_WITHIN_S = 1.5
MAX_MESSAGES_A_TOPIC = 2000
TOPICS = ("pupil.", "gaze.", "identity.", "frame.eye.", "notify.pupil_detector.properties.")


class Observation:
    """TimeoutError if nothing answers on that port of this machine."""

    def __init__(self, port: int) -> None:
        self._heard: dict[str, list[list[bytes]]] = defaultdict(list)
        self._remote = PupilRemote("127.0.0.1", port, TOPICS)
        try:
            self.version = self._remote.request(b"v", timeout_s=ANSWER_WITHIN_S)
        except TimeoutError:
            self.close()
            raise
        self._remote.find_bus()

    def notify(self, subject: str, **fields: Any) -> None:
        topic = f"notify.{subject}"
        payload = msgpack.packb({"topic": topic, "subject": subject, **fields})
        self._remote.request(topic.encode(), payload, timeout_s=ANSWER_WITHIN_S)

    def listen(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            if message := self._remote.receive(0.05):
                topic, *frames = message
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
            with contextlib.suppress(InputError):
                data.append({**unpack_datum(payload), "raw": raw})
        return [datum for datum in data if all(isinstance(datum.get(key), kind) for key, kind in types.items())]

    def close(self) -> None:
        self._remote.close()
