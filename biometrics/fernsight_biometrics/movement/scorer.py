"""Scores eye movements against profiles, on a scale that other people on the same kind of signal have set."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from ..recording import Recording
from ..scorer import LEAST_COLLEAGUES, LEAST_SACCADES, Evidence
from .background import BackgroundModel
from .embedding import vectors
from .handover import HandoverDetector
from .measures import measure
from .normalisation import BackgroundNormalisation, CohortNormalisation, NoNormalisation, ZNormalisation
from .population import Population
from .whitening import PROBE_S, windows

_IN_DOMAIN, _NEAR_DOMAIN = 1.0, 2.0
_LONGEST_WINDOW_S = 60  # beyond it, cosines grow no more


class MovementScorer:
    """people: each profile's recordings, all at about the first one's rate.

    Unless it `identifies`, the first person is the owner, from whom a change of wearer is watched for.
    """

    def __init__(self, people: Sequence[Sequence[Recording]], population: Population | None, identifies: bool) -> None:
        self._rate_hz, self._identifies = people[0][0].rate_hz, identifies
        background = (population or Population.shipped()).nearest(self._rate_hz)
        self._embedding = background.embedding
        self._normalisation = _normalisation_for(people, background)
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
            self._handover.add(totals)
        if len(self._recent) < PROBE_S - 2 or sum(self._saccades) < LEAST_SACCADES:
            return None
        return self._normalisation.ratios(vectors(sum(self._recent, np.zeros_like(totals))), PROBE_S)

    def interrupt(self) -> None:
        self._recent.clear()
        self._saccades.clear()

    def reset(self) -> None:
        self.interrupt()
        space = self._normalisation.space
        self._handover = HandoverDetector(space.whitening, space.templates[0], self._rate_hz)

    def _embedded(self, window: Evidence) -> tuple[np.ndarray, float] | None:
        amount = window.recording.amount(window.span)
        if amount.saccades < LEAST_SACCADES or amount.seconds < 2:
            return None
        return vectors(self._totals(window)), min(amount.seconds, _LONGEST_WINDOW_S)

    def _totals(self, evidence: Evidence) -> np.ndarray:
        tables = measure(evidence.recording).within(evidence.span)
        return self._normalisation.space.centred(self._embedding.totals(tables, np.array(evidence.span))[0])


def _normalisation_for(
    people: Sequence[Sequence[Recording]], background: BackgroundModel
) -> ZNormalisation | NoNormalisation:
    pieces, mismatch = [], 0.0
    for recordings in people:
        tables = [measure(recording) for recording in recordings]
        pieces.append(np.concatenate([background.embedding.pieces(own) for own in tables]))
        mismatch = max(mismatch, background.domain_mismatch(recordings[0], tables, windows(pieces[-1]).mean(axis=0)))
    if mismatch <= _IN_DOMAIN:
        return BackgroundNormalisation(background, pieces, may_verify=True)
    if len(people) > LEAST_COLLEAGUES:
        return CohortNormalisation(background, pieces)
    if mismatch <= _NEAR_DOMAIN:
        return BackgroundNormalisation(background, pieces, may_verify=False)
    return NoNormalisation(background, pieces)
