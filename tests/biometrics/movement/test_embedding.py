from dataclasses import replace

import numpy as np
import pytest

from fernsight_biometrics.movement.embedding import Embedding, vectors
from fernsight_biometrics.movement.measures import fixations, measure
from fernsight_biometrics.recording import Recording
from fernsight_biometrics.simulation import simulate_gaze

GAZE = simulate_gaze(0, 60)
EVERYTHING = np.array([-np.inf, np.inf])


def tables(gaze):
    return measure(Recording.analyse(gaze, 120))


@pytest.fixture(scope="module")
def embedding():
    return Embedding.fit([tables(simulate_gaze(person, 60)) for person in range(1, 4)])


def test_offset_and_pupil_gain_change_nothing(embedding):
    refitted = replace(GAZE, x=GAZE.x + 7, y=GAZE.y - 3, pupil=GAZE.pupil * 11)
    before, after = (vectors(embedding.totals(tables(gaze), EVERYTHING)) for gaze in (GAZE, refitted))
    np.testing.assert_allclose(after, before, atol=1e-4)


def test_totals_add_up(embedding):
    parts = embedding.totals(tables(GAZE), np.arange(0.0, 61.0))
    np.testing.assert_allclose(parts.sum(axis=0), embedding.totals(tables(GAZE), EVERYTHING)[0], atol=1e-9)


def test_the_first_totals_equal_their_slow_twin(embedding):
    rows, regression = tables(GAZE).blinks, embedding.regressions[2]
    residuals = (rows[:, 1:] - regression[0]) / regression[1]
    residuals /= np.sqrt(1 + (residuals / 1.3) ** 2)
    only_blinks = tables(GAZE).within((0, 0))._replace(blinks=rows)
    sums, counts = embedding.totals(only_blinks, EVERYTHING)[0]
    np.testing.assert_allclose(sums[counts > 0][: residuals.shape[1]], residuals.sum(axis=0))


def test_rescued_samples_are_kept_out_of_noise_and_pupil():
    rescued = GAZE.t % 1 < 0.25
    jitter = np.random.default_rng(0).normal(0, 0.1, len(GAZE)) * rescued
    spoiled = replace(GAZE, x=GAZE.x + jitter, pupil=GAZE.pupil + jitter)
    noise = [fixations.NOISE_X[0], fixations.PUPIL_NOISE[0]]
    clean, marked, unmarked = (
        np.nanmean(tables(gaze).fixations[:, noise], axis=0)
        for gaze in (GAZE, replace(spoiled, rescued=rescued), spoiled)
    )
    np.testing.assert_allclose(marked, clean, atol=0.15)
    assert (unmarked > clean + 0.3).all()


def test_rescued_saccades_are_not_measured():
    assert not len(tables(replace(GAZE, rescued=np.ones(len(GAZE)))).saccades)


def test_a_rating_outweighs_which_detector_gave_the_sample():
    everywhere, count = np.ones(len(GAZE)), len(tables(GAZE).saccades)
    assert len(tables(replace(GAZE, rescued=everywhere, reliability=everywhere)).saccades) == count > 0
    assert not len(tables(replace(GAZE, reliability=0 * everywhere)).saccades)
