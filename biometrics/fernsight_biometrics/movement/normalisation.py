"""Three ways from a window's vector to scores, by who stands in for impostors: the population, a cohort, or nobody."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..scorer import Claims
from . import cohort
from .background import BackgroundModel
from .embedding import Embedding
from .headsets import HeadsetModel
from .measures import Tables
from .space import Distance, Space
from .whitening import PROBE_S, WithinClass

Wearings = Sequence[Sequence[Tables]]
"""One person's recordings, by wearing."""

FURTHEST = 2.1
"""Times the squared distance of the owner's own enrolment from the template. What is further is never verified."""
LENGTH_GAIN = 0.25
"""Cosines grow about as this power of a window's length."""
_COHORT_SEPARATION, _LEAST_DOUBT = 3.0, 1.5  # in the impostors' standard deviations
_CANDIDATES_IN_THE_BAR = 3  # its margin for odd colleagues covers a small team as well
_NEVER = 1e3


class Scale(NamedTuple):
    """Levels of the z-score, on which impostors have mean 0 and deviation 1: the owners' mean, and thresholds."""

    separation: float
    accept: float
    reject: float

    @property
    def slope(self) -> float:
        """Tempered where owners and impostors overlap much, as real scores have longer tails than normal ones."""
        return min(self.separation / 4, 1) * self.separation

    def log_likelihood_ratio(self, score: np.ndarray) -> np.ndarray:
        """Owner against impostor, as two normal distributions of one width."""
        return self.slope * (score - self.separation / 2)

    def claims(self, may_verify: bool, may_reject: bool, candidates: float) -> Claims:
        """An outsider has a chance with each candidate, so the odds that verify grow with their number."""
        accept, reject = self.log_likelihood_ratio(np.array([self.accept, self.reject])).tolist()
        return Claims(may_verify, may_reject, accept + float(np.log(candidates)), reject, self.slope)


class Normalisation(ABC):
    """The first `candidates` people may be named. The others only stand in for impostors."""

    claims: Claims

    def __init__(self, embedding: Embedding, space: Space, within: WithinClass) -> None:
        self._embedding, self.space, self.distance = embedding, space, Distance(space, within)

    def totals(self, tables: Tables, edges: np.ndarray) -> np.ndarray:
        return self.space.centred(self._embedding.totals(tables, edges))

    @abstractmethod
    def ratios(self, vector: np.ndarray, seconds: float) -> np.ndarray: ...

    def claimable(self, ratios: np.ndarray) -> np.ndarray:
        """Those of a stream, as the thresholds of `claims` apply to them."""
        return ratios


class NoNormalisation(Normalisation):
    """With nobody to compare with, a score is only minus a log distance, and no likelihood ratio."""

    claims = Claims(may_verify=False, may_reject=False, accept=_NEVER, reject=-_NEVER, spread=1.0)

    def __init__(self, model: HeadsetModel, people: Sequence[Wearings]) -> None:
        super().__init__(*_on_device(model, people)[:2], model.within)

    def ratios(self, vector: np.ndarray, seconds: float) -> np.ndarray:
        return -self.distance.log(vector)


class ZNormalisation(Normalisation):
    """The cosine with each template, less the impostors' mean and over their deviation."""

    _scale: Scale
    _template_directions: np.ndarray
    _impostor_mean: np.ndarray | float
    _impostor_deviation: float
    _farthest_z: np.ndarray | float  # what distance alone brings a score down to: an owner at another task is far too

    @abstractmethod
    def _directions(self, white: np.ndarray) -> np.ndarray: ...

    def cosines(self, vectors: np.ndarray) -> np.ndarray:
        return self._directions(vectors @ self.space.whitening) @ self._template_directions.T

    def z_scores(self, vector: np.ndarray, seconds: float) -> np.ndarray:
        cosines = self.cosines(vector) * (PROBE_S / seconds) ** LENGTH_GAIN
        # A cosine ignores length, so a signal that is like nobody's could still point the owner's way.
        far = np.maximum(self._farthest_z, (self._scale.accept + self._scale.reject) / 2)
        highest = np.maximum(far - 8 * (self.distance.log(vector) - np.log(FURTHEST)), self._farthest_z)
        return np.minimum((cosines - self._impostor_mean) / self._impostor_deviation, highest)

    def ratios(self, vector: np.ndarray, seconds: float) -> np.ndarray:
        return self._scale.log_likelihood_ratio(self.z_scores(vector, seconds))


