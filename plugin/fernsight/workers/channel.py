"""A worker's end of the pipes to its shim."""

import contextlib
import os
import queue
import sys
import threading
from collections.abc import Iterator
from typing import IO

import msgspec

from fernsight.formats.typed_messages import plain
from fernsight.shims import framing
from fernsight.shims.framing import Message


class Channel:
    """Read it either by iterating or with `poll`. Reading is also what tells the shim that we are alive."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._sending = threading.Lock()
        self._arrived: queue.Queue[Message | None] | None = None

    @classmethod
    def from_standard_streams(cls) -> "Channel":
        """Takes standard output for itself, so that a library's stray print cannot corrupt a message."""
        outgoing = os.fdopen(os.dup(1), "wb", buffering=0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr  # Flushed at exit, its text would come after a traceback and pass for the cause.
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):  # Only for speed: a whole frame then passes in one write.
                fcntl.fcntl(0, fcntl.F_SETPIPE_SZ, 1 << 20)
        return cls(os.fdopen(os.dup(0), "rb", buffering=0), outgoing)

    def send(self, message: msgspec.Struct) -> None:
        self._write(plain(message))

    def _write(self, message: Message) -> None:
        with self._sending:
            framing.write(self._outgoing, framing.encode(message))

    def __iter__(self) -> Iterator[Message]:
        """Waits for each message in turn, until the shim closes."""
        while (message := framing.read(self._incoming)) is not None:
            if message == framing.PING:
                self._write(message)
            else:
                yield message

    def poll(self, timeout_s: float = 0.0) -> Message | None:
        """The next message, or None, for a loop with other work to do. EOFError once the shim has closed."""
        if self._arrived is None:
            self._arrived = queue.Queue(maxsize=16)
            threading.Thread(target=self._collect, args=(self._arrived,), daemon=True).start()
        try:
            while (message := self._arrived.get(timeout_s > 0, timeout_s)) == framing.PING:
                self._write(framing.PING)
                timeout_s = 0.0
        except queue.Empty:
            return None
        if message is None:
            raise EOFError("the shim has closed")
        return message

    def _collect(self, arrived: queue.Queue[Message | None]) -> None:
        try:
            while (message := framing.read(self._incoming)) is not None:
                arrived.put(message)
        finally:
            arrived.put(None)
