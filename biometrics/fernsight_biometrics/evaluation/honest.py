"""The honest protocol: the deployed verifier, other recordings than were enrolled, and impostors that it never saw.

The people are split in two. One half is tested, while some of the others are its colleagues. Then the halves swap.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import delayed

from ..errors import InputError
from ..movement.population import Population
from ..profile import Profile, enroll
from ..scorer import LEAST_COLLEAGUES
from . import summary
from .dataset import ENROLMENT_S, Entry, Runner, by_subject
from .trials import OwnerTrials, Person, rank, try_owner, try_team

_IMPOSTORS, _LEAST_PEOPLE, _LARGEST_TEAM = 10, 4, 6


class TooLittleData(InputError):
    pass


class Deployment(NamedTuple):
    """colleagues: the most that an owner has. population: None for the shipped one.

    fits_population: the untested half is the population instead, and there are no colleagues.
    """

    colleagues: int = 4
    population: Population | None = None
    fits_population: bool = False


@dataclass(frozen=True)
class HonestResult:
    """summary: figure, value, low, high. scores: see `summary.score_table`. places: subject, probe, place."""

    setting: str
    people: int
    team: int
    refused: list[str]
    remarks: list[str]
    summary: pd.DataFrame
    scores: pd.DataFrame
    owners: pd.DataFrame
    impostors: pd.DataFrame
    places: pd.DataFrame


def evaluate_honestly(
    entries: Sequence[Entry], window_s: float, method: str, runner: Runner, deployment: Deployment | None = None
) -> HonestResult:
    deployment = deployment or Deployment()
    everyone = [_split(name, own) for name, own in by_subject(entries).items()]
    profiles: dict[str, Profile] = {}
    for person in everyone:
        with suppress(InputError):
            profiles[person.name] = enroll(person.enrolment)
    people = [person for person in everyone if person.name in profiles]
    if len(people) < _LEAST_PEOPLE:
        raise TooLittleData(f"only {len(people)} people have enough gaze to enrol, and {_LEAST_PEOPLE} are needed")

    verifications, rankings, teams = [], [], []
    colleagues = 0 if deployment.fits_population else min(deployment.colleagues, len(people) // 2)
    team = min(_LARGEST_TEAM, max(len(people) // 2, _LEAST_PEOPLE))
    for half, (tested, others) in enumerate([(people[::2], people[1::2]), (people[1::2], people[::2])]):
        population = deployment.population
        if deployment.fits_population:
            population = Population.fit({other.name: other.enrolment + other.probes for other in others})
        gallery = {name: replace(profile, population=population) for name, profile in profiles.items()}
        cohort = [gallery[other.name] for other in others[:colleagues]]
        for i, owner in enumerate(tested):
            rivals = (tested[i + 1 :] + tested[:i])[:_IMPOSTORS]
            verifications.append(delayed(try_owner)(owner, gallery[owner.name], cohort, rivals, window_s, method))
        rankings.append(delayed(rank)(tested, gallery, window_s, method))
        if deployment.fits_population or half == 0:
            unseen = tested if deployment.fits_population else people
            for start in range(0, len(unseen) - team + 1, team):
                members = {person.name: gallery[person.name] for person in unseen[start : start + team]}
                teams.append(delayed(try_team)(members, unseen, method))

    trials: list[OwnerTrials] = runner.run(verifications, "Verifying")
    scores = summary.score_table(trials)
    if not (scores.owner == scores.wearer).any() or (scores.owner == scores.wearer).all():
        raise TooLittleData(f"too few probes have a window of {window_s:g} s that is half tracked; try a shorter one")
    found = [row for rows in runner.run(rankings, "Ranking") for row in rows]
    places = pd.DataFrame(found, columns=["subject", "probe", "place"])
    streams = [stream for own in runner.run(teams, "Identifying") for stream in own]
    figures = summary.summarise(trials, streams, places, calibrated=method != "paper")
    remarks = summary.remarks(figures)
    if colleagues < LEAST_COLLEAGUES and not any(np.isfinite(one.accept) for one in trials):
        remarks.append(f"`verified` needs {LEAST_COLLEAGUES} colleagues, and each owner had {colleagues}.")
    return HonestResult(
        setting=_setting(deployment, colleagues),
        people=len(people),
        team=team,
        refused=[person.name for person in everyone if person.name not in profiles],
        remarks=remarks,
        summary=figures,
        scores=scores,
        owners=summary.by_owner(trials),
        impostors=summary.by_impostor(trials),
        places=places,
    )


def _setting(deployment: Deployment, colleagues: int) -> str:
    if deployment.fits_population:
        return "a population fitted on the others, and no colleagues"
    return f"the {'given' if deployment.population else 'shipped'} population, and {colleagues} others as colleagues"


def _split(name: str, own: list[Entry]) -> Person:
    """The first session enrols; within one session, the longest recording; within one recording, its start."""
    first = [entry for entry in own if entry.session == own[0].session]
    if len(first) == len(own):
        first = [max(own, key=lambda entry: entry.gaze.duration * entry.gaze.tracking_ratio)]
    if len(own) > 1:
        return Person(name, [e.gaze for e in first], [e.gaze for e in own if e not in first])
    gaze = own[0].gaze
    cut = gaze.t[0] + min(ENROLMENT_S, 2 * gaze.duration / 3)
    return Person(name, [gaze.between(-np.inf, cut)], [gaze.between(cut, np.inf)])
