"""Plays people's recordings to a verifier, and keeps what it said."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..decision.states import Event
from ..gaze import Gaze
from ..methods import gaze_judge
from ..profile import Profile
from ..verifier import Verifier

SETTLE_S, STREAM_S = 20, 90
_STREAMED_IMPOSTORS, _OWN_STREAMS, _LEAST_TRACKED = 4, 2, 0.5


class Person(NamedTuple):
    name: str
    enrolment: list[Gaze]
    probes: list[Gaze]

    def windows(self, seconds: float) -> list[Gaze]:
        return [w for gaze in self.probes for w in gaze.windows(seconds) if w.tracking_ratio >= _LEAST_TRACKED]

    def streams(self) -> list[Gaze]:
        starts = (gaze.shifted(-gaze.t[0]).between(0, STREAM_S) for gaze in self.probes)
        usable = [gaze for gaze in starts if gaze.tracking_ratio >= _LEAST_TRACKED and gaze.duration > SETTLE_S]
        return usable[:_OWN_STREAMS]


@dataclass
class OwnerTrials:
    """accept, reject: the live thresholds; infinite where that claim is never made. scores: wearer, score.

    Streams are arrays of states, one a second. A takeover's starts as the wearer changes.
    """

    owner: str
    accept: float
    reject: float
    scores: list[tuple[str, float]] = field(default_factory=list)
    own: list[np.ndarray] = field(default_factory=list)
    intruders: list[tuple[str, np.ndarray]] = field(default_factory=list)
    takeovers: list[np.ndarray] = field(default_factory=list)  # those that began `verified`
    alone: list[np.ndarray] = field(default_factory=list)
    alone_takeovers: list[np.ndarray] = field(default_factory=list)


class TeamStream(NamedTuple):
    """states: one a second, with "named" or "misnamed" in place of "verified"."""

    wearer: str
    is_member: bool
    states: np.ndarray


def try_owner(
    owner: Person, profile: Profile, cohort: list[Profile], rivals: list[Person], window_s: float, method: str
) -> OwnerTrials:
    verifier, alone = Verifier(profile, cohort, method), Verifier(profile)
    judge = gaze_judge(method, profile, cohort)
    assert judge is not None
    may_verify, may_reject, accept, reject, _ = judge.claims
    trials = OwnerTrials(owner.name, accept if may_verify else np.inf, reject if may_reject else -np.inf)
    for wearer in owner, *rivals:
        scores = (verifier.score(window) for window in wearer.windows(window_s))
        trials.scores += [(wearer.name, np.nan if score is None else score) for score in scores]
    own = owner.streams()
    trials.own = [_states(verifier, stream)[0] for stream in own]
    trials.alone = [_states(alone, gaze)[0] for gaze in owner.probes]
    for name, stream in [(rival.name, s) for rival in rivals for s in rival.streams()[:1]][:_STREAMED_IMPOSTORS]:
        trials.intruders.append((name, _states(verifier, stream)[0]))
        if own:
            before, after = _states(verifier, own[0], stream)
            trials.takeovers += [after] if before[-1] == "verified" else []
            before, after = _states(alone, own[0], stream)
            trials.alone_takeovers += [after] if before[-1] != "rejected" else []
    return trials


def try_team(team: Mapping[str, Profile], everyone: Sequence[Person], method: str) -> list[TeamStream]:
    """Nobody is expected. Those who are not in the team are outsiders."""
    verifier, found = Verifier(None, team.values(), method), []
    for person in everyone:
        own = team[person.name].id if person.name in team else None
        for stream in person.streams()[: _OWN_STREAMS if own else 1]:
            (events,) = _events(verifier, stream)
            states = [e.state if e.state != "verified" else "named" if e.user == own else "misnamed" for e in events]
            found.append(TeamStream(person.name, own is not None, np.array(states, str)))
    return found


def rank(tested: list[Person], gallery: Mapping[str, Profile], window_s: float, method: str) -> list[tuple]:
    """Subject, kind of probe, and the subject's place in the gallery."""
    verifier, rows = Verifier(None, gallery.values(), method), []
    for person in tested:
        recordings = [gaze for gaze in person.probes if gaze.tracking_ratio >= _LEAST_TRACKED]
        for probe, pieces in ("window", person.windows(window_s)), ("recording", recordings):
            for gaze in pieces:
                scores = dict(verifier.rank(gaze))
                own = scores.get(gallery[person.name].id)
                place = len(gallery) if own is None else sum(score >= own for score in scores.values())
                rows.append((person.name, probe, place))
    return rows


def _states(verifier: Verifier, *streams: Gaze) -> list[np.ndarray]:
    return [np.array([event.state for event in events], str) for events in _events(verifier, *streams)]


def _events(verifier: Verifier, *streams: Gaze) -> list[list[Event]]:
    """Plays the streams with no gap between them."""
    verifier.reset()
    clock, events = 0, []
    for gaze in streams:
        seconds = round(gaze.duration)
        played = list(verifier.play(gaze.shifted(clock - gaze.t[0]).between(clock, clock + seconds)))
        events.append(played + verifier.wait(clock + seconds))
        clock += seconds
    return events
