"""From a likeness to a log-likelihood ratio. `python -m fernsight.study.iris_threshold` checks its constants."""

import math
from collections.abc import Sequence
from statistics import NormalDist

FALSE_MATCH_RATE = 1e-4
_TRIES = 16  # a stranger's likeness is distributed as the best of this many normal deviates
_MARGIN = 0.45  # strangers spread about 1.2 times as widely as that
_SLOPE, _EVEN = 4.0, 2.3  # where owners and strangers are equally likely, and the ratio's growth from there

ACCEPT = NormalDist().inv_cdf(1 - FALSE_MATCH_RATE) + _MARGIN
REJECT = 1.4


def deviate(likeness: float) -> float:
    """On a scale where strangers have mean 0 and deviation 1."""
    return best_of(likeness, _TRIES)


def best_of(score: float, tries: int) -> float:
    """The normal deviate that is as rare as `score` is for the best of that many."""
    if score > 30 or tries == 1:
        return score - math.log(tries) / max(score, 1)
    beyond = math.erfc(max(score, -1) / math.sqrt(2)) / 2
    return -NormalDist().inv_cdf(min(-math.expm1(tries * math.log1p(-beyond)), 1 - 1e-12))


def of_both(deviates: Sequence[float]) -> float:
    """A person's two irises are independent, so their evidence adds (Stouffer's method)."""
    return sum(deviates) / math.sqrt(len(deviates))


def log_likelihood_ratio(score: float) -> float:
    return _SLOPE * (score - _EVEN)
