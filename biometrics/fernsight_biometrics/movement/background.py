"""The background model of one rate of signal. It holds aggregates only: no person's template is in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..recording import Recording
from .embedding import Embedding
from .measures import Tables, conditions, measure
from .whitening import WithinClass, principal_factors, probes, smoothed, unit, windows

LEAST_PEOPLE = 8
_FOLDS = 4
_FACTORS = 32
_CONDITIONS_LIMIT, _MEASURES_LIMIT, _PUPIL_LIMIT = 1.9, 0.6, 0.7


@dataclass(frozen=True, eq=False)
class BetweenClass:
    """Where people lie. centre, spread (SIZE,): of their mean vectors. factors (k, SIZE): of their directions."""

    within: WithinClass
    centre: np.ndarray
    spread: np.ndarray
    factors: np.ndarray

    @classmethod
    def fit(cls, people: Sequence[np.ndarray]) -> "BetweenClass":
        """people: each one's windows."""
        within, means = WithinClass.fit(people), np.array([own.mean(axis=0) for own in people])
        apart = means - means.mean(axis=0)
        directions = apart / np.linalg.norm(apart @ within.whitening, axis=1, keepdims=True)
        spread = np.sqrt(means.var(axis=0) + 0.1 * within.scale**2)
        return cls(within, means.mean(axis=0), spread, principal_factors(directions, min(_FACTORS, len(people) - 2)))

    @cached_property
    def _whitened(self) -> tuple[np.ndarray, np.ndarray]:
        return self.centre @ self.within.whitening, self.factors @ self.within.whitening

    def directions(self, white: np.ndarray) -> np.ndarray:
        """Of whitened vectors. Their products are cosines, turned down for a direction in which many people resemble
        each other.
        """
        centre, factors = self._whitened
        directions = unit(white - centre)
        return directions / np.sqrt(np.linalg.norm(directions @ factors.T, axis=-1, keepdims=True) + 1e-3)


@dataclass(frozen=True, eq=False)
class BackgroundModel:
    """calibration (2, 2): mean and deviation of the scores of held-out impostors, then of held-out owners.

    conditions (2, k): mean and deviation over the recordings of `measures.conditions`. pupil_share: of the
    recordings, those with a pupil size. measured: False for a signal that was derived from another device's.
    spans_wearings: False where each person's recordings are known to be of one wearing.
    """

    rate_hz: float
    kind: str
    measured: bool
    pupil_share: float
    conditions: np.ndarray
    embedding: Embedding
    people: BetweenClass
    calibration: np.ndarray
    spans_wearings: bool = True

    @classmethod
    def fit(cls, people: Sequence[Sequence[Recording]]) -> "BackgroundModel":
        recordings = [recording for person in people for recording in person]
        tables = {recording: measure(recording) for recording in recordings}
        embedding = Embedding.fit(list(tables.values()))
        pieces = [[embedding.pieces(tables[recording]) for recording in person] for person in people]
        seen = np.array([conditions([own]) for own in tables.values()])
        return cls(
            rate_hz=float(np.median([recording.rate_hz for recording in recordings])),
            kind=recordings[0].gaze.kind,
            measured=True,
            pupil_share=float(np.mean([recording.has_pupil for recording in recordings])),
            conditions=np.array([seen.mean(axis=0), seen.std(axis=0) + 0.02]),
            embedding=embedding,
            people=BetweenClass.fit([windows(np.concatenate(person)) for person in pieces]),
            calibration=_cross_validate(pieces),
        )

    @property
    def separation(self) -> float:
        """How far held-out owners scored above impostors, in the impostors' standard deviations."""
        (impostor, deviation), (owner, _) = self.calibration
        return float((owner - impostor) / deviation)

    def domain_mismatch(self, first: Recording, tables: Sequence[Tables], mean: np.ndarray) -> float:
        """Of one person's enrolment. Up to 1 for a signal of the kind on which the calibration turned impostors away.

        On any other, all wearers share the device's and the activity's departure from the centre, and so look alike.
        """
        if first.gaze.kind != self.kind:
            return np.inf
        of_conditions = np.sqrt(np.mean(((conditions(tables) - self.conditions[0]) / self.conditions[1]) ** 2))
        of_measures = np.maximum(((mean - self.people.centre) / self.people.spread) ** 2 - 6, 0).mean()
        of_pupil = abs(first.has_pupil - self.pupil_share) / _PUPIL_LIMIT
        return float(max(np.hypot(of_conditions / _CONDITIONS_LIMIT, of_measures / _MEASURES_LIMIT), of_pupil))


def _cross_validate(people: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    """Enrols held-out people on the earlier half of their recordings, and probes them with the later half."""
    scores: tuple[list[float], list[float]] = [], []
    for fold in range(_FOLDS):
        trained = BetweenClass.fit([windows(np.concatenate(p)) for i, p in enumerate(people) if i % _FOLDS != fold])
        held_out = [np.array_split(person[0], 2) if len(person) == 1 else person for person in people[fold::_FOLDS]]
        enrolled = [windows(np.concatenate(person[: (len(person) + 1) // 2])).mean(axis=0) for person in held_out]
        templates = trained.directions(np.array(enrolled) @ trained.within.whitening)
        for wearer, person in enumerate(held_out):
            later = np.concatenate(person[(len(person) + 1) // 2 :])
            directions = trained.directions(probes(later) @ trained.within.whitening)
            for owner, column in enumerate(smoothed(directions @ templates.T).T):
                scores[owner == wearer].extend(column)
    return np.array([[np.mean(kind), np.std(kind) + 1e-6] for kind in scores])
