"""Scores gaze against profiles, on a scale that other people on the same kind of signal have set.

A score's unit is the impostors' standard deviation, and 0 is their mean. The impostors are the population where it
vouches for the signal, or else the colleagues on the device. Without either, nobody is verified.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from .cohort import LEAST_COLLEAGUES, strangers
from .embedding import vectors
from .metric import PROBE_S, probes, unit, windows
from .population import Population
from .profile import Profile
from .recording import Recording
from .reference import Reference
from .stream import Tick
from .trust import Scale

_LEAST_SACCADES = 3
_STRANGEST = 2.1  # times the squared distance of the owner's own enrolment from the template
_LENGTH_GAIN = 0.25  # cosines grow about as this power of a window's length
_NEVER = 1e3


class Matcher:
    """The first profile decides the population. Scores have one column for each profile."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        first = profiles[0]
        reference = (first.population or Population.shipped()).nearest(first.rate_hz)
        self.embedding, variation = reference.embedding, reference.crowd.variation
        pieces = [np.concatenate([r.pieces(self.embedding) for r in profile.analysed]) for profile in profiles]
        oddness = max(map(reference.oddness, (p.analysed for p in profiles), (windows(p).mean(axis=0) for p in pieces)))
        has_cohort = len(profiles) > LEAST_COLLEAGUES
        by_population = oddness <= 1 or (oddness <= 2 and not has_cohort)
        self.can_verify = oddness <= 1 or has_cohort

        # Means of few events shrink towards the origin. On another device, the population's would be a false one.
        self._origin = 0.0 if by_population else np.mean([vectors(person.sum(axis=0)) for person in pieces], axis=0)
        pieces = [self.centred(person) for person in pieces]
        trials = [probes(person) for person in pieces]
        means = np.array([windows(person).mean(axis=0) for person in pieces])
        self.whitening = variation.whitening if by_population else variation.adapted_whitening(pieces)
        self.templates = means @ self.whitening
        # The adapted whitening has seen the enrolments, and would make them look steadier than they are.
        self._plain, self._plain_templates = variation.whitening, means @ variation.whitening
        self._usual = np.array([_usual_distance(person @ self._plain) for person in trials])

        self._crowd = reference.crowd if by_population else None
        self._directions = None
        if by_population:
            self._directions = reference.crowd.directions(self.templates)
            self._chance, self._spread = reference.calibration[0]
        elif has_cohort:
            self._directions = unit(self.templates - self.templates.mean(axis=0))
            self._chance, self._spread = strangers(self.templates, [z @ self.whitening for z in trials])
        self.scale = _scale(reference, by_population) if self._directions is not None else Scale(0, _NEVER, -_NEVER)
        self._recent: deque[np.ndarray] = deque(maxlen=PROBE_S)
        self._saccades: deque[int] = deque(maxlen=PROBE_S)

    def centred(self, totals: np.ndarray) -> np.ndarray:
        totals = totals.copy()
        totals[..., 0, :] -= totals[..., 1, :] * self._origin
        return totals

    def score(self, recording: Recording) -> np.ndarray | None:
        """Of one window of any length."""
        tables = recording.tables
        if len(tables.saccades) < _LEAST_SACCADES or len(tables.seconds) < 2:
            return None
        totals = self.embedding.totals(tables, np.array([-np.inf, np.inf]))[0]
        return self._compare(vectors(self.centred(totals)), min(len(tables.seconds), 60))

    def follow(self, tick: Tick, second: np.ndarray, saccades: int) -> np.ndarray | None:
        """Takes the centred totals of a stream's next usable second, and scores the last PROBE_S of them."""
        self._recent.append(second)
        self._saccades.append(saccades)
        if len(self._recent) < PROBE_S - 2 or sum(self._saccades) < _LEAST_SACCADES:
            return None
        return self._compare(vectors(sum(self._recent, np.zeros_like(second))), PROBE_S)

    def forget(self) -> None:
        self._recent.clear()
        self._saccades.clear()

    def _compare(self, vector: np.ndarray, seconds: float) -> np.ndarray:
        plain = vector @ self._plain
        strangeness = np.sum((plain - self._plain_templates) ** 2, axis=1) / self._usual
        if self._directions is None:
            return -np.log(strangeness + 1e-9)
        if self._crowd:
            direction = self._crowd.directions(plain)
        else:
            direction = unit(vector @ self.whitening - self.templates.mean(axis=0))
        scores = (self._directions @ direction * (PROBE_S / seconds) ** _LENGTH_GAIN - self._chance) / self._spread
        # A cosine ignores length, so a signal that is like nobody's could still point the owner's way.
        return np.minimum(scores, self.scale.neutral - 8 * np.log(strangeness / _STRANGEST + 1e-9))


def _usual_distance(trials: np.ndarray) -> float:
    """The squared distance from their mean that one more trial would have."""
    return float(trials.var(axis=0).sum() * (len(trials) + 1) / max(len(trials) - 1, 1) + 1e-9)


def _scale(reference: Reference, by_population: bool) -> Scale:
    """Thresholds follow how well held-out people of the population stood apart at this rate."""
    (chance, spread), (owner, owner_spread) = reference.calibration
    separation = (owner - chance) / spread
    if by_population:
        lowest_owner = (owner - 2.2 * owner_spread - chance) / spread
        return Scale(separation, accept=max(1.6, 0.45 * separation), reject=np.clip(lowest_owner + 0.15, 0.1, 0.75))
    # A few colleagues set the scale only roughly, so the band of doubt is wider, and widest where the rate shows least.
    accept, reject = np.interp(separation, (2.3, 3.5), (2.95, 2.3)), np.interp(separation, (2.7, 3.5), (-0.65, 0.2))
    return Scale(min(separation, 3.0), accept, reject)
