"""What holds across head-worn trackers at one rate: how a person varies, and what a wearing does to the measures.

It serves on any device, and so says nothing of where a device's people lie. That takes colleagues.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..gaze import Gaze
from ..recording import Recording
from .alterations import other_wearings
from .embedding import Embedding
from .measures import Tables, measure
from .space import less_origin, origin_of
from .whitening import WithinClass, windows

_LEAST_RECORDING_S, _ALTERED_S, _MOST_ALTERED = 16, 300, 26
_MOST_COUNTED_PEOPLE = 20  # a large set must not outweigh the other devices


class Study(NamedTuple):
    """The people of one device, measured. people: each one's recordings.

    altered: for some of them, a recording and then the same as other wearings would have given it.
    """

    rate_hz: float
    people: list[list[Tables]]
    altered: list[list[Tables]]

    @classmethod
    def of(cls, people: Iterable[Sequence[Gaze]], rng: np.random.Generator) -> "Study":
        people = list(people)
        rate_hz = float(np.median([gaze.rate_hz for own in people for gaze in own]))

        def measured(recordings: Iterable[Gaze]) -> list[Tables]:
            every = (measure(Recording.analyse(gaze, rate_hz)) for gaze in recordings)
            return [tables for tables in every if len(tables.seconds) >= _LEAST_RECORDING_S]

        starts = (own[0].between(own[0].t[0], own[0].t[0] + _ALTERED_S) for own in people[:_MOST_ALTERED])
        versions = [[gaze, *other_wearings(gaze, rng)] for gaze in starts]
        altered = [tables for one in versions if len(tables := measured(one)) == len(one)]
        return cls(rate_hz, [tables for own in people if (tables := measured(own))], altered)


@dataclass(frozen=True, eq=False)
class HeadsetModel:
    """within: a person's variation, that between wearings included. spread (SIZE,): of one device's people."""

    rate_hz: float
    embedding: Embedding
    within: WithinClass
    spread: np.ndarray

    @classmethod
    def fit(cls, studies: Sequence[Study], rate_hz: float) -> "HeadsetModel":
        """Each study is centred on itself. One that is slower than `rate_hz` counts for less."""
        sampled = (study.people[:_MOST_COUNTED_PEOPLE] for study in studies)
        embedding = Embedding.fit([tables for people in sampled for own in people for tables in own])
        weights = np.array(
            [min(s.rate_hz / rate_hz, 1) ** 2 * np.sqrt(min(len(s.people), _MOST_COUNTED_PEOPLE)) for s in studies]
        )
        within, between, wearing = (
            _pooled(rows, weights) for rows in zip(*(_deviations(study, embedding) for study in studies), strict=True)
        )
        variance = np.mean(between**2, axis=0)
        varying = WithinClass.of(np.sqrt(2) * _pooled([within, wearing], np.ones(2)), variance)
        spread = np.sqrt(variance + 0.1 * np.mean(within**2, axis=0) + 2e-4)
        return cls(float(rate_hz), embedding, varying, spread)


def _deviations(study: Study, embedding: Embedding) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of windows from their person's mean, of people from the study's, and of altered recordings from their own."""
    embedding = embedding.adapted([tables for own in study.people for tables in own])
    pieces = [np.concatenate([embedding.pieces(tables) for tables in own]) for own in study.people]
    origin = origin_of(pieces)
    people = [windows(less_origin(own, origin)) for own in pieces]
    means = np.array([own.mean(axis=0) for own in people])
    altered = np.array(
        [[windows(less_origin(embedding.pieces(one), origin)).mean(axis=0) for one in own] for own in study.altered]
    )
    within = np.concatenate([own - mean for own, mean in zip(people, means, strict=True)])
    return within, means - means.mean(axis=0), np.concatenate(altered[:, 1:] - altered[:, :1])


def _pooled(groups: Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """All the rows, scaled so that their mean outer product is the weighted mean of each group's."""
    shares = weights / weights.sum() * sum(map(len, groups))
    return np.concatenate(
        [rows * float(np.sqrt(share / len(rows))) for rows, share in zip(groups, shares, strict=True)]
    )
