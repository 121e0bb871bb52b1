"""What the eye movements say, each second."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..gaze import Gaze
from ..profile import Profile
from ..recording import Recording
from ..scorer import Evidence, Scorer
from .screening import Screen
from .states import GAZE, Finding, Reason
from .stream import Tick
from .trust import Trust

_EARNING_S = 15  # the least time to `verified`; a shorter loop is noticed first
_STALE_S = 6  # without a score for so long, the signal is poor


class GazeJudge:
    """Unless it `identifies`, the first profile is the owner's. The first scorer says who it is."""

    def __init__(self, profiles: Sequence[Profile], scorers: Sequence[Scorer], identifies: bool) -> None:
        self._profiles, self._scorers, self._identifies = profiles, scorers, identifies
        self._screen, self._claims = Screen(profiles), scorers[0].claims
        self.reset()

    def scores(self, gaze: Gaze) -> dict[str, float]:
        if self._screen.mismatch(gaze.rate_hz, gaze.kind):
            return {}
        ratios = self._scorers[0].score(Evidence(self._analyse(gaze)))
        return {} if ratios is None else {p.id: ratio for p, ratio in zip(self._profiles, ratios.tolist(), strict=True)}

    def judge(self, tick: Tick) -> Finding:
        second = Evidence(self._analyse(tick.context or Gaze.empty()), tick.settled)
        if fault := self._screen.fault(tick, second.recording):
            self.interrupt()
        else:
            self._weigh(second)
        candidate = int(self._trust.level.argmax()) if self._identifies else 0
        is_scored = self._ratios is not None
        return Finding(
            reason=fault or self._reason(candidate),
            candidate=self._profiles[candidate].id,
            trust=self._trust.value(candidate) if self._claims.may_verify and is_scored else 0.0,
            score=None if self._ratios is None else float(self._ratios[candidate]),
            evidence=(GAZE,) * is_scored,
            quality=second.recording.quality(),
        )

    def interrupt(self) -> None:
        for scorer in self._scorers:
            scorer.interrupt()
        self._trust = Trust(self._claims, len(self._profiles))
        self._ratios: np.ndarray | None = None
        self._age_s = self._unscored_s = 0

    def reset(self) -> None:
        self._screen.reset()
        for scorer in self._scorers:
            scorer.reset()
        self.interrupt()

    def _analyse(self, gaze: Gaze) -> Recording:
        first = self._profiles[0]
        if gaze.pupil_unit != first.recordings[0].pupil_unit:
            gaze = replace(gaze, pupil=np.full(len(gaze), np.nan))
        return Recording.analyse(gaze, first.rate_hz)

    def _weigh(self, second: Evidence) -> None:
        self._age_s += 1
        self._unscored_s += 1
        ratios, *_ = [scorer.follow(second) for scorer in self._scorers]
        if ratios is None:
            self._trust.fade()
        else:
            self._ratios, self._unscored_s = ratios, 0
            self._trust.add(ratios)

    def _reason(self, candidate: int) -> Reason:
        trust, wearer_changed = self._trust, any(scorer.wearer_changed for scorer in self._scorers)
        if wearer_changed and not self._claims.may_verify:
            return Reason.WEARER_CHANGED
        if self._claims.may_reject and trust.rejected[candidate]:
            return Reason.NOBODY_KNOWN if self._identifies else Reason.MISMATCH
        if self._age_s < _EARNING_S:
            return Reason.COLLECTING
        if self._unscored_s >= _STALE_S:
            return Reason.POOR_SIGNAL
        if not self._claims.may_verify:
            return Reason.NEEDS_COLLEAGUES
        accepted = trust.accepts(candidate, wary=wearer_changed)
        return Reason.MATCH if accepted and trust.level[candidate] >= trust.level.max() else Reason.INCONCLUSIVE
