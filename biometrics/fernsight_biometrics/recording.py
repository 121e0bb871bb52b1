"""A recording, analysed once."""

from dataclasses import dataclass

import numpy as np

from .descriptors import Tables, describe
from .embedding import Embedding
from .events import FIXATION, SACCADE, detect_events
from .gaze import Gaze

PIECE_S = 4
RATES_HZ = (20.0, 2200.0)
LEAST_SAMPLES_FOR_RATE = 20
_RATE_TOLERANCE = 1.2


def same_rate(one_hz: float, other_hz: float) -> bool:
    return one_hz <= _RATE_TOLERANCE * other_hz and other_hz <= _RATE_TOLERANCE * one_hz


def same_kind(one: str, other: str) -> bool:
    return one == other or not one or not other


@dataclass(frozen=True, eq=False)
class Recording:
    """usable (n,): the samples that are in a fixation or a saccade."""

    gaze: Gaze
    rate_hz: float
    tables: Tables
    usable: np.ndarray

    @classmethod
    def analyse(cls, gaze: Gaze, rate_hz: float) -> "Recording":
        events = detect_events(gaze, rate_hz)
        usable = (events.labels == FIXATION) | (events.labels == SACCADE)
        return cls(gaze, rate_hz, describe(gaze, events, rate_hz), usable)

    @property
    def usable_s(self) -> float:
        """Rescued samples do not count: they tell nothing of the person."""
        return float(np.count_nonzero(self.usable & ~self.gaze.rescued) / self.rate_hz)

    @property
    def has_pupil(self) -> bool:
        return bool(np.isfinite(self.gaze.pupil).any())

    def quality(self) -> dict[str, float]:
        """The shares of usable and of rescued samples, and their rate."""
        samples = max(len(self.gaze), 1)
        return {
            "usable": int(np.count_nonzero(self.usable)) / samples,
            "rescued": int(np.count_nonzero(self.gaze.rescued)) / samples,
            "rate_hz": self.gaze.rate_hz,
        }

    def pieces(self, embedding: Embedding) -> np.ndarray:
        """Totals (n, 2, SIZE) of consecutive pieces that each hold PIECE_S usable seconds."""
        starts = self.tables.seconds[:, 0] - 0.5
        edges = np.concatenate([starts, starts[-1:] + 1])[::PIECE_S]
        return embedding.totals(self.tables, edges if len(edges) else np.zeros(1))
