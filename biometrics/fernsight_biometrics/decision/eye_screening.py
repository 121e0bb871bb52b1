"""Turns away eye images that prove no wearer: none, a picture, a video seen before, or at odds with the gaze."""

from collections.abc import Sequence

import numpy as np

from ..eyes import Eyes
from ..gaze import Gaze
from .eye_repetition import WINDOW_S, TrackGuard
from .states import Reason
from .stream import Tick

_PRESENCE_S = 4
_LIFE_S = 30  # how long one movement speaks for an eye that stays in view
_UNBROKEN_S = 2  # after so many seconds without a pupil, a picture may have taken its place
_REPEATS_IN_A_ROW, _REPLAY_HOLD_S = 3, 10
_MOVED_DEG, _MOVED_DIAMETERS, _LEAST_EXPLAINED = 2.0, 0.02, 0.6
_NEAREST_GAZE_S, _LEAST_PAIRS, _KEPT_SHARE = 0.04, 15, 0.8


class EyeScreen:
    """enrolled: the track of each wearing of each profile."""

    def __init__(self, enrolled: Sequence[np.ndarray]) -> None:
        self._guard = TrackGuard(enrolled)
        self.reset()

    def reset(self) -> None:
        self._guard.forget()
        self._repeats = self._replayed_s = self.unseen_s = 0
        self.interrupt()

    def interrupt(self) -> None:
        self._life_left_s = self._unbroken_s = 0

    def is_absent(self) -> bool:
        return self.unseen_s >= _PRESENCE_S

    def fault(self, tick: Tick) -> Reason | None:
        """Why the iris may not verify in this second, if it may not."""
        newest = tick.newest_eyes
        self.unseen_s = 0 if len(newest) else self.unseen_s + 1
        is_repeat = self._guard.repeats(tick.eyes.track(), since=tick.time - 1)
        self._repeats = self._repeats if is_repeat is None else (self._repeats + 1) * is_repeat
        self._replayed_s = _REPLAY_HOLD_S if is_repeat and self._repeats >= _REPEATS_IN_A_ROW else self._replayed_s - 1
        self._life_left_s -= 1
        self._unbroken_s += 1
        # A living eye repeats a second now and then, by chance. That proves nothing either way.
        is_new = is_repeat is False and self._unbroken_s >= WINDOW_S
        if is_new and tick.eyes.between(tick.time - WINDOW_S, tick.time).alive.any():
            self._life_left_s = _LIFE_S
        if self._replayed_s > 0 or self.unseen_s >= _UNBROKEN_S or _is_frozen(newest):
            self.interrupt()
        if self._replayed_s > 0:
            return Reason.REPLAYED
        if tick.context and _conflicts(tick.context, tick.eyes):
            return Reason.GAZE_CONFLICT
        return None if self._life_left_s > 0 else Reason.EYE_STILL


def _is_frozen(eyes: Eyes) -> bool:
    """A camera's noise alone changes every frame."""
    return any(
        len(eye) > 3 and (eye.pupil[-3:] == eye.pupil[-1]).all() and (eye.strip[-3:] == eye.strip[-1]).all()
        for eye in eyes.each_eye().values()
    )


def _conflicts(gaze: Gaze, eyes: Eyes) -> bool:
    """Whether the gaze moves without the pupil of any eye, or the reverse. It needs no calibration."""
    verdicts = []
    for eye in eyes.each_eye().values():
        nearest = np.minimum(gaze.t.searchsorted(eye.t), len(gaze) - 1)
        directions = np.column_stack([gaze.x[nearest], gaze.y[nearest]])
        paired = (np.abs(gaze.t[nearest] - eye.t) < _NEAREST_GAZE_S) & np.isfinite(directions[:, 0])
        if paired.sum() >= _LEAST_PAIRS:
            looked = directions[paired] / _MOVED_DEG
            seen = eye.pupil[paired, :2] / (_MOVED_DIAMETERS * np.median(eye.diameter))
            verdicts.append(_moves_without(looked, seen) or _moves_without(seen, looked))
    return bool(verdicts) and all(verdicts)


def _moves_without(one: np.ndarray, other: np.ndarray) -> bool:
    """`one` (n, 2) is in units of a clear movement. The worst pairs are left out, as either tracker may slip."""
    terms, kept = np.column_stack([np.ones(len(other)), other]), np.arange(len(one))
    for _ in range(3):
        errors = np.sum((one - terms @ np.linalg.lstsq(terms[kept], one[kept], rcond=None)[0]) ** 2, axis=1)
        kept = np.argsort(errors)[: round(_KEPT_SHARE * len(one))]
    variance = one[kept].var(axis=0).sum()
    return bool(variance > 1 and errors[kept].mean() > (1 - _LEAST_EXPLAINED) * variance)
