"""What a few colleagues on the same device show: how high a stranger could score, and how low the owner.

A template's direction is what sets its person apart from the others. If the others were recorded with more noise, on
another device or at another activity, that is part of the direction, and every stranger at the owner's desk shares it.
So the cosine that verifies rises with each sign that the person stands out by more than being someone else.

`python -m fernsight.study.thresholds` derives the public constants.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .space import Space, means_of
from .whitening import probes, windows

STRANGER_SPREAD = 0.062
"""The standard deviation of strangers' mean cosines with one template."""
BAR = (0.14, 0.13, 0.4, 0.47, 0.44)
"""The cosine that verifies: a constant, then the weights of `Standing.steadiness` and of each `Standing.oddness`."""
USUAL_ODDNESS = (1.09, 1.18, 1.06)
"""Seven in ten people with ordinary colleagues stay under each."""
SLOW_AND_FAST_HZ, LOWEST = (60, 90), (-0.15, -0.04)
"""The cosine that any owner may stay at, on another day or at another activity. A slow signal shows less of the eye."""
KEPT, MARGINS = 0.75, (0.355, 0.325)
"""The share of an enrolment's steadiness that is usually left in another wearing, and how far under that it can be."""

_LEAST_OF_OWN = 0.4  # the halves of a short enrolment are too short for its steadiness to show
_MOST_SHARED = 0.5  # of the enrolment's own cosine; beyond it, the colleagues have shown nothing
# A few colleagues can agree on a measure by chance. So its variance is raised by the larger of these shares of the
# population's, and of theirs in all measures.
_PRIOR_VARIANCE, _PRIOR_SHARE = 0.3, 0.18
_LEAST_WEARING_PIECES = 4


class Standing(NamedTuple):
    """Of each of n people among the others.

    own (n,): the mean cosine of the enrolment with its template. steadiness (n,): of each half with the other's.
    oddness (n, 3), each a ratio: how far they lie outside the others' range, measure by measure; how much more or less
    than the others they vary from window to window; and how much liker to them some of the others are than the rest.
    """

    own: np.ndarray
    steadiness: np.ndarray
    oddness: np.ndarray

    @classmethod
    def among(cls, space: Space, spread: np.ndarray) -> "Standing":
        """spread (SIZE,): of the means of one device's people."""
        trials = [probes(pieces) @ space.whitening for pieces in space.pieces]
        directions = space.directions(space.templates)
        cosines = np.array([space.directions(white).mean(axis=0) for white in trials]) @ directions.T
        halves = (np.array_split(pieces, 2) for pieces in space.pieces)
        steadiness = [(_cosine(space, early, late) + _cosine(space, late, early)) / 2 for early, late in halves]
        varying = np.log([white.var(axis=0).sum() + 1e-9 for white in trials])
        unlike = [np.exp(abs(one - np.median(np.delete(varying, i)))) for i, one in enumerate(varying)]
        oddness = np.column_stack([_outside_range(means_of(space.pieces) / spread), unlike, np.exp(_division(cosines))])
        return cls(cosines.diagonal(), np.maximum(steadiness, 0), oddness)

    def terms(self, usual: Sequence[float] = USUAL_ODDNESS) -> np.ndarray:
        """(n, 5): what BAR weighs."""
        return np.column_stack([np.ones(len(self.own)), self.steadiness, np.log(np.maximum(self.oddness / usual, 1))])

    def bar(self, weights: Sequence[float] = BAR, usual: Sequence[float] = USUAL_ODDNESS) -> np.ndarray:
        """The cosine that verifies each person."""
        ordinary = np.maximum(weights[0] + weights[1] * self.steadiness, _LEAST_OF_OWN * self.own)
        return ordinary + self._shared(weights, usual)

    def is_mistakable(self, weights: Sequence[float] = BAR, usual: Sequence[float] = USUAL_ODDNESS) -> np.ndarray:
        """Whether the others could have been mistaken for each person."""
        return self._shared(weights, usual) < _MOST_SHARED * self.own

    @property
    def strangers_cosine(self) -> np.ndarray:
        """What is to be expected of a stranger. Slight oddness is mostly chance: it raises the bar, but not this."""
        shared = self._shared(BAR, USUAL_ODDNESS)
        return self.bar() - BAR[0] - shared + np.maximum(shared - _MOST_SHARED * self.own, 0) / 2

    def _shared(self, weights: Sequence[float], usual: Sequence[float]) -> np.ndarray:
        """How much of each person's direction strangers may share."""
        return self.terms(usual)[:, 2:] @ weights[2:]


def cosines_across(space: Space, wearings: Sequence[np.ndarray]) -> list[float]:
    """Of each of a person's wearings with the template of their others. Empty if there is only one."""
    wearings = [space.centred(pieces) for pieces in wearings if len(pieces) >= _LEAST_WEARING_PIECES]
    others = ([*wearings[:i], *wearings[i + 1 :]] for i in range(len(wearings)))
    return [_cosine(space, np.concatenate(rest), held) for rest, held in zip(others, wearings, strict=True) if rest]


def usual_cosine(steadiness: float, across: Sequence[float], kept: float = KEPT) -> float:
    """Of a person in a wearing that is yet to come. Each enrolled wearing beyond the first is one observation of it."""
    earned = 1 - 1 / len(across) if across else 0
    return float((1 - earned) * kept * steadiness + earned * np.mean(across or 0))


def lowest_cosine(rate_hz: float, usual: float = 0.0) -> float:
    """Under it, a wearer is someone else."""
    lowest, margin = (np.interp(rate_hz, SLOW_AND_FAST_HZ, pair) for pair in (LOWEST, MARGINS))
    return float(max(lowest, usual - margin))


def _cosine(space: Space, enrolled: np.ndarray, tried: np.ndarray) -> float:
    template = space.directions(windows(enrolled).mean(axis=0) @ space.whitening)
    return float(np.mean(space.directions(probes(tried) @ space.whitening) @ template))


def _division(cosines: np.ndarray) -> np.ndarray:
    """cosines: of each person (row) with each template. How far the likest half of the others is above them all."""
    count = len(cosines)
    others = np.sort(cosines.T[~np.eye(count, dtype=bool)].reshape(count, count - 1), axis=1)
    return others[:, (count - 1) // 2 :].mean(axis=1) - others.mean(axis=1)


def _outside_range(means: np.ndarray) -> np.ndarray:
    """Each row's mean squared t-statistic against the other rows, over the measures that the signal has."""
    count, apart = len(means), (means - means.mean(axis=0))[:, np.ptp(means, axis=0) > 0]
    squares = apart**2 * count / (count - 1)
    others_variance = (np.sum(apart**2, axis=0) - squares) / (count - 2)
    known = max(apart.shape[1], 1)
    prior = np.maximum(_PRIOR_VARIANCE, _PRIOR_SHARE * others_variance.sum(axis=1, keepdims=True) / known)
    return np.sum(squares / (others_variance + prior), axis=1) / known
