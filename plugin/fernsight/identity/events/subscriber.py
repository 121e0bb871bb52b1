"""Checked identity events from a running Pupil."""

import logging
import re
import time
from collections.abc import Generator
from contextlib import closing

from fernsight.errors import InputError
from fernsight.formats.pupil_remote import PupilRemote
from fernsight.identity.events.signing import (
    EVENT_VERSION,
    MAX_EVENT_BYTES,
    TOPIC_PREFIX,
    Event,
    EventChecker,
    public_key,
)

SILENT = "silent"
RECONNECT_AFTER_S = 1.5  # a heartbeat comes each second
_POLL_S = 0.1
_MAX_FRAME_BYTES = 64 * MAX_EVENT_BYTES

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
        raise InputError(f"{address!r} is not an address like 127.0.0.1:50020")
    if not (max_age > 0 and silence > 0):
        raise InputError("the age limit and the length of silence must be above 0 seconds")
    checker = EventChecker(public_key() if key is None else key, max_age)
    return _events(parts[1], int(parts[2] or 50020), checker, user, silence)


def _events(
    host: str, port: int, checker: EventChecker, user: str | None, silence: float
) -> Generator[Event, None, None]:
    with closing(PupilRemote(host, port, [TOPIC_PREFIX], _MAX_FRAME_BYTES)) as bus:
        warned = set()
        reason = "no_events"
        last_yield = last_heard = time.monotonic()
        bus.find_bus()
        while True:
            event = None
            if (message := bus.receive(_POLL_S)) is not None:
                try:
                    event = checker.check(message[-1], time.time(), user)
                except InputError as refusal:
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
                bus.find_bus()
            if event is not None:
                yield event
                # The time that the caller takes is not silence.
                last_yield, reason = time.monotonic(), "no_events"
                last_heard += last_yield - now
