"""Checked identity events from a running Pupil."""

import logging
import re
import time
from collections.abc import Generator
from contextlib import closing

import zmq

from fernsight.signing import EVENT_VERSION, MAX_EVENT_BYTES, TOPIC_PREFIX, Event, EventChecker, public_key

SILENT = "silent"
RECONNECT_AFTER_S = 1.5  # a heartbeat comes each second
_POLL_S = 0.1
_MAX_FRAME_BYTES = 64 * MAX_EVENT_BYTES  # above this, ZeroMQ drops the connection without reading on

logger = logging.getLogger(__name__)


def subscribe(
    address: str = "127.0.0.1:50020",
    *,
    key: str | None = None,
    user: str | None = None,
    max_age: float = 2.0,
    silence: float = 3.0,
) -> Generator[Event, None, None]:
    """Yields identity events for ever, and leaves out forged, replayed and stale ones.

    address: Pupil Remote's `host:port`. Pupil may start later, and may restart.
    key: the output of `fernsight key` on the device that runs Pupil; by default, this device's.
    user: a profile's id. Events that name another user are left out, and so end in silence.
    max_age: seconds by which an event's time of issue may differ from this machine's clock.
    silence: after each stretch of that many seconds without a good event comes one with the state `silent`.
    """
    parts = re.fullmatch(r"(?:tcp://)?([A-Za-z0-9][\w.-]*)(?::(\d{1,5}))?", address, re.ASCII)
    if parts is None or not 0 < int(parts[2] or 1) < 65536:
        raise ValueError(f"{address!r} is not an address like 127.0.0.1:50020")
    if not (max_age > 0 and silence > 0):
        raise ValueError("the age limit and the length of silence must be above 0 seconds")
    checker = EventChecker(public_key() if key is None else key, max_age)
    return _events(parts[1], int(parts[2] or 50020), checker, user, silence)


def _events(
    host: str, port: int, checker: EventChecker, user: str | None, silence: float
) -> Generator[Event, None, None]:
    with closing(_Bus(host, port)) as bus:
        warned = set()
        reason = "no_events"
        last_yield = last_heard = time.monotonic()
        bus.ask_for_port()
        while True:
            event = None
            if (message := bus.receive()) is not None:
                try:
                    event = checker.check(message, time.time(), user)
                except ValueError as refusal:
                    reason = "events_refused"
                    if str(refusal) not in warned:
                        warned.add(str(refusal))
                        logger.warning("Refused an identity event: %s.", refusal)
            now = time.monotonic()
            if event is not None:
                last_heard = now
            elif now - last_yield >= silence:
                event = Event(EVENT_VERSION, None, None, SILENT, 0.0, reason, {}, "", 0, time.time())
            if now - last_heard >= RECONNECT_AFTER_S:
                last_heard = now
                bus.ask_for_port()
            if event is not None:
                yield event
                # The time that the caller takes is not silence.
                last_yield, reason = time.monotonic(), "no_events"
                last_heard += last_yield - now


class _Bus:
    """A subscription to Pupil's bus, whose port is new at each launch. Nothing here blocks for long."""

    def __init__(self, host: str, remote_port: int) -> None:
        self._host, self._remote_port = host, remote_port
        self._context = zmq.Context()
        self._context.linger = 0
        self._context.maxmsgsize = _MAX_FRAME_BYTES
        self._remote = self._context.socket(zmq.REQ)
        self._events = self._context.socket(zmq.SUB)

    def ask_for_port(self) -> None:
        self._remote.close()
        self._remote = self._context.socket(zmq.REQ)
        self._remote.connect(f"tcp://{self._host}:{self._remote_port}")
        self._remote.send(b"SUB_PORT")

    def receive(self) -> bytes | None:
        """The next message's msgpack frame, or None if none comes at once."""
        waiting = zmq.select([self._remote, self._events], [], [], _POLL_S)[0]
        message = self._events.recv_multipart()[-1] if self._events in waiting else None
        if self._remote in waiting:
            port = self._remote.recv_multipart()[0]
            self._remote.close()
            self._remote = self._context.socket(zmq.REQ)
            if re.fullmatch(rb"\d{1,5}", port) and 0 < int(port) < 65536:
                self._subscribe(int(port))
        return message

    def close(self) -> None:
        self._context.destroy()

    def _subscribe(self, port: int) -> None:
        # A new socket even for the same port: ZeroMQ does not reconnect after an oversized frame.
        self._events.close()
        self._events = self._context.socket(zmq.SUB)
        self._events.subscribe(TOPIC_PREFIX)
        self._events.connect(f"tcp://{self._host}:{port}")
