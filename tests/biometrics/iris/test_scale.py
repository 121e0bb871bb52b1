import numpy as np
import pytest

from fernsight_biometrics.iris import scale


@pytest.mark.parametrize("tries", [1, 2, 50])
def test_the_best_of_many_strangers_scores_like_one(tries):
    best = np.random.default_rng(0).normal(size=(4000, tries)).max(axis=1)
    deviates = [scale.best_of(score, tries) for score in best]
    assert (np.mean(deviates), np.std(deviates)) == pytest.approx((0, 1), abs=0.05)


def test_it_rises_throughout():
    assert np.all(np.diff([scale.deviate(score) for score in np.arange(0, 60, 0.5)]) > 0)
