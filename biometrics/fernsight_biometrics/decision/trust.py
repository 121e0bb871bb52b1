"""Accumulates log-likelihood ratios, one a second, into a belief about each candidate."""

import numpy as np

from ..scorer import Claims

_GAIN = 0.065  # the weight of the newest ratio
_FADING = 0.95  # what a second without evidence leaves
# In the impostors' standard deviations:
_HEADROOM = 2.0  # a ratio counts for no more than this above acceptance, so no past outweighs a takeover for long
_DEPTH = 3.5  # nor for more than this below rejection, so one odd window locks nobody out
_WARINESS = 1.0  # how much more acceptance takes once the signal seems to have changed hands
_HYSTERESIS = 0.45  # a rejection is lifted only this far above its threshold


class Trust:
    """level (candidates,): a running mean of the ratios, which starts halfway between the thresholds."""

    def __init__(self, claims: Claims, candidates: int) -> None:
        self._accept, self._reject, self._spread = claims.accept, claims.reject, claims.spread
        self._claims = claims
        self._neutral = (claims.accept + claims.reject) / 2
        self.level = np.full(candidates, self._neutral)
        self.rejected = np.zeros(candidates, bool)

    def add(self, ratios: np.ndarray) -> None:
        bounded = np.clip(ratios, self._reject - _DEPTH * self._spread, self._accept + _HEADROOM * self._spread)
        self.level += _GAIN * (bounded - self.level)
        self.rejected = self.level < self._reject + _HYSTERESIS * self._spread * self.rejected

    def fade(self) -> None:
        """A second without evidence lowers belief, and lifts no rejection."""
        self.level = np.minimum(self.level, self._neutral + _FADING * (self.level - self._neutral))

    def accepts(self, candidate: int, wary: bool) -> bool:
        return bool(self.level[candidate] > self._accept + _WARINESS * self._spread * wary)

    def value(self, candidate: int) -> float:
        return trust_at(self.level[candidate], self._claims)


def trust_at(level: float, claims: Claims) -> float:
    """0.1 at the threshold of rejection and 0.9 at that of acceptance."""
    reach = (2 * level - claims.accept - claims.reject) / (claims.accept - claims.reject)
    return float(1 / (1 + 9.0 ** -max(reach, -100)))
