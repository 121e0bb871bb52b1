"""The host's end of the identity worker. It imports nothing of Pupil, so `fernsight replay` uses it too."""

import contextlib
import threading
import time
from collections import deque
from typing import Any, Callable, List, Optional

import msgpack
import zmq

from .framing import Message
from .installation import Installation, read_installation
from .supervisor import CLOSED, Supervisor

_REPORT_EVERY_S = 0.5
_STALE_AFTER_S = 2.0
_HUNG_AFTER_S = 10.0  # The worker saves and loads profiles on its one thread.
_POLL_S = 0.25
_MAX_UNCOLLECTED = 4096


class IdentityLink:
    """`bus` is the URL to subscribe to, and `push` the one to publish through.

    `clock` gives Pupil time, and `camera` the world's intrinsics. Events are published from a thread of our own,
    because Pupil's loop stands still while its window is dragged or resized.
    """

    def __init__(
        self,
        bus: str,
        push: str,
        clock: Callable[[], float],
        camera: Callable[[], Optional[Message]],
        locate: Callable[[], Installation] = read_installation,
    ) -> None:
        self._bus, self._clock, self._camera = bus, clock, camera
        self._status: Optional[Message] = None
        self._reported_at = 0.0
        self._frame_wanted = False
        self._published: "deque[Message]" = deque(maxlen=_MAX_UNCOLLECTED)
        self.worker = Supervisor("fernsight.workers.identity", self._host(), locate, _HUNG_AFTER_S)
        threading.Thread(target=self._relay, args=(push,), name="fernsight", daemon=True).start()

    @property
    def status(self) -> Optional[Message]:
        """What the menu shows, or None unless the worker is alive and has spoken just now."""
        status = self._status
        return status if status and self.worker.ready and _fresh(status) else None

    def exchange(self) -> List[Message]:
        """Call this from the host's loop; it never waits. Returns the events published since the last call."""
        if time.monotonic() - self._reported_at >= _REPORT_EVERY_S:
            self._reported_at = time.monotonic()
            self.worker.greeting = self._host()
            self.worker.send(self.worker.greeting)
        return [self._published.popleft() for _ in range(len(self._published))]

    def offer_frame(self, frame: Any) -> None:
        """Passes on a world frame, only if the worker has asked for one in which to label a fixation."""
        if self._frame_wanted and frame is not None:
            self._frame_wanted = False
            bgr, timestamp = frame.img, float(frame.timestamp)
            self.worker.send({"kind": "frame", "timestamp": timestamp, "shape": list(bgr.shape), "bgr": bgr.tobytes()})

    def _relay(self, push: str) -> None:
        with zmq.Context() as context, context.socket(zmq.PUSH) as socket:
            socket.linger = 0
            socket.connect(push)
            while self.worker.state != CLOSED:
                message = self.worker.receive(_POLL_S) or {"kind": ""}
                if message["kind"] == "status":
                    self._status = message
                elif message["kind"] == "look":
                    self._frame_wanted = True
                elif message["kind"] == "event" and _fresh(message):  # The whole host may have been held up.
                    self._publish(socket, message["event"])

    def _publish(self, socket: Any, event: Message) -> None:
        self._published.append(event)
        with contextlib.suppress(zmq.Again):
            socket.send_multipart([event["topic"].encode(), msgpack.packb(event, use_bin_type=True)], zmq.NOBLOCK)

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
