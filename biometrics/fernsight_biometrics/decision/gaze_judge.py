"""What the eye movements say, each second."""

from collections.abc import Sequence

import numpy as np

from ..gaze import Gaze
from ..profile import Profile
from ..recording import LEAST_SAMPLES_FOR_RATE, same_kind
from ..scorer import LEAST_COLLEAGUES, Claims, Evidence
from .comparisons import Comparison, Comparisons, ScorersFor
from .screening import Screen
from .states import GAZE, Finding, Reason
from .stream import Tick
from .trust import Trust

EARNING_S = 15  # the least time to `verified`; a shorter loop is noticed first
_STALE_S = 8  # without a score for so long, the signal is poor
_SETTLING_S = 2  # a passing change of rate is sat out


class GazeJudge:
    """Unless it `identifies`, the first profile is the owner's. The first scorer says who it is."""

    def __init__(self, profiles: Sequence[Profile], scorers_for: ScorersFor, identifies: bool) -> None:
        self._comparisons, self._identifies = Comparisons(profiles, scorers_for, identifies), identifies
        self._screen, self._kind = Screen(profiles), profiles[0].kind
        self._comparison = self._comparisons.enrolled
        self.reset()

    @property
    def claims(self) -> Claims:
        """At the enrolled rate."""
        return self._comparisons.enrolled.claims

    def scores(self, gaze: Gaze) -> dict[str, float]:
        comparison = self._comparisons.at(self._comparisons.rung(gaze.arriving_hz))
        if comparison is None or not same_kind(gaze.kind, self._kind):
            return {}
        ratios = comparison.scorers[0].score(Evidence(comparison.analyse(gaze)))
        return {} if ratios is None else dict(zip((p.id for p in comparison.profiles), ratios.tolist(), strict=True))

    def judge(self, tick: Tick) -> Finding:
        gaze = tick.context or Gaze.empty()
        mismatch = self._attune(gaze)
        second = Evidence(self._comparison.analyse(gaze), tick.settled)
        if fault := self._screen.fault(tick, second.recording, mismatch):
            self.interrupt()
        else:
            self._weigh(second)
        candidate = int(self._trust.level.argmax()) if self._identifies else 0
        is_scored = self._ratios is not None
        return Finding(
            reason=fault or self._reason(candidate),
            candidate=self._comparison.profiles[candidate].id,
            trust=self._trust.value(candidate) if self._comparison.claims.may_verify and is_scored else 0.0,
            score=None if self._ratios is None else float(self._ratios[candidate]),
            evidence=(GAZE,) * is_scored,
            quality=second.recording.quality() | {"rate_hz": gaze.rate_hz},
        )

    def interrupt(self) -> None:
        for scorer in self._comparison.scorers:
            scorer.interrupt()
        self._trust = Trust(self._comparison.claims, len(self._comparison.profiles))
        self._ratios: np.ndarray | None = None
        self._age_s = self._unscored_s = 0

    def reset(self) -> None:
        self._screen.reset()
        for comparison in self._comparisons.built:
            for scorer in comparison.scorers:
                scorer.reset()
        self._comparison, self._unsettled_s = self._comparisons.enrolled, 0
        self._screen.compare_with(self._comparison.profiles)
        self.interrupt()

    def _attune(self, gaze: Gaze) -> Reason | None:
        """Follows the rate that arrives. Says why this gaze cannot be compared, if it cannot."""
        if len(gaze) < LEAST_SAMPLES_FOR_RATE or not np.isfinite(gaze.x).any():
            return None
        rung = self._comparisons.rung(gaze.arriving_hz)
        if rung is None:
            return Reason.RATE_MISMATCH
        is_settled = self._comparison.suits(gaze.arriving_hz) or rung == self._comparison.arriving_hz
        self._unsettled_s = 0 if is_settled else self._unsettled_s + 1
        if self._unsettled_s > (_SETTLING_S if self._age_s else 0):
            if (comparison := self._comparisons.at(rung)) is None:
                return Reason.RATE_MISMATCH
            self._change_to(comparison)
        return None if same_kind(gaze.kind, self._kind) else Reason.KIND_MISMATCH

    def _change_to(self, comparison: Comparison) -> None:
        """Trust is carried over: a busy computer must neither end `verified` nor lift a rejection."""
        earlier, self._comparison, self._unsettled_s = self._comparison, comparison, 0
        self._screen.compare_with(comparison.profiles)
        if len(comparison.profiles) != len(earlier.profiles):
            self.interrupt()
            return
        for scorer in comparison.scorers:
            scorer.interrupt()
        self._trust = self._trust.under(comparison.claims)

    def _weigh(self, second: Evidence) -> None:
        self._age_s += 1
        self._unscored_s += 1
        ratios, *_ = [None] if self._unsettled_s else [scorer.follow(second) for scorer in self._comparison.scorers]
        if ratios is None:
            self._trust.fade()
        else:
            self._ratios, self._unscored_s = ratios, 0
            self._trust.add(ratios)

    def _reason(self, candidate: int) -> Reason:
        trust, claims, profiles = self._trust, self._comparison.claims, self._comparison.profiles
        wearer_changed = any(scorer.wearer_changed for scorer in self._comparison.scorers)
        if wearer_changed and not claims.may_verify:
            return Reason.WEARER_CHANGED
        if claims.may_reject and trust.rejected[candidate]:
            return Reason.NOBODY_KNOWN if self._identifies else Reason.MISMATCH
        if wearer_changed and trust.doubts(candidate):
            return Reason.WEARER_CHANGED
        if self._age_s < EARNING_S:
            return Reason.COLLECTING
        if self._unscored_s >= _STALE_S:
            return Reason.POOR_SIGNAL
        if not claims.may_verify:
            return Reason.UNLIKE_COLLEAGUES if len(profiles) > LEAST_COLLEAGUES else Reason.NEEDS_COLLEAGUES
        if trust.accepts(candidate, wary=wearer_changed) and trust.level[candidate] >= trust.level.max():
            return Reason.MATCH
        needs_wearing = trust.doubts(candidate) and len(profiles[candidate].wearings) == 1
        return Reason.NEEDS_WEARING if needs_wearing else Reason.INCONCLUSIVE
