"""What the iris says, each second. Its scorer pools the evidence, so nothing is accumulated here."""

from collections.abc import Sequence

import numpy as np

from ..eyes import Eyes
from ..profile import Profile
from ..scorer import Evidence, Scorer
from .eye_screening import EyeScreen
from .states import IRIS, Finding, Reason
from .stream import Tick
from .trust import trust_at

_EARNING_S = 2  # a shorter loop is noticed first
_HYSTERESIS = 1.0  # in the impostors' standard deviations
_BLINK_S = 1  # a second may be lost to a blink, or to a glance that shows little of the iris
_IN_DOUBT = (Reason.INCONCLUSIVE, Reason.IRIS_UNCLEAR)
_LEAD = 1.0  # over the next candidate, in those deviations


class IrisJudge:
    """Unless it `identifies`, there is one profile."""

    _last: Finding
    _age_s: int
    _unread_s: int

    def __init__(self, profiles: Sequence[Profile], scorer: Scorer, identifies: bool) -> None:
        self._ids, self._scorer, self._identifies = [profile.id for profile in profiles], scorer, identifies
        self._screen = EyeScreen([wearing.track for profile in profiles for wearing in profile.irises])
        self.reset()

    def scores(self, eyes: Eyes) -> dict[str, float]:
        ratios = self._scorer.score(Evidence.of_eyes(eyes))
        pairs = () if ratios is None else zip(self._ids, ratios.tolist(), strict=True)
        return {who: ratio for who, ratio in pairs if not np.isnan(ratio)}

    def judge(self, tick: Tick) -> Finding:
        if tick.context is None:
            self.interrupt()
            return self._last
        fault = self._screen.fault(tick)
        if self._screen.is_absent():
            self.interrupt()
            return self._last._replace(reason=Reason.NO_EYE)
        self._age_s += 1
        ratios = self._scorer.follow(Evidence.of_eyes(tick.newest_eyes))
        finding = None if ratios is None else self._weighed(ratios, fault)
        is_lost = finding is None or self._is_passing_doubt(finding)
        self._unread_s = self._unread_s + 1 if is_lost else 0
        if finding and (not is_lost or self._unread_s > _BLINK_S):
            self._last = finding
        elif self._last.reason.state != "rejected":  # Hiding the iris lifts no rejection.
            if fault and self._last.reason is Reason.MATCH:
                self._last = self._last._replace(reason=fault)
            if self._unread_s > _BLINK_S:
                self._last = Finding(Reason.IRIS_UNREADABLE, self._last.candidate)
        return self._last

    def interrupt(self) -> None:
        self._scorer.interrupt()
        self._screen.interrupt()
        self._last = Finding(Reason.COLLECTING, self._ids[0])
        self._age_s = self._unread_s = 0

    def reset(self) -> None:
        self._screen.reset()
        self._scorer.reset()
        self.interrupt()

    def _is_passing_doubt(self, finding: Finding) -> bool:
        """Whether the verified person still scores as few strangers do, though not enough to be verified afresh."""
        if self._last.reason is not Reason.MATCH or finding.candidate != self._last.candidate:
            return False
        return finding.reason in _IN_DOUBT and finding.score is not None and finding.score >= self._scorer.claims.reject

    def _weighed(self, ratios: np.ndarray, fault: Reason | None) -> Finding:
        claims, candidate = self._scorer.claims, int(np.nanargmax(ratios))
        best, was_rejected = float(ratios[candidate]), self._last.reason.state == "rejected"
        rival = np.nanmax(np.append(np.delete(ratios, candidate), -np.inf))
        is_nobodys = best < claims.reject + _HYSTERESIS * claims.spread * was_rejected and not np.isnan(ratios).any()
        if is_nobodys and (claims.may_reject or was_rejected):
            reason = Reason.NOBODY_KNOWN if self._identifies else Reason.MISMATCH
        elif self._age_s < _EARNING_S:
            reason = Reason.COLLECTING
        elif best >= claims.accept and best - rival > _LEAD * claims.spread:
            reason = fault or Reason.MATCH
        else:
            reason = Reason.INCONCLUSIVE if claims.may_reject else Reason.IRIS_UNCLEAR
        return Finding(reason, self._ids[candidate], trust_at(best, claims), best, (IRIS,))
