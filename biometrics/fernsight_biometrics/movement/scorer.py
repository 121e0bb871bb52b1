"""Scores eye movements against profiles, on a scale that other people on the same kind of signal have set."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from ..recording import Recording
from ..scorer import LEAST_COLLEAGUES, LEAST_SACCADES, Evidence
from .embedding import vectors
from .handover import HandoverDetector
from .measures import measure
from .normalisation import BackgroundNormalisation, CohortNormalisation, NoNormalisation, Normalisation, ZNormalisation
from .population import Population
from .whitening import PROBE_S, windows

_IN_DOMAIN, _NEAR_DOMAIN = 1.0, 2.0
_LONGEST_WINDOW_S = 60  # beyond it, cosines grow no more
_Wearings = Sequence[Sequence[Recording]]


class MovementScorer:
    """people: each profile's recordings by wearing, all at about the first one's rate.

    Unless it `identifies`, the first person is the owner, from whom a change of wearer is watched for.
    """

    def __init__(self, people: Sequence[_Wearings], population: Population | None, identifies: bool) -> None:
        self._rate_hz, self._identifies = people[0][0][0].rate_hz, identifies
        candidates = len(people) if identifies else 1
        self._normalisation = _normalisation_for(people, population or Population.shipped(), candidates)
        self.claims = self._normalisation.claims
        self._recent: deque[np.ndarray] = deque(maxlen=PROBE_S)
        self._saccades: deque[int] = deque(maxlen=PROBE_S)
        self.reset()

    @property
    def wearer_changed(self) -> bool:
        return self._handover.changed

    def score(self, window: Evidence) -> np.ndarray | None:
        embedded = self._embedded(window)
        return None if embedded is None else self._normalisation.ratios(*embedded)

    def z_scores(self, window: Evidence) -> np.ndarray | None:
        """As `score`, in standard deviations above the impostors' mean. None without impostors."""
        if isinstance(self._normalisation, ZNormalisation) and (embedded := self._embedded(window)):
            return self._normalisation.z_scores(*embedded)
        return None

    def follow(self, second: Evidence) -> np.ndarray | None:
        """Scores the last PROBE_S usable seconds."""
        amount = second.recording.amount(second.span)
        if not amount.seconds:
            return None
        totals = self._totals(second)
        self._recent.append(totals)
        self._saccades.append(amount.saccades)
        if not self._identifies:
            self._handover.add(totals, amount.saccades)
        if len(self._recent) < PROBE_S - 2 or sum(self._saccades) < LEAST_SACCADES:
            return None
        ratios = self._normalisation.ratios(vectors(sum(self._recent, np.zeros_like(totals))), PROBE_S)
        return self._normalisation.claimable(ratios)

    def interrupt(self) -> None:
        self._recent.clear()
        self._saccades.clear()

    def reset(self) -> None:
        self.interrupt()
        self._handover = HandoverDetector(self._normalisation.space, self._rate_hz)

    def _embedded(self, window: Evidence) -> tuple[np.ndarray, float] | None:
        amount = window.recording.amount(window.span)
        if amount.saccades < LEAST_SACCADES or amount.seconds < 2:
            return None
        return vectors(self._totals(window)), min(amount.seconds, _LONGEST_WINDOW_S)

    def _totals(self, evidence: Evidence) -> np.ndarray:
        tables = measure(evidence.recording).within(evidence.span)
        return self._normalisation.totals(tables, np.array(evidence.span))[0]


def _normalisation_for(people: Sequence[_Wearings], population: Population, candidates: int) -> Normalisation:
    rate_hz, has_cohort = people[0][0][0].rate_hz, len(people) > LEAST_COLLEAGUES
    measured = [[[measure(recording) for recording in wearing] for wearing in own] for own in people]
    if background := population.background(rate_hz):
        pieces, mismatch = [], 0.0
        for own, wearings in zip(people, measured, strict=True):
            tables = [one for wearing in wearings for one in wearing]
            pieces.append(np.concatenate([background.embedding.pieces(one) for one in tables]))
            mismatch = max(mismatch, background.domain_mismatch(own[0][0], tables, windows(pieces[-1]).mean(axis=0)))
        if mismatch <= _IN_DOMAIN or (mismatch <= _NEAR_DOMAIN and background.spans_wearings and not has_cohort):
            return BackgroundNormalisation(background, pieces, candidates, may_verify=mismatch <= _IN_DOMAIN)
    if has_cohort:
        return CohortNormalisation(population.headset(rate_hz), measured, candidates, rate_hz)
    return NoNormalisation(population.headset(rate_hz), measured)
