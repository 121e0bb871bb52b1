"""Each compiled kernel against a slow, obvious twin."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from fernsight_detector import outline, proposals
from fernsight_detector.features import random_features, to_taps, transformed
from fernsight_detector.ferns import Ferns, vote
from fernsight_detector.fitting import Estimate
from fernsight_detector.network import judge
from fernsight_detector.sampling import flatten, halve, normalise, resample
from fernsight_detector.training.descent import untrained_network

quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)
sides = st.integers(1, 40)


def noise(shape, dtype=np.int8, top=128):
    return np.random.default_rng(shape).integers(0, top, shape).astype(dtype)


def slow_leaf(image, row, column, features):
    leaf = 0
    for angle, near, far, margin in features.astype(float):
        dark, bright = (
            int(image[row + round(distance * np.sin(angle)), column + round(distance * np.cos(angle))])
            for distance in (near, far)
        )
        leaf = 2 * leaf + (bright - dark > margin)
    return leaf


@quick
@given(sides, sides, st.integers(-60, 60), st.integers(-60, 60), st.sampled_from([0.25, 1.0, 2.75, 9.5]))
def test_resample(height, width, left, top, step):
    image, expected = noise((height, width), np.uint8, 256), np.zeros((5, 7), int)
    for y, x in np.ndindex(20, 28):
        row = np.clip(np.floor(top + 0.5 + (y + 0.5) * step / 4), 0, height - 1)
        column = np.clip(np.floor(left + 0.5 + (x + 0.5) * step / 4), 0, width - 1)
        expected[y // 4, x // 4] += image[int(row), int(column)]
    assert np.array_equal(resample(image, float(left), float(top), step, 5, 7), expected)


@quick
@given(sides, sides, st.integers(1, 4))
def test_normalise(height, width, border):
    cells = noise((height + 2 * border, width + 2 * border), np.int16, 4081)
    inner = cells[border:-border, border:-border].astype(float)
    typical = np.minimum(inner, 2 * inner.mean() - inner.min()).mean() - inner.min() + 16
    above = cells - inner.min()
    expected = np.maximum(16 + 111 * above / (np.abs(above) + typical), 0)
    assert np.abs(normalise(cells, border) - expected).max() < 1.1


@quick
@given(sides, sides, st.integers(1, 8))
def test_halve(height, width, margin):
    level = noise((height + 2 * margin, width + 2 * margin))
    inner = level[margin : margin + height + height % 2, margin : margin + width + width % 2].astype(int)
    blocks = inner[::2, ::2] + inner[::2, 1::2] + inner[1::2, ::2] + inner[1::2, 1::2]
    assert np.array_equal(halve(level, margin), np.pad((blocks + 2) // 4, margin, "edge"))


@pytest.mark.parametrize("bits", [1, 8, 9, 20])
def test_vote(bits, rng):
    features = random_features(rng, 4 * bits, reach=5, typical_margin=9).reshape(4, bits, 4)
    votes, image = rng.integers(-30000, 30000, (4, 2**bits), np.int16), noise((16, 19))
    result = vote(image, Ferns(to_taps(features), votes, 5, 100.0))
    for row, column in np.ndindex(6, 9):
        leaves = [slow_leaf(image, row + 5, column + 5, fern) for fern in features]
        assert result[row, column] == votes[range(4), leaves].sum()


def test_judge(rng):
    stored, patch = untrained_network(rng, ferns=24, width=40, reach=9, radius=3.0), noise((19, 19))
    stored.hidden[-2:] = rng.normal(0, 1, (2, 40)) * [[1], [300]]
    rows = [16 * fern + slow_leaf(patch, 9, 9, features) for fern, features in enumerate(stored.features)]
    summed = np.maximum(stored.vectors[rows].sum(0) + stored.hidden[-1], 0)
    layer = np.maximum(summed @ stored.hidden[:-2] + stored.hidden[-2], 0)
    assert judge(patch, stored.ready()) == pytest.approx(stored.output @ [*layer, 1], abs=1e-5)


def test_proposals_are_the_highest_local_maxima_of_all_levels(detector, eye):
    ferns, peaks = detector.model.searches[0].ready(), []
    levels, step = proposals.pyramid(eye.gray, ferns.area, ferns.reach, False)
    for number, level in enumerate(levels):
        votes, cell = vote(level, ferns)[:, : -2 * ferns.reach], step * 2**number
        for row, column in np.argwhere(votes == ndimage.maximum_filter(votes, 3, mode="nearest")):
            circle = (column + 0.5) * cell - 0.5, (row + 0.5) * cell - 0.5, 2 * cell
            peaks.append((-votes[row, column], -number, row, column, circle, level[row:, column:][:17, :17]))
    expected = sorted(peaks, key=lambda peak: peak[:4])[:12]
    circles, patches = proposals.propose(eye.gray, ferns, 12, False)
    assert circles == pytest.approx(np.array([peak[4] for peak in expected]))
    assert np.array_equal(patches, [peak[5] for peak in expected])


def test_rays_are_bilinear_samples():
    image = noise((60, 70), np.uint8, 256)
    bearings, radii = np.arange(40)[:, None] * np.pi / 20, 1 + 0.05 * np.arange(-6, 7)
    x, y = (
        33.3 + radii * (12 * np.cos(bearings) + 2 * np.sin(bearings)),
        28.1 + radii * (2 * np.cos(bearings) + 9 * np.sin(bearings)),
    )
    expected = ndimage.map_coordinates(image.astype(float), [y, x], order=1)
    assert pytest.approx(expected, abs=0.1) == outline.sample_rays(image, 33.3, 28.1, 12.0, 2.0, 9.0, 0.05).T


def test_the_small_solver_and_median_match_numpy(rng):
    square = rng.normal(size=(5, 5))
    system = np.column_stack([square @ square.T + np.eye(5), rng.normal(size=5)])
    assert outline.solve(system.copy()) == pytest.approx(np.linalg.solve(system[:, :5], system[:, 5]))
    values = rng.random(40, np.float32)
    assert outline.median(values) == np.sort(values)[20]


@pytest.mark.parametrize(("lid_row", "most_error_px", "support"), [(0, 0.1, (0.9, 1)), (44, 0.5, (0.5, 0.8))])
def test_the_outline_moves_onto_the_visible_edge(lid_row, most_error_px, support):
    y, x = np.mgrid[:100, :100]
    disc = np.clip(np.hypot(x - 50.3, y - 52.6) - 19.5, 0, 1) * 100 + 20
    disc[:lid_row] = 150
    fitted, seen = outline.fit_outline(disc.astype(np.uint8), Estimate(51.3, 51.8, 19.0, 0.02, 0.0, 5.0, 1.0))
    assert np.hypot(fitted.x - 50.3, fitted.y - 52.6) < most_error_px
    assert abs(fitted.radius - 20) < 2 * most_error_px
    assert support[0] < seen <= support[1]


def test_features_scale_and_rotate_with_the_image(rng):
    features = np.array([[np.pi / 2 * turn, near, 4, 0] for turn in range(4) for near in range(4)], np.float32)
    image = noise((9, 9))
    leaf = slow_leaf(image, 4, 4, features)
    assert slow_leaf(np.rot90(image, -1), 4, 4, transformed(features, rotation=np.pi / 2)) == leaf
    assert slow_leaf(np.kron(image, np.ones((3, 3))), 13, 13, transformed(features, scale=3)) == leaf
    assert slow_leaf(np.rot90(image, -1), 4, 4, features) != leaf


@quick
@given(sides, sides, st.integers(1, 8))
def test_flatten(height, width, reach):
    cells = noise((height, width), np.int16, 4081)
    padded = np.pad(cells.astype(float), reach, constant_values=np.nan)
    means = np.nanmean(np.lib.stride_tricks.sliding_window_view(padded, (2 * reach + 1,) * 2), axis=(2, 3))
    assert np.abs(flatten(cells, reach) - (cells - means)).max() < 1.01
