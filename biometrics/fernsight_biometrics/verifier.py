"""Decides who wears the headset: of one window, or each second of a stream."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from .decisions import Event, Reason
from .gaze import Gaze
from .handover import HandoverWatch
from .matcher import Matcher
from .profile import Profile
from .recording import Recording
from .screening import Screen
from .stream import Seconds, Tick
from .trust import Trust

if TYPE_CHECKING:
    from .paper.matcher import ForestMatcher

METHODS = ("fernsight", "paper")
_EARNING_S = 15  # the least time to `verified`; a shorter loop is noticed first
_STALE_S = 6  # without a score for so long, the signal is poor


class Verifier:
    """Verifies `profile`, or with None identifies among the cohort: the other people enrolled on this device.

    The cohort may include the owner. Those whose rate or kind of gaze is not the owner's are left out; when
    identifying, those who differ from the most usual. `method` "paper" scores with the forest of Liao et al. (2022).
    """

    def __init__(self, profile: Profile | None, cohort: Iterable[Profile] = (), method: str = "fernsight") -> None:
        if method not in METHODS:
            raise ValueError(f"method is {method!r}; use one of {', '.join(METHODS)}")
        everyone = list({other.id: other for other in cohort}.values())
        if profile is None and not everyone:
            raise ValueError("there is no profile to compare with; enrol someone first")
        self._owner = profile
        self._first = first = profile or max(everyone, key=lambda one: sum(map(one.is_comparable, everyone)))
        self._profiles = [first, *(other for other in everyone if other.id != first.id and first.is_comparable(other))]
        self._screen, self._matcher = Screen(self._profiles), Matcher(self._profiles)
        self._scorer: Matcher | ForestMatcher = self._matcher
        if method == "paper":
            from .paper import matcher as paper  # scikit-learn is slow to import

            self._scorer = paper.ForestMatcher(self._profiles, identifies=profile is None)
        self.reset()

    def score(self, gaze: Gaze) -> float | None:
        """Higher is more like the owner, or the nearest profile when identifying; None where the data cannot tell.

        It is a log-likelihood ratio where impostors have set the scale, and otherwise minus a log distance.
        """
        ranked = dict(self.rank(gaze))
        return ranked.get(self._owner.id) if self._owner else max(ranked.values(), default=None)

    def rank(self, gaze: Gaze) -> list[tuple[str, float]]:
        """Each profile's id and score for one window, best first. Empty where the data cannot tell."""
        scores = None if self._screen.mismatch(gaze.rate_hz, gaze.kind) else self._scorer.score(self._analyse(gaze))
        if scores is None:
            return []
        return [(self._profiles[i].id, self._scorer.scale.log_likelihood_ratio(scores[i])) for i in np.argsort(-scores)]

    def feed(self, gaze: Gaze, now: float | None = None) -> list[Event]:
        """Takes a chunk of any length. Gives an event for each whole second that has passed, and for a clock jump.

        `now` is the time on the gaze's clock. Pass it while no gaze arrives, so that silence is noticed.
        """
        return [self._judge(tick) for tick in self._seconds.feed(gaze, now)]

    def reset(self) -> None:
        """Forgets the stream so far."""
        self._seconds = Seconds()
        self._screen.reset()
        self._handover = HandoverWatch(self._matcher.whitening, self._matcher.templates[0], self._first.rate_hz)
        self._start_again()

    def _start_again(self) -> None:
        self._scorer.forget()
        self._trust = Trust(self._scorer.scale, len(self._profiles))
        self._scores: np.ndarray | None = None
        self._age_s = self._unscored_s = 0

    def _analyse(self, gaze: Gaze) -> Recording:
        if gaze.pupil_unit != self._first.recordings[0].pupil_unit:
            gaze = replace(gaze, pupil=np.full(len(gaze), np.nan))
        return Recording.analyse(gaze, self._first.rate_hz)

    def _judge(self, tick: Tick) -> Event:
        context = self._analyse(tick.context or Gaze.empty())
        second = context.tables.between(*tick.settled)
        fault = self._screen.fault(tick, context, second)
        if fault:
            self._start_again()
        else:
            self._age_s += 1
            self._unscored_s += 1
            scores = None
            if len(second.seconds):
                totals = self._matcher.centred(self._matcher.embedding.totals(second, np.array(tick.settled))[0])
                scores = self._scorer.follow(tick, totals, len(second.saccades))
                if self._owner:
                    self._handover.add(totals)
            if scores is None:
                self._trust.fade()
            else:
                self._scores, self._unscored_s = scores, 0
                self._trust.add(scores)

        candidate = 0 if self._owner else int(self._trust.level.argmax())
        reason = fault or self._reason(candidate)
        named = self._owner or reason is Reason.MATCH
        trust = self._trust.value(candidate) if self._scorer.can_verify and self._scores is not None else 0.0
        return Event(
            timestamp=tick.time,
            reason=reason,
            user=self._profiles[candidate].id if named else None,
            trust=trust if reason is Reason.MATCH else min(trust, 0.89),
            score=None if self._scores is None else self._scorer.scale.log_likelihood_ratio(self._scores[candidate]),
            quality=context.quality(),
        )

    def _reason(self, candidate: int) -> Reason:
        trust = self._trust
        if self._handover.changed and not self._scorer.can_verify:
            return Reason.WEARER_CHANGED
        if trust.rejected[candidate]:
            return Reason.MISMATCH if self._owner else Reason.NOBODY_KNOWN
        if self._age_s < _EARNING_S:
            return Reason.COLLECTING
        if self._unscored_s >= _STALE_S:
            return Reason.POOR_SIGNAL
        if not self._scorer.can_verify:
            return Reason.NEEDS_COLLEAGUES
        accepted = trust.accepts(candidate, wary=self._handover.changed)
        return Reason.MATCH if accepted and trust.level[candidate] >= trust.level.max() else Reason.INCONCLUSIVE
