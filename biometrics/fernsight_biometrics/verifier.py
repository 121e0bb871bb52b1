"""Decides who wears the headset: of one window, or each second of a stream."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from .decision.fusion import Fusion
from .decision.gaze_judge import GazeJudge
from .decision.states import Event, Finding, Reason
from .decision.stream import Seconds, Tick
from .decision.wearing_watch import WearingWatch
from .errors import InputError
from .eyes import Eyes
from .gaze import Gaze
from .methods import METHODS, gaze_judge, iris_judge
from .profile import Profile, enroll

_PIECE_S, _GAP_S = 60.0, 1.0


class Verifier:
    """Verifies `profile`, or with None identifies among the cohort: the other people enrolled on this device.

    The cohort may include the owner. For gaze, those whose rate or kind is not the owner's are left out; when
    identifying, those who differ from the most usual. `method` "paper" scores gaze with Liao et al.'s forest.
    """

    def __init__(self, profile: Profile | None, cohort: Iterable[Profile] = (), method: str = "fernsight") -> None:
        if method not in METHODS:
            raise InputError(f"method is {method!r}; use one of {', '.join(METHODS)}")
        everyone = [other for other in {other.id: other for other in cohort}.values() if other.has_gaze or other.irises]
        if profile is None and not everyone:
            raise InputError("there is no profile to compare with; enrol someone first")
        self._owner = profile and profile.checked()
        candidates = [profile] if profile else everyone
        with_iris = [candidate for candidate in candidates if candidate.irises]
        self._gaze = gaze_judge(method, profile, everyone)
        self._iris = iris_judge(with_iris, identifies=profile is None)
        self._fusion = Fusion(
            {candidate.id for candidate in with_iris}, len(with_iris) == len(candidates), WearingWatch(_judge_of)
        )
        self.reset()

    @property
    def reads_eyes(self) -> bool:
        """Whether iris samples are of any use to it."""
        return self._iris is not None

    def score(self, gaze: Gaze | None = None, eyes: Eyes | None = None) -> float | None:
        """Higher is more like the owner, or the nearest profile when identifying; None where the data cannot tell.

        It is the iris's log-likelihood ratio where that can tell, and otherwise the gaze's. For gaze without impostors
        to set its scale, it is minus a log distance.
        """
        ranked = dict(self.rank(gaze, eyes))
        return ranked.get(self._owner.id) if self._owner else max(ranked.values(), default=None)

    def rank(self, gaze: Gaze | None = None, eyes: Eyes | None = None) -> list[tuple[str, float]]:
        """Each profile's id and score for one window, best first. Empty where the data cannot tell."""
        scores = self._gaze.scores(gaze) if self._gaze and gaze else {}
        scores |= self._iris.scores(eyes) if self._iris and eyes else {}
        return sorted(scores.items(), key=lambda scored: -scored[1])

    def feed(self, gaze: Gaze, now: float | None = None, eyes: Eyes | None = None) -> list[Event]:
        """Takes a chunk of any length. Gives an event for each whole second that has passed, and for a clock jump.

        `now` is the time on the gaze's clock, where that has gone on beyond the last sample. `eyes` are on the same
        clock: empty where the cameras show no pupil, and None where there are no cameras to ask.
        """
        self._has_cameras |= eyes is not None
        return [self._judge(tick) for tick in self._seconds.feed(gaze, now, eyes if self._iris else None)]

    def wait(self, until: float) -> list[Event]:
        """Nothing has come up to that time on the clock. Gives an event a second, until it has long been `absent`."""
        return [self._judge(tick) for tick in self._seconds.wait(until)]

    def play(self, gaze: Gaze, eyes: Eyes | None = None) -> Iterator[Event]:
        """What a recording would have given live: its gaps are waited through, so no state outlasts the signal."""
        times = np.sort(np.concatenate([gaze.t, eyes.t])) if eyes and self._iris else gaze.t
        begins = (np.diff(times) > _GAP_S) | (np.diff((times - times[:1]) // _PIECE_S) > 0)
        for start, stop in pairwise([*times[:1], *times[1:][begins], np.inf]):
            yield from self.wait(start)
            yield from self.feed(gaze.between(start, stop), eyes=None if eyes is None else eyes.between(start, stop))

    def interrupt(self) -> None:
        """Trust must be earned again. What has been seen is remembered, so that it cannot be played again."""
        for part in self._gaze, self._iris, self._fusion:
            if part:
                part.interrupt()

    def reset(self) -> None:
        """Forgets the stream so far."""
        self._seconds, self._has_cameras = Seconds(), False
        for part in self._gaze, self._iris, self._fusion:
            if part:
                part.reset()

    def _judge(self, tick: Tick) -> Event:
        finding = self._finding(tick)
        is_match = finding.reason is Reason.MATCH
        return Event(
            timestamp=tick.time,
            reason=finding.reason,
            user=self._owner.id if self._owner else finding.candidate if is_match else None,
            trust=finding.trust if is_match else min(finding.trust, 0.89),
            score=finding.score,
            quality=dict(finding.quality),
            evidence=finding.evidence,
        )

    def _finding(self, tick: Tick) -> Finding:
        by_gaze = self._gaze.judge(tick) if self._gaze else None
        if self._iris is None:
            assert by_gaze is not None
            return by_gaze
        return self._fusion.fuse(tick, self._iris.judge(tick), by_gaze, self._has_cameras)


def _judge_of(gaze: Gaze) -> GazeJudge | None:
    try:
        return gaze_judge(METHODS[0], enroll([gaze]), [])
    except InputError:
        return None
