"""Accumulates log-likelihood ratios, one a second, into a belief about each candidate."""

from typing import NamedTuple

import numpy as np

from ..scorer import Claims

_FADING = 0.95  # what a second without evidence leaves
# In the impostors' standard deviations:
_DEPTH = 3.5  # a ratio counts for no more than this beyond a threshold, so one odd window decides nothing
_WARINESS = 0.7  # the share of the headroom that acceptance takes once the signal seems to have changed hands
_DOUBT = 1.5  # how far under acceptance the strangers begin
_HYSTERESIS = 0.45  # a rejection is lifted only this far above its threshold


class Pace(NamedTuple):
    """gain: the weight of the newest ratio. headroom: how far, in the impostors' standard deviations, belief can rise
    above acceptance, so that no past outweighs a takeover for long. prior_s: how many ratios the starting level counts
    for; the first ones weigh more than `gain`.
    """

    gain: float
    headroom: float
    prior_s: float


PACE = Pace(0.065, 1.0, 3)
"""`python -m fernsight.study.thresholds` derives it."""


class Trust:
    """level (candidates,): a running mean of the ratios, which starts halfway between the thresholds."""

    def __init__(self, claims: Claims, candidates: int, pace: Pace = PACE) -> None:
        self._accept, self._reject, self._spread = claims.accept, claims.reject, claims.spread
        self._claims, self._pace = claims, pace
        self._neutral = (claims.accept + claims.reject) / 2
        self.level = np.full(candidates, self._neutral)
        self.rejected = np.zeros(candidates, bool)
        self._count = 0

    def add(self, ratios: np.ndarray) -> None:
        bounded = np.clip(ratios, self._reject - _DEPTH * self._spread, self._accept + _DEPTH * self._spread)
        highest = self._accept + self._pace.headroom * self._spread
        self._count += 1
        gain = max(self._pace.gain, 1 / (self._pace.prior_s + self._count))
        self.level = np.minimum(self.level + gain * (bounded - self.level), highest)
        self.rejected = self.level < self._reject + _HYSTERESIS * self._spread * self.rejected

    def fade(self) -> None:
        """A second without evidence lowers belief, and lifts no rejection."""
        self.level = np.minimum(self.level, self._neutral + _FADING * (self.level - self._neutral))

    def under(self, claims: Claims) -> "Trust":
        """The same belief, between other thresholds."""
        other = Trust(claims, len(self.level), self._pace)
        other.level += (self.level - self._neutral) * (claims.accept - claims.reject) / (self._accept - self._reject)
        other._count = self._count
        if claims.may_reject and self._claims.may_reject:
            other.rejected = self.rejected
        return other

    def doubts(self, candidate: int) -> bool:
        """Whether the wearer scores as strangers do, which may yet be too little to reject."""
        return bool(self.level[candidate] < self._accept - _DOUBT * self._spread)

    def accepts(self, candidate: int, wary: bool) -> bool:
        return bool(self.level[candidate] > self._accept + _WARINESS * self._pace.headroom * self._spread * wary)

    def value(self, candidate: int) -> float:
        return trust_at(self.level[candidate], self._claims)


def trust_at(level: float, claims: Claims) -> float:
    """0.1 at the threshold of rejection and 0.9 at that of acceptance."""
    reach = (2 * level - claims.accept - claims.reject) / (claims.accept - claims.reject)
    return float(1 / (1 + 9.0 ** -max(reach, -100)))
