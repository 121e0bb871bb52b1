import numpy as np
from pytest import approx

from fernsight_biometrics.movement.measures import fixations

from .signals import T, saccade, tables

JUMPS = sum(saccade(at_s) * (-1) ** at_s for at_s in range(1, 8))


def named(rows, name):
    return rows[1:, fixations.COLUMNS.series(name)].mean(axis=0)


def test_duration_and_drift():
    rows = tables(JUMPS + (2 - 0.5j) * T, pupil=4 * np.exp(0.03 * T)).fixations
    assert np.exp(named(rows, "duration")) == approx(0.94, abs=0.015)
    assert np.sinh([*named(rows, "drift x"), *named(rows, "drift y")]) == approx([2, -0.5])
    assert np.exp([*named(rows, "drift speed x"), *named(rows, "drift speed y")]) - 0.1 == approx([2, 0.5])
    assert np.sinh(named(rows, "pupil drift")) / 10 == approx(0.03)


def test_white_noise_has_its_level_and_a_flat_spectrum():
    one, other, flicker = np.random.default_rng(0).normal(size=(3, len(T)))
    rows = tables(JUMPS + 0.02 * one + 0.04j * (0.6 * one + 0.8 * other), np.exp(0.01 * flicker)).fixations
    # A second difference has six times the variance.
    assert named(rows, "noise x") == approx([np.log(6 * 0.02**2), 0, 0, 0], abs=0.2)
    assert named(rows, "noise y") == approx([np.log(6 * 0.04**2), 0, 0, 0], abs=0.2)
    assert named(rows, "noise xy") == approx([0.6] * 4, abs=0.07)
    assert named(rows, "pupil noise") == approx([np.log(0.01 * np.sqrt(12 / np.pi)), 0, 0, 0], abs=0.1)


def test_the_noise_of_a_random_walk_doubles_with_the_lag():
    rows = tables(JUMPS + np.random.default_rng(0).normal(0, 0.02, len(T)).cumsum()).fixations
    assert named(rows, "noise x")[1:] == approx([np.log(2)] * 3, abs=0.2)
