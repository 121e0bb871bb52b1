"""The host's end of the identity worker. It imports nothing of Pupil, so `fernsight replay` uses it too."""

import time
from typing import Any, Callable, List, Optional

from .framing import Message
from .installation import Installation, read_installation
from .supervisor import Supervisor

_REPORT_EVERY_S = 0.5
_STALE_AFTER_S = 2.0
_HUNG_AFTER_S = 10.0  # The worker saves and loads profiles on its one thread.


class IdentityLink:
    """`bus` is the URL to subscribe to. `clock` gives Pupil time, and `camera` the world's intrinsics."""

    def __init__(
        self,
        bus: str,
        clock: Callable[[], float],
        camera: Callable[[], Optional[Message]],
        locate: Callable[[], Installation] = read_installation,
    ) -> None:
        self._bus, self._clock, self._camera = bus, clock, camera
        self._status: Optional[Message] = None
        self._reported_at = 0.0
        self._frame_wanted = False
        self.worker = Supervisor("fernsight.workers.identity", self._host(), locate, _HUNG_AFTER_S)

    @property
    def status(self) -> Optional[Message]:
        """What the menu shows, or None unless the worker is alive and has spoken just now."""
        return self._status if self._status and self.worker.ready and _fresh(self._status) else None

    def exchange(self) -> List[Message]:
        """Call this often; it never waits. Returns the signed events to publish."""
        if time.monotonic() - self._reported_at >= _REPORT_EVERY_S:
            self._reported_at = time.monotonic()
            self.worker.greeting = self._host()
            self.worker.send(self.worker.greeting)
        events = []
        for message in iter(self.worker.receive, None):
            if message["kind"] == "status":
                self._status = message
            elif message["kind"] == "look":
                self._frame_wanted = True
            elif message["kind"] == "event" and _fresh(message):  # The host itself may have been held up.
                events.append(message["event"])
        return events

    def offer_frame(self, frame: Any) -> None:
        """Passes on a world frame, only if the worker has asked for one in which to label a fixation."""
        if self._frame_wanted and frame is not None:
            self._frame_wanted = False
            bgr, timestamp = frame.img, float(frame.timestamp)
            self.worker.send({"kind": "frame", "timestamp": timestamp, "shape": list(bgr.shape), "bgr": bgr.tobytes()})

    def _host(self) -> Message:
        return {
            "kind": "host",
            "bus": self._bus,
            "camera": self._camera(),
            "clock": float(self._clock()),
            "sent": time.time(),
        }


def _fresh(message: Message) -> bool:
    return abs(time.time() - message["sent"]) <= _STALE_AFTER_S
