"""Notices that the signal has changed hands, with no knowledge of other people.

The recent gaze must depart from the earlier gaze and from the profile in one direction, and both its halves must
show that, so that noise cancels. A drift towards the profile, such as the owner taking the headset back, is no alarm.
"""

from collections import deque

import numpy as np

from .embedding import vectors

_HALF_S, _LEAST_EARLIER_S, _MOST_EARLIER_S = 14, 20, 60
_RATES_HZ, _ALARMS = (60, 120), (0.43, 0.27)  # a slow signal shows more of the activity, which changes by itself
_CONFIRMING_S, _ALL_CLEAR = 5, 0.8
_LONGEST_ALARM_S = 300  # so that an owner who has only refitted the headset is not shut out for good


class _Span:
    """The totals of the last few seconds."""

    def __init__(self, seconds: int, size: int) -> None:
        self._seconds = seconds
        self.held: deque[np.ndarray] = deque()
        self.totals = np.zeros((2, size))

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
    def __init__(self, whitening: np.ndarray, template: np.ndarray, rate_hz: float) -> None:
        self._alarm = np.interp(rate_hz, _RATES_HZ, _ALARMS)
        self._whitening, self._template = whitening, template
        self._spans = [_Span(seconds, len(template)) for seconds in (_HALF_S, _HALF_S, _MOST_EARLIER_S)]
        self._alarm_s = 0

    @property
    def changed(self) -> bool:
        return self._alarm_s >= _CONFIRMING_S

    def add(self, second: np.ndarray) -> None:
        """Takes the totals of the next usable second."""
        newer, older, earlier = self._spans
        aged = older.push(newer.push(second))
        if not 0 < self._alarm_s < _LONGEST_ALARM_S:  # or the newcomer would become the baseline
            earlier.push(aged)
        if len(earlier.held) >= _LEAST_EARLIER_S:
            raised = self._departure() > self._alarm * (_ALL_CLEAR if self.changed else 1)
            self._alarm_s = self._alarm_s + 1 if raised else 0

    def _departure(self) -> float:
        newer, older, earlier = (vectors(span.totals) @ self._whitening - self._template for span in self._spans)
        return float(((newer - earlier) @ older + (older - earlier) @ newer) / (2 * earlier @ earlier + 1e-9))
