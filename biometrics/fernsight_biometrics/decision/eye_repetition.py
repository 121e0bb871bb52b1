"""Notices an eye video that has been seen before, by the path of its pupil: an enrolment played back, or a loop."""

from collections.abc import Sequence

import numpy as np

from ..kernels import kernel

WINDOW_S, _SHORTEST_LOOP_S = 2.0, 0.4
_REMEMBERED = 12_000  # ten minutes of an eye
_NEAREST_S = 0.06  # another run takes other frames of the same video
_LEAST_MATCHED, _SHARE_MATCHED = 8, 0.8
# In iris diameters, and as shares of how far the pupil has moved in the window:
_LEAST_MOVEMENT, _TOLERANCE, _LEAST_TOLERANCE, _MOST_TOLERANCE = 0.004, 0.2, 0.002, 0.012
_SIZE_WEIGHT = 1 / 9  # of squared changes in the pupil's size, which is measured less well than its place


class TrackGuard:
    """Tracks are rows of `Eyes.track`."""

    def __init__(self, enrolled: Sequence[np.ndarray]) -> None:
        self._enrolled = [path for track in enrolled for path in _paths(track).values()]
        self.forget()

    def forget(self) -> None:
        self._seen: dict[int, np.ndarray] = {}

    def repeats(self, recent: np.ndarray, since: float) -> bool | None:
        """Takes the track of the last seconds, which is new from `since` on.

        Whether an eye's path of the last WINDOW_S was seen before; None where none has moved enough to tell.
        """
        answers = []
        for side, path in _paths(recent).items():
            new, earlier = path[path[:, 0] >= since], self._seen.get(side, np.empty((0, 5)))
            if not len(new):
                continue
            if len(earlier) and earlier[-1, 0] >= since:  # The clock went back.
                earlier[:, 0] -= earlier[-1, 0] - since + 10
            self._seen[side] = seen = np.concatenate([earlier[-_REMEMBERED:], new])
            window = path[path[:, 0] >= since + 1 - WINDOW_S]
            movement = np.sqrt(window[:, 1].var() + window[:, 2].var() + window[:, 3].var() * _SIZE_WEIGHT)
            if len(window) >= _LEAST_MATCHED and movement >= _LEAST_MOVEMENT * window[:, 4].mean():
                is_loop = _occurs(window, movement, seen, window[-1, 0] - _SHORTEST_LOOP_S)
                answers.append(is_loop or any(_occurs(window, movement, own, np.inf) for own in self._enrolled))
        return any(answers) if answers else None


def load_kernels() -> None:
    """For a live stream, whose first moving eye must not wait for the compiler."""
    _occurs(np.ones((2, 5)), 1.0, np.ones((2, 5)), 0.0)


def _paths(track: np.ndarray) -> dict[int, np.ndarray]:
    """For each eye (n, 5): time, x, y, the pupil's size and the iris's."""
    return {int(side): np.delete(track[track[:, 1] == side], 1, axis=1).copy() for side in np.unique(track[:, 1])}


@kernel(error_model="numpy")
def _occurs(window: np.ndarray, movement: float, history: np.ndarray, latest: float) -> bool:
    """Whether the window ends at some sample of the history up to the time `latest`, wherever in the image."""
    count, diameter = len(window), window[:, 4].mean()
    tolerance = min(max(_TOLERANCE * movement, _LEAST_TOLERANCE * diameter), _MOST_TOLERANCE * diameter)
    anchor, stillest = count - 1, np.inf  # In a saccade, the nearest frame of another run lies elsewhere.
    for new in range(count // 2, count):
        step = np.hypot(window[new, 1] - window[new - 1, 1], window[new, 2] - window[new - 1, 2])
        if step < stillest:
            anchor, stillest = new, step
    at, last = 0, latest - (window[-1, 0] - window[anchor, 0])
    while at < len(history) and history[at, 0] <= last:
        # The movement itself must repeat: any two fixations are alike.
        if _matched_movement(window, history, anchor, at, tolerance) > movement / 2:
            return True
        at += 1
    return False


@kernel(error_model="numpy")
def _matched_movement(window: np.ndarray, history: np.ndarray, anchor: int, at: int, tolerance: float) -> float:
    """With those two samples laid on each other: how far the matching samples lie apart, or 0 if too few match."""
    lag, dx, dy = (
        window[anchor, 0] - history[at, 0],
        window[anchor, 1] - history[at, 1],
        window[anchor, 2] - history[at, 2],
    )
    count, old, missed, matched = len(window), at, 0, 0
    squares = x_sum = y_sum = size_sum = 0.0
    while old + 1 < len(history) and history[old, 0] < window[-1, 0] - lag:
        old += 1
    for new in range(count - 1, -1, -1):
        when, x, y, size = window[new, 0] - lag, window[new, 1], window[new, 2], window[new, 3]
        while old > 0 and abs(history[old - 1, 0] - when) <= abs(history[old, 0] - when):
            old -= 1
        if abs(history[old, 0] - when) > _NEAREST_S:
            continue
        error = (x - history[old, 1] - dx) ** 2 + (y - history[old, 2] - dy) ** 2
        if error + _SIZE_WEIGHT * (size - history[old, 3]) ** 2 < tolerance**2:
            matched, squares = matched + 1, squares + x * x + y * y + _SIZE_WEIGHT * size * size
            x_sum, y_sum, size_sum = x_sum + x, y_sum + y, size_sum + size
        else:
            missed += 1
            if missed > (1 - _SHARE_MATCHED) * count:
                return 0.0
    if matched < max(_LEAST_MATCHED, 0.4 * count, _SHARE_MATCHED * (matched + missed)):
        return 0.0
    return np.sqrt(max(squares / matched - (x_sum**2 + y_sum**2 + _SIZE_WEIGHT * size_sum**2) / matched**2, 0.0))
