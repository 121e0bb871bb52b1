import numpy as np
import pytest
from pytest import approx

from fernsight_biometrics.movement.measures import saccades

from .signals import T, saccade, tables


def named(row, name):
    return row[list(saccades.COLUMNS.series(name))]


@pytest.mark.parametrize("heading", [1, 1j, (-3 + 4j) / 5])
def test_size_direction_and_the_profile_of_speed(heading):
    (row,) = tables(heading * saccade(2)).saccades
    assert np.exp(named(row, "amplitude")) == approx(12, rel=0.01)
    assert [*named(row, "rightward"), *named(row, "upward")] == approx([heading.real, heading.imag])
    # A sample lasts 4 ms, so the fastest whole step is that just after the peak of 400.
    assert np.expm1(named(row, "peak speed")) == approx(380)
    assert np.expm1(named(row, "peak acceleration")) == approx(400 * 0.004 / 0.02)
    assert np.expm1(named(row, "peak braking")) == approx(400 * 0.004 / 0.04)
    assert np.exp(named(row, "duration")) == approx(0.06, abs=0.009)
    assert named(row, "curvature") == approx(0, abs=1e-9)


def test_times_between_landmarks():
    (row,) = tables(saccade(2)).saccades
    shares = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
    crossed = np.where(shares < 1 / 3, 0.02 * np.sqrt(3 * shares), 0.06 - 0.04 * np.sqrt(1.5 * (1 - shares)))
    assert np.exp(named(row, "transit")) == approx(np.diff(crossed), abs=3e-4)
    assert np.exp(named(row, "core duration")) == approx(crossed[-1] - crossed[0], abs=5e-4)


def test_a_path_that_bows_to_the_left():
    done = saccade(2) / 12
    (row,) = tables(12 * (done + 0.2j * done * (1 - done))).saccades
    shares = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
    assert np.sinh(named(row, "curvature")) / 10 == approx(0.2 * shares * (1 - shares), abs=0.002)


def test_onset_and_landing_cover_the_first_and_last_tenth_and_show_a_slide_across():
    slide = 0.1 * np.clip((T - 2.08) / 0.04, 0, 1)
    (row,) = tables(saccade(2) + 1j * slide).saccades
    moved = {
        name: np.sinh(named(row, name)) / 5
        for name in ("onset along", "onset across", "landing along", "landing across")
    }
    assert [moved[name].sum() for name in moved] == approx([1.2, 0, 1.2, 0.1], abs=0.01)
    assert moved["onset along"][0] > moved["onset along"][1] > moved["onset along"][2]
    assert moved["landing across"][:7] == approx(0, abs=1e-9)


def test_what_came_before_and_the_pupil():
    first, second = tables(saccade(2) - saccade(2.56, peak=200), pupil=4 * np.exp(0.1 * T)).saccades
    assert np.isnan(named(first, "previous amplitude"))
    assert np.exp(named(second, "previous amplitude")) - 0.1 == approx(12, rel=0.01)
    assert named(second, "previous direction") == approx(-1, abs=0.01)
    assert np.exp(named(second, "latency")) - 0.03 == approx(0.5, abs=0.015)
    assert np.sinh(named(second, "pupil change")) / 50 == approx(0.1 * np.exp(named(second, "duration")))
