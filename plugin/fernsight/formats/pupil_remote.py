"""A client of Pupil Remote, and of the bus whose port it tells."""

import re
from collections.abc import Sequence

import zmq


class PupilRemote:
    """Pupil may start later, or start again with a new port for its bus. Use it from one thread.

    On a frame over `max_frame_bytes`, ZeroMQ drops the connection without reading on.
    """

    def __init__(self, host: str, port: int, topics: Sequence[str], max_frame_bytes: int = -1) -> None:
        self._host, self._port, self._topics = host, port, topics
        self._context = zmq.Context()
        self._context.linger, self._context.maxmsgsize = 0, max_frame_bytes
        self._asking, self._bus = self._context.socket(zmq.REQ), self._context.socket(zmq.SUB)

    def request(self, *frames: bytes, timeout_s: float) -> str:
        """Pupil Remote's answer, or a TimeoutError."""
        with self._send(*frames) as socket:
            if not socket.poll(round(1000 * timeout_s)):
                raise TimeoutError("Pupil Remote does not answer")
            return socket.recv_multipart()[0].decode(errors="replace")

    def find_bus(self) -> None:
        """Asks for the bus's port, and does not wait: `receive` subscribes once the answer is there."""
        self._asking.close()
        self._asking = self._send(b"SUB_PORT")

    def receive(self, timeout_s: float) -> list[bytes] | None:
        """The frames of the bus's next message, or None if none comes in time."""
        waiting = zmq.select([self._asking, self._bus], [], [], timeout_s)[0]
        message = self._bus.recv_multipart() if self._bus in waiting else None
        if self._asking in waiting:
            port = self._asking.recv_multipart()[0]
            self._asking.close()
            self._asking = self._context.socket(zmq.REQ)
            if re.fullmatch(rb"\d{1,5}", port) and 0 < int(port) < 65536:
                self._subscribe(int(port))
        return message

    def close(self) -> None:
        self._context.destroy()

    def _send(self, *frames: bytes) -> zmq.Socket:
        """On a socket of its own, since one whose request went unanswered can send no other."""
        socket = self._context.socket(zmq.REQ)
        socket.connect(f"tcp://{self._host}:{self._port}")
        socket.send_multipart(frames)
        return socket

    def _subscribe(self, port: int) -> None:
        # A new socket even for the same port: ZeroMQ does not reconnect after an oversized frame.
        self._bus.close()
        self._bus = self._context.socket(zmq.SUB)
        for topic in self._topics:
            self._bus.subscribe(topic)
        self._bus.connect(f"tcp://{self._host}:{port}")
