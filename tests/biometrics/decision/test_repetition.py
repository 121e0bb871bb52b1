import numpy as np
import pytest

from fernsight_biometrics.decision.repetition import RepetitionGuard


@pytest.mark.parametrize(("interval_s", "is_replay"), [(0.3, True), (0.03, False)])
def test_a_burst_of_jitter_that_comes_again_is_no_replay(interval_s, is_replay):
    run = np.column_stack([np.arange(6) * interval_s, [0.4, -0.4] * 3, np.zeros(6)])
    guard = RepetitionGuard()
    guard.enrolled(run, 120)
    assert guard.repeats(run + np.array([100, 0, 0])) == is_replay
