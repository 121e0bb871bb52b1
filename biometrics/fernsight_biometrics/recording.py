"""A recording, analysed once."""

from dataclasses import dataclass

import numpy as np

from .descriptors import Tables, describe
from .embedding import Embedding
from .events import FIXATION, SACCADE, detect_events
from .gaze import Gaze

RATES_HZ = (20.0, 2200.0)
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

    def totals(self, embedding: Embedding, usable_seconds: int) -> np.ndarray:
        """(pieces, 2, SIZE), for consecutive pieces that each hold so many usable seconds."""
        return embedding.totals(self.tables, self.tables.seconds[::usable_seconds, 0] - 0.5)
