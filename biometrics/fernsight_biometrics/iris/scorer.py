"""Scores iris samples against profiles. It needs no colleagues: each template sets its own scale."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..eyes import UNKNOWN_EYE
from ..scorer import Claims, Evidence
from . import scale
from .pool import Pool, alike, likeness
from .template import LEAST_DIAMETER_PX

_POOLED_S, _ASIDE_S = 4, 3
_SAME_EYE = 4.0  # a second joins those before it from this likeness, which one stranger in 2,000 has
_LEAST_FRAMES = 2
_SHARP = 0.15  # iris radii; on a blurrier image the owner might not be recognised


class _Run:
    """The last few seconds of one camera in which it showed one and the same iris.

    Frames are far from independent, so they are pooled into one pattern, and their scores are never added up.
    """

    def __init__(self) -> None:
        self.seconds: list[Pool] = []
        self._aside: list[Pool] = []
        self._aside_for = 0

    def add(self, second: Pool) -> Pool:
        self._aside_for += 1
        for earlier in self.seconds, self._aside * (self._aside_for <= _ASIDE_S):
            if earlier and alike(second, Pool.join(earlier)) >= _SAME_EYE:
                self.seconds = [*earlier[1 - _POOLED_S :], second]
                return Pool.join(self.seconds)
        # Another wearer, or one odd second, after which the run goes on.
        if len(self.seconds) > 1 or self._aside_for > _ASIDE_S:
            self._aside, self._aside_for = self.seconds, 0
        self.seconds = [second]
        return second


class IrisScorer:
    """people: each profile's template of each eye. A ratio is NaN for a profile that has none of the eyes in view.

    If it `identifies`, ratios allow for there being so many to match by chance.
    """

    wearer_changed = False

    def __init__(self, people: Sequence[Mapping[int, Pool]], identifies: bool) -> None:
        self._count, self._candidates = len(people), len(people) if identifies else 1
        self._whose = [(person, side) for person, own in enumerate(people) for side in own]
        self._templates = np.array([people[person][side].spectra for person, side in self._whose])
        self._runs: dict[int, _Run] = defaultdict(_Run)
        self._is_clear = False

    @property
    def claims(self) -> Claims:
        """It may reject only a sharp iris whose pattern has held for two seconds."""
        accept, reject, unit = map(scale.log_likelihood_ratio, (scale.ACCEPT, scale.REJECT, scale.REJECT + 1))
        return Claims(True, self._is_clear, accept, reject, unit - reject)

    def score(self, window: Evidence) -> np.ndarray | None:
        return self._ratios({side: pool for side, (pool, _) in _readable(window).items()})

    def follow(self, second: Evidence) -> np.ndarray | None:
        seen = _readable(second)
        pools = {side: self._runs[side].add(pool) for side, (pool, _) in seen.items()}
        self._is_clear = any(is_sharp and len(self._runs[side].seconds) > 1 for side, (_, is_sharp) in seen.items())
        return self._ratios(pools)

    def interrupt(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._runs.clear()
        self._is_clear = False

    def _ratios(self, pools: Mapping[int, Pool]) -> np.ndarray | None:
        paired: dict[int, list[float]] = defaultdict(list)
        unsure: dict[int, list[float]] = defaultdict(list)  # which eye it is
        for side, pool in pools.items():
            for (person, own), value in zip(self._whose, likeness(pool, self._templates).tolist(), strict=True):
                if value == value and (own == side or UNKNOWN_EYE in (own, side)):
                    (unsure if UNKNOWN_EYE in (own, side) else paired)[person].append(scale.deviate(value))
        if not (paired or unsure):
            return None
        ratios = np.full(self._count, np.nan)
        for person in paired.keys() | unsure.keys():
            tries = unsure[person] + ([scale.of_both(paired[person])] if paired[person] else [])
            ratios[person] = scale.log_likelihood_ratio(scale.best_of(max(tries), len(tries) * self._candidates))
        return ratios


def _readable(evidence: Evidence) -> dict[int, tuple[Pool, bool]]:
    """Each eye's pool, and whether it was sharp."""
    readable = {}
    for side, eye in evidence.eyes.each_eye().items():
        if np.median(eye.diameter) >= LEAST_DIAMETER_PX and (pool := Pool.of(eye)) and pool.frames >= _LEAST_FRAMES:
            readable[side] = pool, bool(np.median(eye.blur) <= _SHARP)
    return readable
