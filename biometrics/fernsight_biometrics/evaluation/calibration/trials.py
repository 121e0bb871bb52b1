"""What the matcher and the hand-over detector measure in a situation, before any threshold."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...gaze import Gaze
from ...movement.cohort import Standing
from ...movement.embedding import vectors
from ...movement.handover import HandoverDetector
from ...movement.headsets import HeadsetModel
from ...movement.measures import Tables, measure
from ...movement.normalisation import CohortNormalisation, NoNormalisation, Normalisation
from ...movement.normalisation import Wearings as Measured
from ...movement.whitening import PROBE_S
from ...profile import enroll
from ...recording import Recording
from ...scorer import LEAST_COLLEAGUES
from ..trials import STREAM_S
from .situations import ORDINARY, Situation, Wearings, cohorts

LONG_S = 4 * PROBE_S
_COLLEAGUES, _STRANGERS, _OWNERS_OF_AN_ODD_COHORT = 4, 5, 4


class Stream(NamedTuple):
    """One wearer against one owner. For each of STREAM_S usable seconds, NaN without a window: cosine, and distance
    in units of the enrolment's. long_cosine: the mean over windows of LONG_S.
    """

    situation: str
    cohort: str
    owner: int
    is_owner: bool
    standing: Standing
    across: list[float]
    cosine: np.ndarray
    distance: np.ndarray
    long_cosine: float


class LoneStream(NamedTuple):
    """The hand-over detector's departure at each usable second of an owner's own stream."""

    situation: str
    departure: np.ndarray


def run_trials(
    situation: Situation, others: Sequence[Situation], model: HeadsetModel
) -> tuple[list[Stream], list[LoneStream]]:
    """Half the people are owners and each other's strangers, while the others are colleagues. Then they swap."""
    rate_hz, streams, lone = situation.rate_hz, [], []
    probes = [[tables for gaze in own for tables in _starts(gaze, rate_hz)][:4] for own in situation.probes]
    for kind, enrolments in cohorts(situation, others):
        enrolled = [_measured(wearings, rate_hz) for wearings in enrolments]
        if kind == ORDINARY:
            owners = enrolled
        for half in 0, 1:
            colleagues = [own for own in enrolled[1 - half :: 2] if own][:_COLLEAGUES]
            tested = [person for person in range(half, len(owners), 2) if owners[person] and probes[person]]
            for place, owner in enumerate(tested if kind == ORDINARY else tested[:_OWNERS_OF_AN_ODD_COHORT]):
                tried = [(False, probes[other][0]) for other in (tested[place + 1 :] + tested[:place])[:_STRANGERS]]
                if kind == ORDINARY:
                    tried += [(True, tables) for tables in probes[owner]]
                    alone = NoNormalisation(model, [owners[owner]])
                    lone += [LoneStream(situation.name, _departures(alone, one, rate_hz)) for one in probes[owner]]
                if len(colleagues) >= LEAST_COLLEAGUES:
                    matcher = CohortNormalisation(model, [owners[owner], *colleagues], 1, rate_hz)
                    standing, across = Standing(*(values[:1] for values in matcher.standing)), matcher.across[0]
                    streams += [
                        Stream(situation.name, kind, owner, is_owner, standing, across, *_matched(matcher, tables))
                        for is_owner, tables in tried
                    ]
    return streams, lone


def _measured(wearings: Wearings, rate_hz: float) -> Measured:
    """Empty for an enrolment that would be refused."""
    with suppress(InputError):
        enroll([gaze for wearing in wearings for gaze in wearing])
        return [[measure(Recording.analyse(gaze, rate_hz)) for gaze in wearing] for wearing in wearings]
    return []


def _starts(gaze: Gaze, rate_hz: float) -> Iterator[Tables]:
    """Its first STREAM_S, if they are enough for a long window."""
    tables = measure(Recording.analyse(gaze.between(gaze.t[0], gaze.t[0] + STREAM_S), rate_hz))
    if len(tables.seconds) > LONG_S + PROBE_S:
        yield tables


def _edges(tables: Tables) -> np.ndarray:
    starts = tables.seconds[:STREAM_S, 0] - 0.5
    return np.append(starts, starts[-1] + 1)


def _seconds(matcher: Normalisation, tables: Tables) -> np.ndarray:
    return matcher.totals(tables, _edges(tables)).astype(np.float32)


def _matched(matcher: CohortNormalisation, tables: Tables) -> tuple[np.ndarray, np.ndarray, float]:
    sums = np.cumsum(_seconds(matcher, tables), axis=0)
    recent, long = vectors(sums[PROBE_S:] - sums[:-PROBE_S]), vectors(sums[LONG_S::4] - sums[:-LONG_S:4])
    cosine, distance = np.full((2, STREAM_S), np.nan, np.float32)
    cosine[PROBE_S : len(sums)] = matcher.cosines(recent)[:, 0]
    distance[PROBE_S : len(sums)] = np.exp(matcher.distance.log(recent)[:, 0])
    return cosine, distance, float(matcher.cosines(long)[:, 0].mean())


def _departures(matcher: Normalisation, tables: Tables, rate_hz: float) -> np.ndarray:
    detector, departures = HandoverDetector(matcher.space, rate_hz), []
    counts = np.histogram(tables.saccades[:, 0], _edges(tables))[0]
    for second, saccades in zip(_seconds(matcher, tables), counts, strict=True):
        detector.add(second, saccades)
        departures.append(detector.departure)
    return np.array(departures)
