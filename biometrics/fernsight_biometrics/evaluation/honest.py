"""The honest protocol: other recordings than were enrolled, and impostors whom nothing was trained on.

The people are split in two. One half is tested, while the other is its population, or its cohort if they are few or
the method is the paper's. Then the halves swap.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import delayed

from ..errors import InputError
from ..gaze import Gaze
from ..movement.population import Population
from ..profile import Profile, enroll
from ..verifier import Verifier
from .dataset import Entry, Runner, by_subject
from .metrics import equal_error_rate, likelihood_ratio_cost, resampled

SETTLE_S, STREAM_S = 20, 90
_IMPOSTORS, _STREAMED_IMPOSTORS, _LEAST_TRACKED = 10, 3, 0.5
_LEAST_PEOPLE = 4


class TooLittleData(InputError):
    pass


class Person(NamedTuple):
    name: str
    enrolment: list[Gaze]
    probes: list[Gaze]

    def windows(self, seconds: float) -> list[Gaze]:
        return [w for gaze in self.probes for w in gaze.windows(seconds) if w.tracking_ratio >= _LEAST_TRACKED]

    def streams(self) -> list[Gaze]:
        starts = (gaze.shifted(-gaze.t[0]).between(0, STREAM_S) for gaze in self.probes)
        return [gaze for gaze in starts if gaze.tracking_ratio >= _LEAST_TRACKED and gaze.duration > SETTLE_S]


@dataclass
class Trials:
    """One owner's results. Streams are arrays of states, one a second; a takeover's start as the wearer changes."""

    scores: list[tuple[str, str, float]] = field(default_factory=list)  # owner, wearer, score
    own: list[np.ndarray] = field(default_factory=list)
    intruders: list[tuple[str, str, np.ndarray]] = field(default_factory=list)
    takeovers: list[np.ndarray] = field(default_factory=list)  # those that began `verified`
    alone: list[np.ndarray] = field(default_factory=list)
    alone_takeovers: list[np.ndarray] = field(default_factory=list)


@dataclass(frozen=True)
class HonestResult:
    """summary: figure, value, low, high. scores: owner, wearer, score. places: subject, probe, place."""

    setting: str
    people: int
    refused: list[str]
    summary: pd.DataFrame
    scores: pd.DataFrame
    impostors: pd.DataFrame
    places: pd.DataFrame


def evaluate_honestly(entries: Sequence[Entry], window_s: float, method: str, runner: Runner) -> HonestResult:
    everyone = [_split(name, own) for name, own in by_subject(entries).items()]
    profiles: dict[str, Profile] = {}
    for person in everyone:
        with suppress(InputError):
            profiles[person.name] = enroll(person.enrolment)
    people = [person for person in everyone if person.name in profiles]
    if len(people) < _LEAST_PEOPLE:
        raise TooLittleData(f"only {len(people)} people have enough gaze to enrol, and {_LEAST_PEOPLE} are needed")

    verifications, identifications, settings = [], [], set()
    for tested, others in (people[::2], people[1::2]), (people[1::2], people[::2]):
        population = None
        if method != "paper":
            with suppress(InputError):
                population = Population.fit({other.name: other.enrolment + other.probes for other in others})
        settings.add("population" if population else "cohort")
        gallery = {name: replace(profile, population=population) for name, profile in profiles.items()}
        cohort = [] if population else [gallery[other.name] for other in others]
        for i, owner in enumerate(tested):
            rivals = (tested[i + 1 :] + tested[:i])[:_IMPOSTORS]
            verifications.append(delayed(_try_owner)(owner, gallery[owner.name], cohort, rivals, window_s, method))
        identifications.append(delayed(_identify)(tested, gallery, window_s, method))

    trials: list[Trials] = runner.run(verifications, "Verifying")
    found = [row for rows in runner.run(identifications, "Identifying") for row in rows]
    places = pd.DataFrame(found, columns=["subject", "probe", "place"])
    scores = pd.DataFrame([row for one in trials for row in one.scores], columns=["owner", "wearer", "score"])
    if not (scores.owner == scores.wearer).any() or (scores.owner == scores.wearer).all():
        raise TooLittleData(f"too few probes have a window of {window_s:g} s that is half tracked; try a shorter one")
    refused = [person.name for person in everyone if person.name not in profiles]
    summary = _summary(trials, places, calibrated=method != "paper")
    return HonestResult(
        " or ".join(sorted(settings)), len(people), refused, summary, scores, _impostors(trials), places
    )


def _split(name: str, own: list[Entry]) -> Person:
    """The first session enrols; within one session, the longest recording; within one recording, its first half."""
    first = [entry for entry in own if entry.session == own[0].session]
    if len(first) == len(own):
        first = [max(own, key=lambda entry: entry.gaze.duration * entry.gaze.tracking_ratio)]
    if len(own) > 1:
        return Person(name, [e.gaze for e in first], [e.gaze for e in own if e not in first])
    gaze = own[0].gaze
    middle = gaze.t[0] + gaze.duration / 2
    return Person(name, [gaze.between(-np.inf, middle)], [gaze.between(middle, np.inf)])


def _states(verifier: Verifier, *streams: Gaze) -> list[np.ndarray]:
    """Plays the streams with no gap between them."""
    verifier.reset()
    clock, states = 0, []
    for gaze in streams:
        seconds = round(gaze.duration)
        events = list(verifier.play(gaze.shifted(clock - gaze.t[0]).between(clock, clock + seconds)))
        events += verifier.wait(clock + seconds)
        states.append(np.array([event.state for event in events], str))
        clock += seconds
    return states


def _try_owner(
    owner: Person, profile: Profile, cohort: list[Profile], rivals: list[Person], window_s: float, method: str
) -> Trials:
    trials, verifier = Trials(), Verifier(profile, cohort, method)
    alone = Verifier(replace(profile, population=(profile.population or Population.shipped()).as_derived()))
    for wearer in owner, *rivals:
        scores = (verifier.score(window) for window in wearer.windows(window_s))
        trials.scores += [(owner.name, wearer.name, np.nan if score is None else score) for score in scores]
    own = owner.streams()[:2]
    trials.own = [_states(verifier, stream)[0] for stream in own]
    trials.alone = [_states(alone, gaze)[0] for gaze in owner.probes]
    for name, stream in [(rival.name, s) for rival in rivals for s in rival.streams()[:1]][:_STREAMED_IMPOSTORS]:
        trials.intruders.append((owner.name, name, _states(verifier, stream)[0]))
        if own:
            before, after = _states(verifier, own[0], stream)
            trials.takeovers += [after] if before[-1] == "verified" else []
            before, after = _states(alone, own[0], stream)
            trials.alone_takeovers += [after] if before[-1] != "rejected" else []
    return trials


def _identify(tested: list[Person], gallery: dict[str, Profile], window_s: float, method: str) -> list[tuple]:
    verifier, rows = Verifier(None, gallery.values(), method), []
    for person in tested:
        recordings = [gaze for gaze in person.probes if gaze.tracking_ratio >= _LEAST_TRACKED]
        for probe, pieces in ("window", person.windows(window_s)), ("recording", recordings):
            for gaze in pieces:
                scores = dict(verifier.rank(gaze))
                own = scores.get(gallery[person.name].id)
                rows.append(
                    (person.name, probe, len(gallery) if own is None else sum(s >= own for s in scores.values()))
                )
    return rows


def _summary(trials: list[Trials], places: pd.DataFrame, calibrated: bool) -> pd.DataFrame:
    def pooled(rows: list[list], statistic: Callable = np.mean) -> tuple[float, float, float]:
        return resampled(statistic, [np.array(own, float) for own in rows])

    def share(streams: list[list[np.ndarray]], state: str, start: int = 0) -> tuple[float, float, float]:
        return pooled([[second == state for stream in own for second in stream[start:]] for own in streams])

    scored = [np.reshape([(owner == wearer, score) for owner, wearer, score in one.scores], (-1, 2)) for one in trials]
    own, intruders = [one.own for one in trials], [[states for *_, states in one.intruders] for one in trials]
    lasted = [[max(np.flatnonzero(after == "verified") + 1, default=0) for after in one.takeovers] for one in trials]
    alarms = [[np.flatnonzero(after[:60] == "rejected") + 1 for after in one.alone_takeovers] for one in trials]
    onsets = [[up for s in one.alone for up in np.diff(s == "rejected") & (s[1:] == "rejected")] for one in trials]
    figures = {"equal error rate": resampled(lambda rows: equal_error_rate(rows[:, 0], rows[:, 1]), scored)}
    if calibrated:
        figures["Cllr, bits"] = resampled(lambda rows: likelihood_ratio_cost(rows[:, 0] == 1, rows[:, 1]), scored)
    for probe, rows in places.groupby("probe"):
        figures[f"rank-1 of a {probe}"] = pooled([list(one.place == 1) for _, one in rows.groupby("subject")])
    figures |= {
        "impostor's time verified": share(intruders, "verified"),
        "owner's time rejected": share(own, "rejected"),
        f"owner's time verified, after {SETTLE_S} s": share(own, "verified", SETTLE_S),
        f"impostor's time rejected, after {SETTLE_S} s": share(intruders, "rejected", SETTLE_S),
        "takeover: last verified second, median": pooled(lasted, np.median),
        "takeover: last verified second, 90th percentile": pooled(lasted, lambda rows: np.percentile(rows, 90)),
        "lone owner: changes of wearer caught within 60 s": pooled([[len(a) > 0 for a in one] for one in alarms]),
        "lone owner: seconds to catch one, median": pooled(
            [[a[0] for a in one if len(a)] for one in alarms], np.median
        ),
        "lone owner: false alarms an hour": pooled(onsets, lambda rows: 3600 * rows.mean()),
    }
    return pd.DataFrame(
        [(name, *values) for name, values in figures.items()], columns=["figure", "value", "low", "high"]
    )


def _impostors(trials: list[Trials]) -> pd.DataFrame:
    """For each impostor, worst first. Windows are judged at the threshold that passes 95% of the owners' windows."""
    scores = pd.DataFrame([row for one in trials for row in one.scores], columns=["owner", "impostor", "score"])
    genuine = scores.owner == scores.impostor
    scores["windows passed"] = scores.score >= scores.score[genuine].quantile(0.05)
    table = scores[~genuine].groupby("impostor")["windows passed"].agg(["size", "mean"])
    table.columns = ["windows", "windows passed"]
    streams = pd.DataFrame(
        [(name, np.mean(states == "verified")) for one in trials for _, name, states in one.intruders],
        columns=["impostor", "verified"],
    ).groupby("impostor")["verified"]
    table["time verified"], table["time verified, worst owner"] = streams.mean(), streams.max()
    return table.sort_values(["time verified", "windows passed"], ascending=False).reset_index()
