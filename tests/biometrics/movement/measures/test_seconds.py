import numpy as np
from pytest import approx

from fernsight_biometrics.movement.measures import seconds

from .signals import T, saccade, tables


def named(rows, name):
    return rows[..., seconds.COLUMNS.series(name)]


def test_counts():
    position = np.where(abs(T - 4.5) < 0.1, np.nan, saccade(1.2) - saccade(1.6) + saccade(3.5))
    rows = tables(position).seconds
    assert named(rows, "saccades").ravel() ** 2 == approx([0, 2, 0, 1, 0, 0, 0, 0])
    assert named(rows, "any saccade").ravel() == approx([0, 1, 0, 1, 0, 0, 0, 0])
    assert named(rows, "blinks").ravel() == approx([0, 0, 0, 0, 1, 0, 0, 0])


def test_a_steady_pursuit_wanders_with_the_lag():
    row = tables((3 - 1j) * T, pupil=np.exp(0.1 * T)).seconds[4]
    lags_s = np.array([0.06, 0.124, 0.248, 0.5, 1, 2])  # in whole samples
    assert np.exp(named(row, "wander x")) - 0.01 == approx((3 * lags_s) ** 2)
    assert np.exp(named(row, "wander y")) - 0.01 == approx(lags_s**2)
    assert np.exp(named(row, "pupil wander")) == approx((0.1 * lags_s) ** 2, rel=0.001)
    for name, correlation in ("wander xy", -1), ("pupil with x", 1), ("pupil with y", -1):
        assert named(row, name) == approx([correlation] * 6, abs=1e-4)


def test_a_swaying_head_shows_its_power_and_rhythm():
    """Once a second in x, and in y half as far and a quarter of a turn ahead."""
    row = tables(np.sin(2 * np.pi * T) + 0.5j * np.cos(2 * np.pi * T)).seconds[4]
    assert np.exp(named(row, "sway power x")) == approx((2 * np.pi) ** 2 / 2, rel=0.03)
    assert np.exp(named(row, "sway power y")) == approx(np.pi**2 / 2, rel=0.03)
    turns = 2 * np.pi * np.array([1, 2, 3, 4, 5, 6, 8, 10]) / 16
    assert named(row, "sway x") == approx(np.cos(turns), abs=0.02)
    assert named(row, "sway y") == approx(np.cos(turns), abs=0.02)
    assert named(row, "sway xy") == approx(0, abs=0.02)
    assert named(row, "sway x after y") == approx(np.sin(turns[:3]), abs=0.02)


def test_sway_in_x_and_y_are_told_apart():
    row = tables(np.sin(2 * np.pi * T) + 0.5j * np.sin(4 * np.pi * T)).seconds[4]
    assert [named(row, "sway x")[3], named(row, "sway y")[3]] == approx([0, -1], abs=0.02)
