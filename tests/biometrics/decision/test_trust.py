import numpy as np
import pytest

from fernsight_biometrics.decision.trust import Trust
from fernsight_biometrics.scorer import Claims

CLAIMS = Claims(True, True, accept=3.0, reject=-1.0, spread=1.0)


def after(*ratios):
    trust = Trust(CLAIMS, 1)
    for ratio in ratios:
        trust.add(np.array([ratio]))
    return trust


def test_no_past_outweighs_a_few_seconds_of_a_stranger():
    assert after(*[100] * 600).accepts(0, wary=True)
    assert not after(*[100] * 600, *[0] * 5).accepts(0, wary=False)


def test_doubt_comes_before_rejection():
    doubted = after(*[0] * 60)
    assert doubted.doubts(0) and not doubted.rejected[0] and after(*[-2] * 60).rejected[0]


@pytest.mark.parametrize("ratio", [-2, 1, 4])
def test_belief_is_carried_over_to_other_thresholds(ratio):
    trust = after(*[ratio] * 60)
    carried = trust.under(Claims(True, True, accept=10.0, reject=-10.0, spread=2.0))
    assert carried.value(0) == pytest.approx(trust.value(0)) and carried.rejected == trust.rejected
