"""Notices an eye video that has been seen before, by the path of its pupil: an enrolment played back, or a loop."""

from collections.abc import Sequence

import numpy as np

from ..kernels import kernel

WINDOW_S, _SHORTEST_LOOP_S = 2.0, 0.4
_REMEMBERED = 12_000  # ten minutes of an eye
_NEAREST_S = 0.06  # another run takes other frames of the same video
_LEAST_MATCHED, _SHARE_KEPT = 8, 0.85
_DOUBTFUL, _SURE = 0.78, 0.88  # shares of a window that match; a living eye reaches the first now and then
# In iris diameters, and as shares of how far the pupil has moved in the window:
_LEAST_MOVEMENT, _TOLERANCE, _LEAST_TOLERANCE, _MOST_TOLERANCE = 0.003, 0.2, 0.002, 0.012
_BEND = 0.15  # of a step between two samples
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

        Whether an eye's path of the last WINDOW_S was seen before; None where it moved too little, or is in doubt.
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
            if (
                len(window) >= _LEAST_MATCHED
                and (movement := _movement(window)) >= _LEAST_MOVEMENT * window[:, 4].mean()
            ):
                answers.append(self._is_known(window, movement, seen))
        if any(answers):
            return True
        return None if not answers or None in answers else False

    def _is_known(self, window: np.ndarray, movement: float, seen: np.ndarray) -> bool | None:
        histories = [(seen, window[-1, 0] - _SHORTEST_LOOP_S), *((own, np.inf) for own in self._enrolled)]
        alike = [history for history in histories if _occurs(window, movement, *history, _DOUBTFUL)]
        if any(_occurs(window, movement, *history, _SURE) for history in alike):
            return True
        return None if alike else False


def _movement(window: np.ndarray) -> float:
    """Without the furthest samples: a false pupil in a blink, which another run does not find, would pass for news."""
    places = window[:, 1:4] * (1, 1, np.sqrt(_SIZE_WEIGHT))
    nearest = np.argsort(np.sum((places - np.median(places, axis=0)) ** 2, axis=1))
    return float(np.sqrt(places[nearest[: round(_SHARE_KEPT * len(places))]].var(axis=0).sum()))


def load_kernels() -> None:
    """For a live stream, whose first moving eye must not wait for the compiler."""
    _occurs(np.ones((2, 5)), 1.0, np.ones((2, 5)), 0.0, _SURE)


def _paths(track: np.ndarray) -> dict[int, np.ndarray]:
    """For each eye (n, 5): time, x, y, the pupil's size and the iris's."""
    return {int(side): np.delete(track[track[:, 1] == side], 1, axis=1).copy() for side in np.unique(track[:, 1])}


@kernel(error_model="numpy")
def _occurs(window: np.ndarray, movement: float, history: np.ndarray, latest: float, share: float) -> bool:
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
        if _matched_movement(window, history, anchor, at, tolerance, share) > movement / 2:
            return True
        at += 1
    return False


@kernel(error_model="numpy")
def _matched_movement(
    window: np.ndarray, history: np.ndarray, anchor: int, at: int, tolerance: float, share: float
) -> float:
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
        if _distance_from_path(history, old, x - dx, y - dy, size) < tolerance:
            matched, squares = matched + 1, squares + x * x + y * y + _SIZE_WEIGHT * size * size
            x_sum, y_sum, size_sum = x_sum + x, y_sum + y, size_sum + size
        else:
            missed += 1
            if missed > (1 - share) * count:
                return 0.0
    if matched < max(_LEAST_MATCHED, 0.4 * count, share * (matched + missed)):
        return 0.0
    return np.sqrt(max(squares / matched - (x_sum**2 + y_sum**2 + _SIZE_WEIGHT * size_sum**2) / matched**2, 0.0))


@kernel(error_model="numpy")
def _distance_from_path(history: np.ndarray, at: int, x: float, y: float, size: float) -> float:
    """From the lines to that sample's neighbours: another run takes the frames between them, in a saccade too."""
    off_x, off_y, off_size = x - history[at, 1], y - history[at, 2], size - history[at, 3]
    least = square = off_x**2 + off_y**2 + _SIZE_WEIGHT * off_size**2
    for other in (at - 1, at + 1):
        if 0 <= other < len(history) and abs(history[other, 0] - history[at, 0]) <= _NEAREST_S:
            step_x, step_y = history[other, 1] - history[at, 1], history[other, 2] - history[at, 2]
            step_size = history[other, 3] - history[at, 3]
            length = step_x**2 + step_y**2 + _SIZE_WEIGHT * step_size**2 + 1e-12
            along = off_x * step_x + off_y * step_y + _SIZE_WEIGHT * off_size * step_size
            part = min(max(along / length, 0.0), 1.0)
            # A saccade's path is curved, and its frames are blurred.
            least = min(least, square - 2 * part * along + part**2 * length - _BEND**2 * length * (0 < part < 1))
    return np.sqrt(max(least, 0.0))
