"""Error rates and their uncertainty."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.metrics import roc_curve

_RESAMPLES = 200


def roc(genuine: ArrayLike, scores: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """False and true match rates. A refusal, NaN, is the lowest score."""
    return roc_curve(genuine, np.nan_to_num(np.asarray(scores, float), nan=-1e9))[:2]


def equal_error_rate(genuine: ArrayLike, scores: ArrayLike) -> float:
    """Where false matches and false non-matches are equally frequent; NaN without both kinds of trial."""
    if np.all(genuine) or not np.any(genuine):
        return np.nan
    false_match, true_match = roc(genuine, scores)
    return float(np.interp(0, false_match - (1 - true_match), false_match))


def likelihood_ratio_cost(genuine: np.ndarray, log_ratios: np.ndarray) -> float:
    """Cllr in bits: 0 is perfect, 1 is no better than not knowing, and more is overconfident."""
    log_ratios = np.nan_to_num(log_ratios)
    nats = np.logaddexp(0, -log_ratios[genuine]).mean() + np.logaddexp(0, log_ratios[~genuine]).mean()
    return float(nats / (2 * np.log(2)))


def ranks(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The true candidate's place in each row of scores (n, candidates), from 1. A tie counts against it."""
    return np.sum(scores >= scores[np.arange(len(truth)), truth, None], axis=1)


def cumulative_match(places: ArrayLike, candidates: int) -> np.ndarray:
    return (np.asarray(places)[:, None] <= np.arange(1, candidates + 1)).mean(axis=0)


def mean_interval(shares: ArrayLike) -> tuple[float, float, float]:
    """The mean of rounds' shares, and its 95% interval by Student's t."""
    shares = np.asarray(shares, float)
    half = stats.t.ppf(0.975, len(shares) - 1) * stats.sem(shares) if len(shares) > 1 else np.nan
    return float(shares.mean()), float(np.maximum(shares.mean() - half, 0)), float(np.minimum(shares.mean() + half, 1))


def resampled(statistic: Callable[[np.ndarray], float], people: Sequence[np.ndarray]) -> tuple[float, float, float]:
    """A statistic of everyone's rows, and its 95% interval from resampling whole people, whose rows are alike."""
    if not len(people):
        return np.nan, np.nan, np.nan
    draws = np.random.default_rng(0).integers(len(people), size=(_RESAMPLES, len(people)))
    samples = [np.concatenate([people[i] for i in draw]) for draw in (range(len(people)), *draws)]
    whole, *values = (statistic(rows) if len(rows) else np.nan for rows in samples)
    low, high = np.nanpercentile(values, (2.5, 97.5)) if np.isfinite(whole) else (np.nan, np.nan)
    return float(whole), float(low), float(high)


def resampled_share(
    statistic: Callable[[np.ndarray], float], people: Sequence[np.ndarray]
) -> tuple[float, float, float]:
    """As `resampled`, for a share. Resampling knows only the people it has: of eight without an error it says [0, 0].

    So the interval also allows for the largest minority that so few people miss one time in twenty, the rule of three,
    and for that minority to do the opposite of the rest.
    """
    share, low, high = resampled(statistic, people)
    unseen = 1 - 0.05 ** (1 / max(sum(len(rows) > 0 for rows in people), 1))
    return share, float(np.minimum(low, share * (1 - unseen))), float(np.maximum(high, share + (1 - share) * unseen))


def intraclass_correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """ICC(1) of each column, from two measurements (people, features). NaN for a constant."""
    between, within = 2 * np.var((first + second) / 2, axis=0, ddof=1), np.mean((first - second) ** 2, axis=0) / 2
    return np.divide(between - within, between + within, out=np.full(len(within), np.nan), where=between + within > 0)
