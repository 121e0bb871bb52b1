"""Three ways from a window's vector to scores, by who stands in for impostors: the population, a cohort, or nobody."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..scorer import Claims
from .background import BackgroundModel
from .cohort import impostor_statistics
from .space import Distance, Space
from .whitening import PROBE_S, probes, unit

_FURTHEST = 2.1  # times the squared distance of the owner's own enrolment from the template
_LENGTH_GAIN = 0.25  # cosines grow about as this power of a window's length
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

    def claims(self, may_verify: bool) -> Claims:
        accept, reject = self.log_likelihood_ratio(np.array([self.accept, self.reject]))
        return Claims(may_verify, True, accept, reject, self.slope)


class NoNormalisation:
    """With nobody to compare with, a score is only minus a log distance, and no likelihood ratio."""

    claims = Claims(may_verify=False, may_reject=False, accept=_NEVER, reject=-_NEVER, spread=1.0)

    def __init__(self, background: BackgroundModel, pieces: Sequence[np.ndarray]) -> None:
        self.space = Space.of_device(pieces, background.people.within)
        self._distance = Distance(self.space, background.people.within)

    def ratios(self, vector: np.ndarray, seconds: float) -> np.ndarray:
        return -self._distance.log(vector)


class ZNormalisation(ABC):
    """The cosine with each template, less the impostors' mean and over their deviation."""

    claims: Claims
    _scale: Scale
    _impostor_mean: np.ndarray | float
    _impostor_deviation: float

    def __init__(self, background: BackgroundModel, space: Space) -> None:
        self.space = space
        self._distance = Distance(space, background.people.within)
        self._template_directions = self._directions(space.templates)

    @abstractmethod
    def _directions(self, white: np.ndarray) -> np.ndarray: ...

    def z_scores(self, vector: np.ndarray, seconds: float) -> np.ndarray:
        cosines = self._template_directions @ self._directions(vector @ self.space.whitening)
        scores = (cosines * (PROBE_S / seconds) ** _LENGTH_GAIN - self._impostor_mean) / self._impostor_deviation
        # A cosine ignores length, so a signal that is like nobody's could still point the owner's way.
        neutral = (self._scale.accept + self._scale.reject) / 2
        return np.minimum(scores, neutral - 8 * (self._distance.log(vector) - np.log(_FURTHEST)))

    def ratios(self, vector: np.ndarray, seconds: float) -> np.ndarray:
        return self._scale.log_likelihood_ratio(self.z_scores(vector, seconds))


class BackgroundNormalisation(ZNormalisation):
    """The impostors are the population's people. Thresholds follow how well held-out ones stood apart."""

    def __init__(self, background: BackgroundModel, pieces: Sequence[np.ndarray], may_verify: bool) -> None:
        self._people = background.people
        super().__init__(background, Space.of_population(pieces, background.people.within))
        (self._impostor_mean, self._impostor_deviation), (owner, owner_deviation) = background.calibration
        lowest_owner = float((owner - 2.2 * owner_deviation - self._impostor_mean) / self._impostor_deviation)
        accept, reject = max(1.6, 0.45 * background.separation), float(np.clip(lowest_owner + 0.15, 0.1, 0.75))
        self._scale = Scale(background.separation, accept, reject)
        self.claims = self._scale.claims(may_verify)

    def _directions(self, white: np.ndarray) -> np.ndarray:
        return self._people.directions(white)


class CohortNormalisation(ZNormalisation):
    """The impostors are the others enrolled on this device.

    A few set the scale only roughly, so the band of doubt is wider, and widest where the rate shows least.
    """

    def __init__(self, background: BackgroundModel, pieces: Sequence[np.ndarray]) -> None:
        super().__init__(background, space := Space.of_device(pieces, background.people.within))
        trials = [probes(person) @ space.whitening for person in space.pieces]
        self._impostor_mean, self._impostor_deviation = impostor_statistics(space.templates, trials)
        accept = np.interp(background.separation, (2.3, 3.5), (2.95, 2.3))
        reject = np.interp(background.separation, (2.7, 3.5), (-0.65, 0.2))
        self._scale = Scale(min(background.separation, 3.0), float(accept), float(reject))
        self.claims = self._scale.claims(may_verify=True)

    def _directions(self, white: np.ndarray) -> np.ndarray:
        return unit(white - self.space.templates.mean(axis=0))
