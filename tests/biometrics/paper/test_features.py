from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from fernsight_biometrics import Gaze, Semantics
from fernsight_biometrics.gaze import SCENE_CLASSES
from fernsight_biometrics.paper.features import FEATURE_SETS, available_sets, extract


def square_tour():
    """Eight fixations of half a second, twice round a square of 10 degrees."""
    t = np.arange(400) / 100
    corner = (2 * t).astype(int) % 4
    shares = np.zeros(20)
    shares[SCENE_CLASSES.index("car")] = 0.25
    labels = [SCENE_CLASSES.index(name) for name in ("car", "car", "sky")]
    semantics = Semantics([0.2, 1.2, 2.2], labels, shares)
    return Gaze(t, 10.0 * np.isin(corner, (1, 2)), 10.0 * (corner > 1), 3 + t**2, semantics=semantics)


def named(gaze, name):
    return dict(zip(FEATURE_SETS[name].names, extract(gaze, [name]), strict=True))


def test_the_sets_have_the_papers_sizes():
    sizes = {name: len(named(square_tour(), name)) for name in FEATURE_SETS}
    assert sizes == {"statistical": 93, "pupil": 8, "density": 400, "semantic": 40, "encoding": 40}


def test_statistics_of_a_known_scanpath():
    found = named(square_tour(), "statistical")
    assert found["saccade amplitude mean"] == 10 and found["peak velocity max"] == pytest.approx(1000)
    assert found["scanpath hull area"] == pytest.approx(100) and found["scanpath length"] == pytest.approx(70)
    assert found["fixation duration median"] == pytest.approx(0.49)
    assert found["fixation frequency"] == pytest.approx(2, abs=0.01) and found["blink frequency"] == 0


def test_pupil_statistics_equal_scipys_and_leave_out_rescued_samples():
    gaze = square_tour()
    sizes = gaze.pupil[gaze.t < 3]
    expected = [sizes.mean(), sizes.std(), *np.percentile(sizes, [50, 100, 0, 25, 75]), stats.skew(sizes)]
    np.testing.assert_allclose(extract(replace(gaze, rescued=gaze.t >= 3), ["pupil"]), expected, rtol=1e-5)


def test_density_peaks_where_the_gaze_rests():
    gaze = replace(square_tour(), x=np.full(400, 16.5), y=np.full(400, -10.35))
    assert np.unravel_index(extract(gaze, ["density"]).argmax(), (20, 20)) == (5, 15)


def test_words_of_saccades():
    found = named(square_tour(), "encoding")  # right, up, left, down, right, up, left
    assert [found[f"4 directions, words of 1, {name}"] for name in ("size", "max", "range", "mean")] == [4, 2, 1, 1.75]
    assert found["8 directions, words of 4, size"] == 4


def test_semantics_are_divided_by_the_share_and_an_absent_class_gives_zero():
    found = {name: value for name, value in named(square_tour(), "semantic").items() if value}
    assert found == pytest.approx({"fixations on car": 8, "seconds on car": 0.99 / 0.25})


def test_a_window_without_events_gives_zeros():
    gaze = square_tour()
    assert not extract(replace(gaze, x=gaze.x * np.nan, pupil=None), list(FEATURE_SETS)).any()


def test_sets_that_the_data_cannot_give():
    gaze = square_tour()
    assert available_sets([gaze]) == list(FEATURE_SETS)
    other = replace(gaze, pupil_unit="px", semantics=None)
    assert available_sets([gaze, other]) == ["statistical", "density", "encoding"]
