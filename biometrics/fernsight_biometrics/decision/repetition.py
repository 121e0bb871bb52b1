"""Notices gaze that has been seen before: an enrolment recording played back, or a loop."""

import numpy as np

from ..kernels import kernel

_RUN = 6  # nobody makes this many saccades twice, alike in step and in timing
_SHORTEST_RUN_S = 0.5  # anything quicker is a burst of the tracker's jitter, and those do repeat
_REMEMBERED = 30_000  # about three hours


class RepetitionGuard:
    """Saccades are rows of `Recording.steps`, in which an offset or a shift in time hides nothing."""

    def __init__(self) -> None:
        self._seen, self._count = np.empty((2 * _REMEMBERED, 3)), 0

    def enrolled(self, saccades: np.ndarray, rate_hz: float) -> None:
        self._enrolled, self._slack_s = saccades, max(0.012, 1.2 / rate_hz)

    def forget(self) -> None:
        self._count = 0

    def repeats(self, saccades: np.ndarray) -> bool:
        """Takes the new saccades. True if any of them ends a run that was seen before."""
        if self._count + len(saccades) > len(self._seen):
            self._seen[:_REMEMBERED] = self._seen[self._count - _REMEMBERED : self._count]
            self._count = _REMEMBERED
        old, self._count = self._count, self._count + len(saccades)
        self._seen[old : self._count] = saccades
        return any(
            _occurs(self._seen[stop - _RUN : stop], history, self._slack_s)
            for stop in range(max(old + 1, _RUN), self._count + 1)
            if abs(self._seen[stop - 1, 0] - self._seen[stop - _RUN, 0]) >= _SHORTEST_RUN_S
            for history in (self._enrolled, self._seen[: stop - 1])
        )


@kernel()
def _occurs(run: np.ndarray, history: np.ndarray, slack_s: float) -> bool:
    for start in range(len(history) - len(run) + 1):
        for k in range(len(run)):
            old, new = history[start + k], run[k]
            if (old[1] - new[1]) ** 2 + (old[2] - new[2]) ** 2 > 0.04 + 0.005 * (new[1] ** 2 + new[2] ** 2):
                break
            if abs(old[0] - history[start, 0] - new[0] + run[0, 0]) > slack_s:
                break
        else:
            return True
    return False
