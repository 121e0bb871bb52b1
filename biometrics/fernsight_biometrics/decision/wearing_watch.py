"""Learns the gaze of whoever the iris has verified in this wearing, and notices when the signal changes hands."""

from collections import deque
from collections.abc import Callable

from ..gaze import Gaze
from .gaze_judge import GazeJudge
from .states import Finding, Reason
from .stream import Tick

_FIRST_TRY_S, _TRY_EVERY_S, _MOST_S = 40, 20, 240


class WearingWatch:
    """`learn` gives a judge of that gaze's owner, or None where there is too little of it."""

    def __init__(self, learn: Callable[[Gaze], GazeJudge | None]) -> None:
        self._learn = learn
        self.reset()

    def reset(self) -> None:
        self._wearer: str | None = None
        self._judge: GazeJudge | None = None
        self._seconds: deque[Gaze] = deque(maxlen=_MOST_S)
        self._verified_s = 0

    def change_of_wearer(self, tick: Tick, iris: Finding) -> Finding | None:
        is_verified = iris.reason is Reason.MATCH
        if tick.context is None or iris.reason is Reason.NO_EYE or (is_verified and iris.candidate != self._wearer):
            self.reset()  # Another wearing begins.
            self._wearer = iris.candidate if is_verified else None
        elif self._judge:
            finding = self._judge.judge(tick)
            if finding.reason is Reason.WEARER_CHANGED and not is_verified:
                return finding._replace(candidate=iris.candidate)
            if finding.reason in (Reason.WEARER_CHANGED, Reason.KIND_MISMATCH) and is_verified:
                self.reset()  # It is the same person, so what was learnt no longer holds.
        elif is_verified and (second := tick.context.between(*tick.settled)):
            self._gather(second)
        return None

    def _gather(self, second: Gaze) -> None:
        if self._seconds and (self._seconds[-1].kind, self._seconds[-1].pupil_unit) != (second.kind, second.pupil_unit):
            self._seconds.clear()
        self._seconds.append(second)
        self._verified_s += 1
        if self._verified_s >= _FIRST_TRY_S and self._verified_s % _TRY_EVERY_S == 0:
            self._judge = self._learn(Gaze.join(list(self._seconds)))
