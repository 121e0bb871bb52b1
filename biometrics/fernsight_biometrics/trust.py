"""Accumulates scores, one a second, into a belief about each candidate."""

from typing import NamedTuple

import numpy as np

_GAIN = 0.065  # the weight of the newest score
_HEADROOM = 2.0  # a score counts for no more than this above acceptance, so no past outweighs a takeover for long
_DEPTH = 3.5  # nor for more than this below rejection, so one odd window locks nobody out
_WARINESS = 1.0  # how much more acceptance takes once the signal seems to have changed hands
_GRUDGE = 0.45  # a rejection is lifted only this far above its threshold
_FADING = 0.95  # what a second without evidence leaves


class Scale(NamedTuple):
    """Levels on the scale of scores: the owners' mean, and the two thresholds. Impostors have mean 0, deviation 1."""

    separation: float
    accept: float
    reject: float

    @property
    def neutral(self) -> float:
        return (self.accept + self.reject) / 2

    def log_likelihood_ratio(self, score: float) -> float:
        """Owner against impostor, as two normal distributions of one width. Without a separation, the score itself.

        Where they overlap much, real scores have longer tails than those, so the ratio is tempered.
        """
        if not self.separation:
            return float(score)
        return float(min(self.separation / 4, 1) * self.separation * (score - self.separation / 2))


class Trust:
    """level (candidates,): a running mean of the scores, which starts halfway between the thresholds."""

    def __init__(self, scale: Scale, candidates: int) -> None:
        self._scale, self._neutral = scale, scale.neutral
        self.level = np.full(candidates, self._neutral)
        self.rejected = np.zeros(candidates, bool)

    def add(self, scores: np.ndarray) -> None:
        bounded = np.clip(scores, self._scale.reject - _DEPTH, self._scale.accept + _HEADROOM)
        self.level += _GAIN * (bounded - self.level)
        self.rejected = self.level < self._scale.reject + _GRUDGE * self.rejected

    def fade(self) -> None:
        """A second without evidence lowers belief, and lifts no rejection."""
        self.level = np.minimum(self.level, self._neutral + _FADING * (self.level - self._neutral))

    def accepts(self, candidate: int, wary: bool) -> bool:
        return bool(self.level[candidate] > self._scale.accept + _WARINESS * wary)

    def value(self, candidate: int) -> float:
        """0.1 at the threshold of rejection and 0.9 at that of acceptance."""
        reach = (self.level[candidate] - self._neutral) / (self._scale.accept - self._neutral)
        return float(1 / (1 + 9.0**-reach))
