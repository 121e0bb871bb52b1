"""Turns away gaze that cannot be evidence: none, frozen, of another kind than the profile's, or seen before."""

from collections.abc import Sequence

import numpy as np

from ..profile import Profile
from ..recording import Recording
from .repetition import RepetitionGuard
from .states import Reason
from .stream import Tick

_PRESENCE_S, _LEAST_PRESENT_S = 4, 0.4
_REPLAY_HOLD_S = 10


class Screen:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._guard = RepetitionGuard()
        self.compare_with(profiles)
        self.reset()

    def compare_with(self, profiles: Sequence[Profile]) -> None:
        """The enrolments at the rate that arrives, so that dropping frames hides no replay of one."""
        saccades = [recording.steps() for profile in profiles for recording in profile.analysed]
        self._guard.enrolled(np.concatenate(saccades), profiles[0].rate_hz)

    def reset(self) -> None:
        self._guard.forget()
        self._ticks, self._replayed_until = 0, 0

    def fault(self, tick: Tick, context: Recording, mismatch: Reason | None) -> Reason | None:
        """Why trust must start again at this tick, if it must."""
        self._ticks += 1
        gaze = context.gaze
        if self._guard.repeats(context.steps(tick.settled)):
            self._replayed_until = self._ticks + _REPLAY_HOLD_S
        if tick.context is None:
            return Reason.COLLECTING
        if mismatch:
            return mismatch
        present = gaze.x[context.tracked & (gaze.t >= tick.time - _PRESENCE_S)]
        if len(present) < _LEAST_PRESENT_S * context.rate_hz or present.min() == present.max():
            return Reason.NO_GAZE if self._ticks > 2 else Reason.COLLECTING
        return Reason.REPLAYED if self._ticks < self._replayed_until else None
