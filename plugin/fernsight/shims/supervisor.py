"""Keeps one worker process running for a shim.

Whatever can block (starting, writing, reading, killing) happens on daemon threads, which also works on
Windows, where pipes cannot be polled. The threads never log: Pupil's log handler is not thread-safe.
"""

import contextlib
import os
import queue
import subprocess
import sys
import threading
import time
from typing import IO, Callable, Optional

from . import framing
from .framing import Message
from .installation import Installation, read_installation

STARTING, READY, RESTARTING, MISSING, CLOSED = "starting", "ready", "restarting", "missing", "closed"

_TICK_S = 0.1
_START_LIMIT_S = 300.0  # A first start may have to compile kernels on a busy laptop.
_FIRST_DELAY_S, _LONGEST_DELAY_S = 0.25, 30.0
_STABLE_S = 30.0
_LAUNCH_S, _GRACE_S = 0.5, 1.0
_MAX_UNSENT, _MAX_UNREAD = 16, 1024
_CREATE_NO_WINDOW = 0x08000000


class Supervisor:
    """Starts `worker`, and again with back-off whenever it ends or hangs. Only `receive` can wait.

    `worker` names a module, or a .py file, with a function `serve(channel)`. Each new process first gets
    `greeting`. It counts as hung once it has left its channel unread for `hung_after_s`.
    """

    def __init__(
        self,
        worker: str,
        greeting: Optional[Message] = None,
        locate: Callable[[], Installation] = read_installation,
        hung_after_s: float = 3.0,
    ) -> None:
        self.greeting = greeting
        self.state = STARTING
        self.problem = ""
        self.starts = 0
        self.pid: Optional[int] = None
        self._worker = worker
        self._locate = locate
        self._hung_after_s = hung_after_s
        self._unsent: "queue.Queue[Optional[bytes]]" = queue.Queue()
        self._unread: "queue.Queue[Message]" = queue.Queue(_MAX_UNREAD)
        self._silent_s = 0.0
        self._closing = threading.Event()
        self._launched = threading.Event()
        _start_thread(self._keep_running)
        # pye3d starts next, and forks. A child forked amid our launch would hold its pipes, and stall it for good.
        self._launched.wait(_LAUNCH_S)

    @property
    def ready(self) -> bool:
        return self.state == READY

    def send(self, message: Message) -> bool:
        """Queues a message. False, and the message is dropped, if the worker is not ready or is behind."""
        if self.state != READY or self._unsent.qsize() >= _MAX_UNSENT:
            return False
        self._unsent.put(framing.encode(message))
        return True

    def receive(self, timeout_s: float = 0.0) -> Optional[Message]:
        """The worker's next message, or None if none comes in time."""
        if timeout_s <= 0 and not self._unread.queue:
            return None  # The usual case, on every frame, without the cost of a lock and an exception.
        try:
            return self._unread.get(timeout_s > 0, timeout_s)
        except queue.Empty:
            return None

    def close(self) -> None:
        """Returns at once. The worker has a second to finish, and is then killed."""
        self._closing.set()
        self._unsent.put(None)

    def _keep_running(self) -> None:
        # Linux kills the worker when the thread that started it ends, so this one outlasts each worker.
        delay_s = _FIRST_DELAY_S
        while not self._closing.is_set():
            began = time.monotonic()
            try:
                process = self._launch()
            except (OSError, ValueError) as error:
                self.problem, self.state = str(error), MISSING
                self._launched.set()
            else:
                self._launched.set()
                self._attend(process)
            if time.monotonic() - began > _STABLE_S:
                delay_s = _FIRST_DELAY_S
            self._closing.wait(delay_s)
            delay_s = min(2 * delay_s, _LONGEST_DELAY_S)
        self.state = CLOSED

    def _launch(self) -> "subprocess.Popen[bytes]":
        installation = self._locate()
        return subprocess.Popen(
            [*installation.interpreter_command(), "-P", "-m", "fernsight.workers", self._worker, str(os.getpid())],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=installation.worker_environment(),
            start_new_session=True,  # Ctrl-C in Pupil's terminal is for Pupil.
            creationflags=_CREATE_NO_WINDOW if sys.platform == "win32" else 0,
        )

    def _attend(self, process: "subprocess.Popen[bytes]") -> None:
        """Returns when this process is gone."""
        self._unsent = queue.Queue()
        unsent = self._unsent
        if self.greeting is not None:
            unsent.put(framing.encode(self.greeting))
        unsent.put(framing.encode(framing.PING))
        self.pid, self.state, self._silent_s = process.pid, STARTING, 0.0
        self.starts += 1
        last_words = bytearray()
        _start_thread(_write_all, process.stdin, unsent)
        reader = _start_thread(self._read_all, process.stdout)
        listener = _start_thread(_keep_tail, process.stderr, last_words)

        hung = False
        while reader.is_alive() and process.poll() is None and not hung and not self._closing.wait(_TICK_S):
            # Counted in ticks, so that a laptop's sleep is not held against the worker.
            self._silent_s += _TICK_S
            hung = self._silent_s > (self._hung_after_s if self.ready else _START_LIMIT_S)
            if self.ready and self._silent_s > self._hung_after_s / 6 and unsent.empty():
                unsent.put(framing.encode(framing.PING))

        self.state = RESTARTING
        unsent.put(None)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0 if hung else _GRACE_S)
        with contextlib.suppress(OSError):
            process.kill()
        process.wait()
        reader.join(_GRACE_S)
        listener.join(_GRACE_S)
        while self.receive() is not None:
            pass  # What a dead worker said no longer holds.
        lines = last_words.decode(errors="replace").strip().splitlines()
        ending = lines[-1] if lines and process.returncode > 0 else f"it ended with code {process.returncode}"
        self.pid, self.problem = None, "it stopped answering" if hung else ending

    def _read_all(self, stream: IO[bytes]) -> None:
        with stream, contextlib.suppress(OSError, ValueError):
            for message in iter(lambda: framing.read(stream), None):
                self._silent_s = 0.0
                if message != framing.PING:
                    if self._unread.full():
                        self.receive()  # The newest word counts.
                    self._unread.put_nowait(message)
                elif self.state == STARTING:
                    self.problem, self.state = "", READY


def _start_thread(target: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, name="fernsight", daemon=True)
    thread.start()
    return thread


def _write_all(stream: IO[bytes], unsent: "queue.Queue[Optional[bytes]]") -> None:
    with contextlib.suppress(OSError), stream:
        for encoded in iter(unsent.get, None):
            framing.write(stream, encoded)


def _keep_tail(stream: IO[bytes], tail: bytearray) -> None:
    with stream, contextlib.suppress(OSError):
        for chunk in iter(lambda: stream.read(4096), b""):
            tail[:] = (tail + chunk)[-4096:]
