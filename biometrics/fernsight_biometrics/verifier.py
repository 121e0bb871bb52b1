"""Decides who wears the headset: of one window, or each second of a stream."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .decision.screening import Screen
from .decision.states import Event, Reason
from .decision.stream import Seconds, Tick
from .decision.trust import Trust
from .errors import InputError
from .gaze import Gaze
from .methods import METHODS, scorers_for
from .profile import Profile
from .recording import Recording
from .scorer import Evidence

_EARNING_S = 15  # the least time to `verified`; a shorter loop is noticed first
_STALE_S = 6  # without a score for so long, the signal is poor
_PIECE_S, _GAP_S = 60.0, 1.0


class Verifier:
    """Verifies `profile`, or with None identifies among the cohort: the other people enrolled on this device.

    The cohort may include the owner. Those whose rate or kind of gaze is not the owner's are left out; when
    identifying, those who differ from the most usual. `method` "paper" scores with the forest of Liao et al. (2022).
    """

    def __init__(self, profile: Profile | None, cohort: Iterable[Profile] = (), method: str = "fernsight") -> None:
        if method not in METHODS:
            raise InputError(f"method is {method!r}; use one of {', '.join(METHODS)}")
        everyone = [other for other in {other.id: other for other in cohort}.values() if other.has_enough]
        if profile is None and not everyone:
            raise InputError("there is no profile to compare with; enrol someone first")
        self._owner = profile
        self._first = first = profile or max(everyone, key=lambda one: sum(map(one.is_comparable, everyone)))
        self._profiles = [first.checked(), *first.colleagues_among(everyone)]
        self._screen = Screen(self._profiles)
        self._scorers = scorers_for(method, self._profiles, identifies=profile is None)
        self._claims = self._scorers[0].claims
        self.reset()

    def score(self, gaze: Gaze) -> float | None:
        """Higher is more like the owner, or the nearest profile when identifying; None where the data cannot tell.

        It is a log-likelihood ratio where impostors have set the scale, and otherwise minus a log distance.
        """
        ranked = dict(self.rank(gaze))
        return ranked.get(self._owner.id) if self._owner else max(ranked.values(), default=None)

    def rank(self, gaze: Gaze) -> list[tuple[str, float]]:
        """Each profile's id and score for one window, best first. Empty where the data cannot tell."""
        if self._screen.mismatch(gaze.rate_hz, gaze.kind):
            return []
        ratios = self._scorers[0].score(Evidence(self._analyse(gaze)))
        return [] if ratios is None else [(self._profiles[i].id, float(ratios[i])) for i in np.argsort(-ratios)]

    def feed(self, gaze: Gaze, now: float | None = None) -> list[Event]:
        """Takes a chunk of any length. Gives an event for each whole second that has passed, and for a clock jump.

        `now` is the time on the gaze's clock, where that has gone on beyond the last sample.
        """
        return [self._judge(tick) for tick in self._seconds.feed(gaze, now)]

    def wait(self, until: float) -> list[Event]:
        """No gaze has come up to that time on its clock. Gives an event a second, until it has long been `absent`."""
        return [self._judge(tick) for tick in self._seconds.wait(until)]

    def play(self, gaze: Gaze) -> Iterator[Event]:
        """What a recording would have given live: its gaps are waited through, so no state outlasts the gaze."""
        begins = (np.diff(gaze.t) > _GAP_S) | (np.diff((gaze.t - gaze.t[:1]) // _PIECE_S) > 0)
        for start, stop in pairwise([*gaze.t[:1], *gaze.t[1:][begins], np.inf]):
            yield from self.wait(start)
            yield from self.feed(gaze.between(start, stop))

    def interrupt(self) -> None:
        """Trust must be earned again. What has been seen is remembered, so that it cannot be played again."""
        for scorer in self._scorers:
            scorer.interrupt()
        self._trust = Trust(self._claims, len(self._profiles))
        self._ratios: np.ndarray | None = None
        self._age_s = self._unscored_s = 0

    def reset(self) -> None:
        """Forgets the stream so far."""
        self._seconds = Seconds()
        self._screen.reset()
        for scorer in self._scorers:
            scorer.reset()
        self.interrupt()

    def _analyse(self, gaze: Gaze) -> Recording:
        if gaze.pupil_unit != self._first.recordings[0].pupil_unit:
            gaze = replace(gaze, pupil=np.full(len(gaze), np.nan))
        return Recording.analyse(gaze, self._first.rate_hz)

    def _judge(self, tick: Tick) -> Event:
        second = Evidence(self._analyse(tick.context or Gaze.empty()), tick.settled)
        if fault := self._screen.fault(tick, second.recording):
            self.interrupt()
        else:
            self._weigh(second)
        candidate = 0 if self._owner else int(self._trust.level.argmax())
        reason = fault or self._reason(candidate)
        named = self._owner or reason is Reason.MATCH
        trust = self._trust.value(candidate) if self._claims.may_verify and self._ratios is not None else 0.0
        return Event(
            timestamp=tick.time,
            reason=reason,
            user=self._profiles[candidate].id if named else None,
            trust=trust if reason is Reason.MATCH else min(trust, 0.89),
            score=None if self._ratios is None else float(self._ratios[candidate]),
            quality=second.recording.quality(),
        )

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
            return Reason.MISMATCH if self._owner else Reason.NOBODY_KNOWN
        if self._age_s < _EARNING_S:
            return Reason.COLLECTING
        if self._unscored_s >= _STALE_S:
            return Reason.POOR_SIGNAL
        if not self._claims.may_verify:
            return Reason.NEEDS_COLLEAGUES
        accepted = trust.accepts(candidate, wary=wearer_changed)
        return Reason.MATCH if accepted and trust.level[candidate] >= trust.level.max() else Reason.INCONCLUSIVE
