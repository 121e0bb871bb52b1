"""test_bounds.py runs this again, with every index checked."""

import math

import numpy as np
import pytest

from fernsight_biometrics import Gaze
from fernsight_biometrics.paper.features import extract
from fernsight_biometrics.simulation import simulate_gaze


def mangled(seed):
    rng, gaze = np.random.default_rng(seed), simulate_gaze(0, 12, seed + 1)
    t, x, y, pupil = (values.copy() for values in (gaze.t, gaze.x, gaze.y, gaze.pupil))
    for values in t, x, y, pupil:
        for _ in range(rng.integers(4)):
            span = slice(start := rng.integers(len(t)), start + rng.choice([1, 3, 40, 400]))
            slope = rng.choice([0, 1e-9, 1]) * gaze.t[span]
            values[span] = rng.choice([np.nan, np.inf, 0, 1e-300, 1e300, 359, -5]) + slope
    kept = rng.random(len(t)) < rng.choice([0.01, 0.7, 1, 1])
    t = t * rng.choice([1e-6, 1, 1, 1, 1, 30]) + rng.choice([0, -1e9, 2e9])
    return Gaze(t[kept], x[kept], y[kept], pupil[kept], rescued=(rng.random(len(t)) < rng.choice([0, 0.3]))[kept])


@pytest.mark.filterwarnings("error")
def test_mangled_gaze_gives_finite_answers_and_never_verified(verifier):
    scored = 0
    for seed in range(80):
        gaze = mangled(seed)
        verifier.reset()
        for event in verifier.feed(gaze):
            assert event.state != "verified" and 0 <= event.trust <= 1
            assert all(map(math.isfinite, [event.timestamp, event.score or 0, *event.quality.values()]))
        score = verifier.score(gaze)
        assert math.isfinite(score or 0)
        assert np.isfinite(extract(gaze, ["statistical", "pupil", "density", "encoding"])).all()
        scored += score is not None
    assert scored > 20
