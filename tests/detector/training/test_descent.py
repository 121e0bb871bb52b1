import numpy as np
import pytest

from fernsight_detector.network import PRESENCE, SHEAR, SHIFT_X, judge
from fernsight_detector.training.boosting import overlap
from fernsight_detector.training.descent import Descent, adam, spread_over_leaves, sum_vectors, untrained_network
from fernsight_detector.training.examples import label_patches


def test_the_sparse_passes_match_dense_products(rng):
    vectors, slopes = rng.normal(size=(50, 8)).astype(np.float32), rng.normal(size=(6, 8)).astype(np.float32)
    leaves = rng.integers(0, 50, (6, 44), np.uint16)
    counts = np.array([np.bincount(row, minlength=50) for row in leaves])
    assert sum_vectors(vectors, leaves) == pytest.approx(counts @ vectors, abs=1e-4)
    assert spread_over_leaves(slopes, leaves, 50) == pytest.approx(counts.T @ slopes, abs=1e-4)


def test_adam_matches_its_formula(rng):
    weights, gradient, mean, power = rng.random((4, 9), np.float32)
    step = (0.9 * mean + 0.1 * gradient) / np.sqrt(0.99 * power + 0.01 * gradient**2)
    expected = weights - 0.1 * (step + 0.05 * weights)
    adam(weights, gradient, np.array([mean, power]), 0.1)
    assert weights == pytest.approx(expected, abs=1e-4)


def test_overlap_is_1_for_a_useless_bit_and_0_for_a_perfect_one():
    classes, weights = np.array([0, 0, 1, 1], np.uint16), np.full(4, 0.5)
    assert overlap(classes, np.array([True, False, True, False]), weights) == 1
    assert overlap(classes, np.array([True, True, False, False]), weights) == 0


def test_mirroring_a_patch_mirrors_its_targets(rng):
    patches = np.zeros((40, 3, 3), np.int8)
    patches[:, 2, 2] = 1
    patches, targets = label_patches(patches, np.tile([9, 9, 2], (40, 1)), np.tile([10, 10, 2, 0.1, 0.2], (40, 1)), rng)
    _, y, x = np.nonzero(patches)
    assert len(set(zip(x, y, strict=True))) == 4
    assert targets[:, SHIFT_X] == pytest.approx((x - 1) / 2)
    assert targets[:, SHEAR] == pytest.approx((x - 1) * (y - 1) * 0.2)


def test_a_network_survives_the_round_trip_through_floats(detector, rng):
    stored, patch = detector.model.networks[1], rng.integers(0, 128, (41, 41), np.int8)
    assert judge(patch, Descent(stored, 1).network().ready()) == pytest.approx(judge(patch, stored.ready()), abs=1e-3)


def test_descent_learns_where_a_disc_is(rng):
    def discs(count):
        truths = np.column_stack([rng.uniform(-2, 2, (count, 2)), np.full(count, 3), np.zeros((count, 2))])
        truths[::4] = np.nan
        y, x = np.mgrid[-8:9, -8:9]
        inside = np.hypot(x - truths[:, :1, None], y - truths[:, 1:2, None]) < 3
        return label_patches(np.int8(80 - 60 * inside), np.tile([0, 0, 3], (count, 1)), truths, rng)

    descent = Descent(untrained_network(rng, ferns=64, width=16, reach=8, radius=3.0), shape_weight=1)
    examples = discs(8000)
    for _ in range(30):
        descent.learn(examples, 0.004, rng)
    patches, targets = discs(200)
    network = descent.network().ready()
    outputs, present = np.array([judge(patch, network) for patch in patches]), targets[:, PRESENCE] > 0
    assert np.array_equal(outputs[:, PRESENCE] > 0, present)
    assert np.abs(outputs - targets)[present, SHIFT_X].mean() < 0.08
