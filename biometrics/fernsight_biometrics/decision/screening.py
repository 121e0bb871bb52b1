"""Turns away gaze that cannot be evidence: none, frozen, of another kind than the profile's, or seen before."""

from collections.abc import Sequence

import numpy as np

from ..profile import Profile
from ..recording import LEAST_SAMPLES_FOR_RATE, Recording, same_kind, same_rate
from .repetition import RepetitionGuard
from .states import Reason
from .stream import Tick

_PRESENCE_S, _LEAST_PRESENT_S = 4, 0.4
_REPLAY_HOLD_S = 10


class Screen:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._profile = profiles[0]
        saccades = [recording.steps() for profile in profiles for recording in profile.analysed]
        self._guard = RepetitionGuard(np.concatenate(saccades), self._profile.rate_hz)
        self.reset()

    def reset(self) -> None:
        self._guard.forget()
        self._ticks, self._replayed_until = 0, 0

    def mismatch(self, rate_hz: float, kind: str) -> Reason | None:
        if not same_rate(rate_hz, self._profile.rate_hz):
            return Reason.RATE_MISMATCH
        return None if same_kind(kind, self._profile.kind) else Reason.KIND_MISMATCH

    def fault(self, tick: Tick, context: Recording) -> Reason | None:
        """Why trust must start again at this tick, if it must."""
        self._ticks += 1
        gaze = context.gaze
        if self._guard.repeats(context.steps(tick.settled)):
            self._replayed_until = self._ticks + _REPLAY_HOLD_S
        if tick.context is None:
            return Reason.COLLECTING
        present = gaze.x[context.tracked & (gaze.t >= tick.time - _PRESENCE_S)]
        if len(gaze) >= LEAST_SAMPLES_FOR_RATE and np.isfinite(gaze.x).any():
            mismatch = self.mismatch(gaze.rate_hz, gaze.kind)
            if mismatch:
                return mismatch
        if len(present) < _LEAST_PRESENT_S * context.rate_hz or present.min() == present.max():
            return Reason.NO_GAZE if self._ticks > 2 else Reason.COLLECTING
        return Reason.REPLAYED if self._ticks < self._replayed_until else None
