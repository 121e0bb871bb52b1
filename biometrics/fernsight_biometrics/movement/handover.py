"""Notices that the signal has changed hands, with no knowledge of other people.

The recent gaze must depart from the earlier gaze and from the profile in one direction, and both its halves must
show that, so that noise cancels. A drift towards the profile, such as the owner taking the headset back, is no alarm.
"""

from collections import deque

import numpy as np

from .embedding import SIZE, vectors
from .space import Space

_HALF_S, _LEAST_EARLIER_S, _MOST_EARLIER_S = 14, 20, 60
SLOW_AND_FAST_HZ, ALARMS = (30, 60), (0.316, 0.245)
"""A slow signal shows more of the activity, which changes by itself. `python -m fernsight.study.thresholds` derives
them.
"""
CONFIRMING_S, _ALL_CLEAR = 5, 0.8
_LONGEST_STARE_S = 6
_LONGEST_ALARM_S = 300  # so that an owner who has only refitted the headset is not shut out for good


class _Span:
    """The totals of the last few seconds."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self.held: deque[np.ndarray] = deque()
        self.totals = np.zeros((2, SIZE))

    def push(self, second: np.ndarray | None) -> np.ndarray | None:
        """Gives the second that falls out, if one does."""
        if second is None:
            return None
        self.held.append(second)
        self.totals += second
        if len(self.held) <= self._seconds:
            return None
        self.totals -= self.held[0]
        return self.held.popleft()


class HandoverDetector:
    """Watches the first person of the space. `departure` is 0 until there is enough to compare."""

    def __init__(self, space: Space, rate_hz: float) -> None:
        self._alarm = np.interp(rate_hz, SLOW_AND_FAST_HZ, ALARMS)
        self._whitening, self._template = space.whitening, space.templates[0]
        self._spans = [_Span(seconds) for seconds in (_HALF_S, _HALF_S, _MOST_EARLIER_S)]
        self._alarm_s, self._staring_s, self.departure = 0, 0, 0.0

    @property
    def changed(self) -> bool:
        return self._alarm_s >= CONFIRMING_S

    def add(self, second: np.ndarray, saccades: int) -> None:
        """Takes the totals of the next usable second. A long stare tells of the activity alone, and is skipped."""
        self._staring_s = 0 if saccades else self._staring_s + 1
        if self._staring_s > _LONGEST_STARE_S:
            return
        newer, older, earlier = self._spans
        aged = older.push(newer.push(second))
        if not 0 < self._alarm_s < _LONGEST_ALARM_S:  # or the newcomer would become the baseline
            earlier.push(aged)
        if len(earlier.held) >= _LEAST_EARLIER_S:
            self.departure = self._departure()
            raised = self.departure > self._alarm * (_ALL_CLEAR if self.changed else 1)
            self._alarm_s = self._alarm_s + 1 if raised else 0

    def _departure(self) -> float:
        newer, older, earlier = (vectors(span.totals) @ self._whitening - self._template for span in self._spans)
        return float(((newer - earlier) @ older + (older - earlier) @ newer) / (2 * earlier @ earlier + 1e-9))
