import numpy as np
import pytest
from scipy import stats

from fernsight_biometrics.evaluation import metrics

GENUINE = np.arange(40_000) % 2 == 0
SCORES = np.random.default_rng(0).normal(2.0 * GENUINE)


def test_equal_error_rate_of_two_normal_distributions():
    assert metrics.equal_error_rate(GENUINE, SCORES) == pytest.approx(stats.norm.sf(1), abs=0.005)


def test_a_refusal_is_the_lowest_score():
    assert metrics.equal_error_rate([1, 0], [np.nan, -5]) == 1


def test_true_likelihood_ratios_cost_least():
    costs = [metrics.likelihood_ratio_cost(GENUINE, gain * 2 * (SCORES - 1)) for gain in (0, 0.5, 1, 2)]
    assert costs[0] == pytest.approx(1) and min(costs) == costs[2]


def test_ranks_count_ties_against_the_truth():
    places = metrics.ranks(np.array([[3, 2, 1], [1, 1, 0], [2, 3, 1]]), np.array([0, 0, 2]))
    assert places.tolist() == [1, 2, 3]
    np.testing.assert_allclose(metrics.cumulative_match(places, 3), [1 / 3, 2 / 3, 1])


def test_intervals():
    assert metrics.mean_interval([0.4, 0.5, 0.6]) == pytest.approx((0.5, 0.2516, 0.7484), abs=1e-3)
    mean, low, high = metrics.resampled(np.mean, [np.full(1000, value) for value in (0.0, 0.0, 1.0, 1.0)])
    assert mean == 0.5 and high - low > 0.5  # four people, not four thousand rows


def test_reliability_is_the_share_of_variance_between_people():
    trait, first, second = np.random.default_rng(0).normal(size=(3, 5000, 1))
    assert metrics.intraclass_correlation(trait + first, trait + second) == pytest.approx([0.5], abs=0.03)


def test_no_observed_error_is_not_no_error():
    few, many = (metrics.resampled_share(np.mean, [np.zeros(1000)] * people) for people in (8, 300))
    assert few == pytest.approx((0, 0, 0.312), abs=1e-3) and many == pytest.approx((0, 0, 3 / 300), abs=1e-3)
    assert metrics.resampled_share(np.mean, [np.ones(10)] * 8) == pytest.approx((1, 1 - 0.312, 1), abs=1e-3)
