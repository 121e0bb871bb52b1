"""Pupil Remote and Pupil's message bus, as far as a subscriber needs them, on loopback only."""

import time
from typing import Any

import msgpack
import zmq

LOOPBACK = "tcp://127.0.0.1"


class Bus:
    """Use it from one thread, and call `serve` often. Port 0 takes any free one."""

    def __init__(self, port: int) -> None:
        self.set_time(0.0)
        self._context = zmq.Context()
        self._context.linger = 0
        kinds = zmq.REP, zmq.PUB, zmq.SUB, zmq.PULL
        self._remote, self._outbox, self._inbox, self._pushed = map(self._context.socket, kinds)
        try:
            self.port = _bind(self._remote, port)
        except zmq.ZMQError as error:
            self.close()
            raise OSError(f"cannot serve on port {port}: {error.strerror}. Choose another --port") from error
        self._inbox.subscribe("")
        self._sub_port, self._pub_port = _bind(self._outbox, 0), _bind(self._inbox, 0)
        self.sub_url, self.push_url = f"{LOOPBACK}:{self._sub_port}", f"{LOOPBACK}:{_bind(self._pushed, 0)}"

    def now(self) -> float:
        """Pupil time."""
        return time.monotonic() - self._timebase

    def set_time(self, now: float) -> None:
        self._timebase = time.monotonic() - now

    def publish(self, message: dict[str, Any]) -> None:
        self.forward([message["topic"].encode(), msgpack.packb(message)])

    def forward(self, frames: list[bytes]) -> None:
        self._outbox.send_multipart(frames)

    def serve(self, timeout_s: float) -> None:
        """Waits that long at most for a client's request or message, and deals with it."""
        waiting = zmq.select([self._remote, self._inbox, self._pushed], [], [], timeout_s)[0]
        for inbox in self._inbox, self._pushed:
            if inbox in waiting:
                self.forward(inbox.recv_multipart())
        if self._remote in waiting:
            self._remote.send_string(self._answer(self._remote.recv_multipart()))

    def close(self) -> None:
        self._context.destroy()

    def _answer(self, request: list[bytes]) -> str:
        if len(request) > 1:
            self.forward(request)
            return "Message forwarded."
        answers = {b"SUB_PORT": self._sub_port, b"PUB_PORT": self._pub_port, b"t": self.now(), b"v": "3.5"}
        return str(answers.get(request[0], "Unknown command."))


def _bind(socket: zmq.Socket, port: int) -> int:
    socket.bind(f"{LOOPBACK}:{port or '*'}")
    return int(socket.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])