class BackgroundNormalisation(ZNormalisation):
    """The impostors are the population's people. Thresholds follow how well held-out ones stood apart."""

    def __init__(self, model: BackgroundModel, pieces: Sequence[np.ndarray], candidates: int, may_verify: bool) -> None:
        self._people, within = model.people, model.people.within
        super().__init__(model.embedding, Space.of_population(pieces, within), within)
        self._template_directions = self._directions(self.space.templates)
        (self._impostor_mean, self._impostor_deviation), (owner, owner_deviation) = model.calibration
        lowest_owner = float((owner - 2.2 * owner_deviation - self._impostor_mean) / self._impostor_deviation)
        reject = float(np.clip(lowest_owner + 0.15, 0.1, 0.75))
        accept, self._farthest_z = max(1.6, 0.45 * model.separation), -np.inf
        if not model.spans_wearings:  # Its owners say nothing of another day, so the cohort's rule stands in.
            reject, self._farthest_z = cohort.lowest_cosine(model.rate_hz) / cohort.STRANGER_SPREAD, accept - 1
        self._scale = Scale(model.separation, accept, reject)
        self.claims = self._scale.claims(may_verify, True, candidates)

    def _directions(self, white: np.ndarray) -> np.ndarray:
        return self._people.directions(white)


class CohortNormalisation(ZNormalisation):
    """The impostors are the others enrolled on this device. across: each candidate's `cohort.cosines_across`."""

    def __init__(self, model: HeadsetModel, people: Sequence[Wearings], candidates: int, rate_hz: float) -> None:
        embedding, space, wearings = _on_device(model, people)
        super().__init__(embedding, space, model.within)
        self._template_directions = self._directions(space.templates)
        self.standing = standing = cohort.Standing.among(space, model.spread)
        self.across = [cohort.cosines_across(space, own) for own in wearings[:candidates]]
        self._impostor_mean, self._impostor_deviation = standing.strangers_cosine, cohort.STRANGER_SPREAD
        usual = map(cohort.usual_cosine, standing.steadiness, self.across)
        cosines = np.array([standing.bar()[:candidates], [cohort.lowest_cosine(rate_hz, one) for one in usual]])
        accept, reject = (cosines - self._impostor_mean[:candidates]) / cohort.STRANGER_SPREAD
        reject = np.minimum(reject, accept - _LEAST_DOUBT)
        self._scale = Scale(_COHORT_SEPARATION, float(np.median(accept)), float(np.median(reject)))
        self._thresholds = self._scale.log_likelihood_ratio(np.array([accept, reject]))
        self._usual_thresholds = np.median(self._thresholds, axis=1)
        self._farthest_z = (standing.bar() - self._impostor_mean) / cohort.STRANGER_SPREAD - 1
        # Where the enrolment itself was the odd one, the owner would be rejected as wrongly as strangers verified.
        counts = standing.is_mistakable()
        may_verify, may_reject = bool(counts[:candidates].any()), bool(counts[:candidates].all())
        self.claims = self._scale.claims(may_verify, may_reject, max(candidates / _CANDIDATES_IN_THE_BAR, 1))
        self._highest = np.where(counts, np.inf, self.claims.accept - self.claims.spread)

    def claimable(self, ratios: np.ndarray) -> np.ndarray:
        """Claims have one pair of thresholds, so each candidate's own pair is mapped onto that."""
        (accept, reject), (high, low) = self._thresholds, self._usual_thresholds
        mapped = low + (ratios[: len(accept)] - reject) * (high - low) / (accept - reject)
        return np.minimum(np.concatenate([mapped, ratios[len(accept) :]]), self._highest)

    def _directions(self, white: np.ndarray) -> np.ndarray:
        return self.space.directions(white)


def _on_device(model: HeadsetModel, people: Sequence[Wearings]) -> tuple[Embedding, Space, list[list[np.ndarray]]]:
    """The model, adapted to these people; and each one's pieces, by wearing."""
    embedding = model.embedding.adapted([tables for own in people for wearing in own for tables in wearing])
    wearings = [[np.concatenate([embedding.pieces(tables) for tables in one]) for one in own] for own in people]
    return embedding, Space.of_device([np.concatenate(own) for own in wearings], model.within), wearings
