"""Pupil's online `fixations` messages, of which dozens describe one fixation through a sliding window."""

from collections import deque
from dataclasses import dataclass
from typing import Annotated

import msgspec

from fernsight.formats.messages import MALFORMED, Seconds

# A message lists every gaze datum in its window, which the user can make seconds long.
MAX_FIXATION_BYTES = 131_072
RECENT_S = 30.0
MAX_RECENT_FIXATIONS = 512


@dataclass
class Fixation:
    """`start` and `end` are seconds of Pupil time; `norm_pos` is None for HMD gaze."""

    id: int
    start: float
    end: float
    norm_pos: tuple[float, float] | None


class _Message(msgspec.Struct):
    id: int
    timestamp: Seconds
    duration: Annotated[float, msgspec.Meta(ge=0, le=60_000)]  # ms
    norm_pos: tuple[float, float] | None = None


_decode = msgspec.msgpack.Decoder(_Message).decode


class FixationLog:
    """The latest fixations, each merged from its messages."""

    def __init__(self) -> None:
        self._recent: deque[Fixation] = deque(maxlen=MAX_RECENT_FIXATIONS)

    def add(self, payload: bytes) -> Fixation | None:
        """Takes a message's msgpack frame, and ignores a bad one.

        Returns the fixation if it is new. Its `end` moves on as its later messages arrive.
        """
        if len(payload) > MAX_FIXATION_BYTES:
            return None
        try:
            message = _decode(payload)
        except MALFORMED:
            return None
        end = message.timestamp + message.duration / 1000
        if self._recent:
            last = self._recent[-1]
            # Ids restart with Pupil's plugin, so the same id must also overlap in time.
            if message.id == last.id and message.timestamp <= last.end + 1 and end >= last.start:
                last.end = max(last.end, end)
                return None
        self._recent.append(Fixation(message.id, message.timestamp, end, message.norm_pos))
        return self._recent[-1]

    def quality(self, now: float) -> dict[str, float]:
        """The number and mean duration of the fixations of the last 30 s before `now`, in Pupil time."""
        durations = [one.end - one.start for one in self._recent if now - RECENT_S <= one.end <= now + 2]
        mean_ms = 1000 * sum(durations) / len(durations) if durations else 0.0
        return {"host_fixations": len(durations), "host_fixation_ms": round(mean_ms, 1)}
