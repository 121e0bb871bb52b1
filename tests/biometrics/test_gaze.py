import numpy as np
import pytest

from fernsight_biometrics import Gaze, InputError, Semantics


def test_samples_are_sorted_and_nonsense_is_dropped_or_lost():
    gaze = Gaze([2, 0, 1, 1, np.nan, 3], [20, 0, 10, 11, 5, np.inf], [0] * 6, [3, -1, 4, 4, 4, 4])
    np.testing.assert_equal(gaze.t, [0, 1, 2, 3])
    np.testing.assert_equal(gaze.x, [0, 10, 20, np.nan])
    np.testing.assert_equal(gaze.y, [0, 0, 0, np.nan])
    np.testing.assert_equal(gaze.pupil, [np.nan, 4, 3, 4])


def test_the_callers_arrays_are_left_alone():
    x = np.array([1.0, 1e9])
    Gaze([0, 1], x, [0, 0])
    assert x[1] == 1e9


def test_errors_name_the_argument():
    with pytest.raises(InputError, match="y has the shape"):
        Gaze([0, 1], [0, 1], [0])
    with pytest.raises(InputError, match="pupil_unit"):
        Gaze([], [], [], pupil_unit="cm")
    with pytest.raises(InputError, match="labels from 0 to 19"):
        Semantics([0.0], [20], np.zeros(20))


def test_rate_of_two_interleaved_eyes_with_a_gap():
    t = np.concatenate([np.arange(1200) / 120, np.arange(1200) / 120 + 0.0005])
    t[t > 5] += 60
    assert Gaze(t, t, t).rate_hz == pytest.approx(240, rel=0.01)


def test_dropped_frames_do_not_lower_the_rate():
    t = np.flatnonzero(np.random.default_rng(0).random(3000) > 0.35) / 30
    assert Gaze(t, t, t).rate_hz == pytest.approx(30)


def test_windows_drop_the_rest_and_skip_a_gap_at_no_cost():
    t = np.concatenate([np.arange(1000), 1e11 + np.arange(1300)]) / 100
    windows = list(Gaze(t, np.zeros(len(t)), np.zeros(len(t))).windows(5))
    assert [len(window) for window in windows] == [500] * 4


def test_semantics_follow_cuts_shifts_and_joins():
    gaze = Gaze(range(4), [0] * 4, [0] * 4, semantics=Semantics([0.5, 2.5], [3, 19], np.full(20, 0.05)))
    joined = Gaze.join([gaze.between(2, 4), gaze.between(0, 2).shifted(10)])
    assert joined.semantics.t.tolist() == [2.5, 10.5]
    assert joined.semantics.label.tolist() == [19, 3]


def test_pixels_and_millimetres_are_never_joined():
    joined = Gaze.join([Gaze([0], [0], [0], [40], "px"), Gaze([1], [0], [0], [4], "mm")])
    np.testing.assert_equal(joined.pupil, [np.nan, 4])


def test_dropped_frames_lower_the_arriving_rate_and_gaps_do_not():
    t = np.delete(np.arange(2400) / 120, slice(600, 900))
    dropped = t[np.random.default_rng(0).random(len(t)) > 0.25]
    assert Gaze(t, t, t).arriving_hz == pytest.approx(120)
    assert Gaze(dropped, dropped, dropped).arriving_hz == pytest.approx(90, rel=0.03)


def test_pieces_are_thinned_as_their_whole_is():
    t = np.arange(1200) / 120
    whole = Gaze(t, t, t).thinned(80)
    assert len(whole) == 800 and np.array_equal(whole.x, whole.t)
    assert np.array_equal(Gaze(t, t, t).between(3.31, 7).thinned(80).between(4, 7).t, whole.between(4, 7).t)
