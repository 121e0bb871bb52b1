"""Where the people of one device lie, once whitened."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .embedding import vectors
from .whitening import WithinClass, probes, unit, windows


@dataclass(frozen=True, eq=False)
class Space:
    """origin: what is taken off each event's measures. pieces: each person's, with that done. templates: whitened.

    Means of few events shrink towards the origin. On another device, the population's would be a false one.
    """

    origin: np.ndarray | float
    pieces: Sequence[np.ndarray]
    whitening: np.ndarray
    templates: np.ndarray

    @classmethod
    def of_population(cls, pieces: Sequence[np.ndarray], within: WithinClass) -> "Space":
        return cls(0.0, pieces, within.whitening, means_of(pieces) @ within.whitening)

    @classmethod
    def of_device(cls, pieces: Sequence[np.ndarray], within: WithinClass) -> "Space":
        """Centred on those enrolled, and adapted to how they vary."""
        origin = origin_of(pieces)
        pieces = [less_origin(person, origin) for person in pieces]
        whitening = within.adapted_whitening(pieces)
        return cls(origin, pieces, whitening, means_of(pieces) @ whitening)

    @cached_property
    def centre(self) -> np.ndarray:
        return self.templates.mean(axis=0)

    def directions(self, white: np.ndarray) -> np.ndarray:
        """Of whitened vectors, from the middle of those enrolled."""
        return unit(white - self.centre)

    def centred(self, totals: np.ndarray) -> np.ndarray:
        return less_origin(totals, self.origin)


class Distance:
    """The squared distance from each template, in units of that of the person's own enrolment.

    It takes the population's whitening: one that has seen the enrolments would make them look steadier than they are.
    """

    def __init__(self, space: Space, within: WithinClass) -> None:
        self._whitening = within.whitening
        self._templates = means_of(space.pieces) @ self._whitening
        self._usual = np.array([_usual_distance(probes(person) @ self._whitening) for person in space.pieces])

    def log(self, vector: np.ndarray) -> np.ndarray:
        """From (..., SIZE) to (..., people)."""
        apart = (vector @ self._whitening)[..., None, :] - self._templates
        return np.log(np.sum(apart**2, axis=-1) / self._usual + 1e-9)


def means_of(pieces: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([windows(person).mean(axis=0) for person in pieces])


def origin_of(pieces: Sequence[np.ndarray]) -> np.ndarray:
    return np.mean([vectors(person.sum(axis=0)) for person in pieces], axis=0)


def less_origin(totals: np.ndarray, origin: np.ndarray | float) -> np.ndarray:
    totals = totals.copy()
    totals[..., 0, :] -= totals[..., 1, :] * origin
    return totals


def _usual_distance(trials: np.ndarray) -> float:
    """The squared distance from their mean that one more trial would have."""
    return float(trials.var(axis=0).sum() * (len(trials) + 1) / max(len(trials) - 1, 1) + 1e-9)
