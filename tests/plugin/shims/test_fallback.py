import copy

import msgpack
import numpy as np
import pytest

from fernsight.shims.fallback import Fallback, find_2d, outline_of

GRAY = np.zeros((100, 200), np.uint8)
ANSWER = {
    "outline": [50.0, 25.0, 30.0, 20.0, 10.0],
    "diameter_measured": True,
    "fit_for_calibration": False,
    "outline_is_whole": False,
}


def datum(confidence, method="2d c++"):
    ellipse = {"center": (1.0, 2.0), "axes": (3.0, 4.0), "angle": 100.0}
    shape = {"norm_pos": (0.1, 0.2), "diameter": 4.0, "ellipse": ellipse}
    return {"method": method, "timestamp": 5.0, "confidence": confidence, **shape}


def test_a_healthy_frame_is_left_alone_and_costs_no_question():
    healthy, asked = datum(0.71), []
    assert not Fallback(asked.append).rescue(healthy, GRAY)
    assert (healthy, asked) == (datum(0.71), [])


def test_a_refused_frame_is_left_alone():
    closed = datum(0.3)
    assert not Fallback(lambda request: None).rescue(closed, GRAY)
    assert closed == datum(0.3)


def test_a_rescue_is_written_in_pupils_conventions_beside_the_stock_values():
    failed = datum(0.7)
    assert Fallback(lambda request: ANSWER).rescue(failed, GRAY)
    assert failed["norm_pos"] == (0.25, 0.75)
    assert failed["ellipse"] == {"center": (50, 25), "axes": (20, 30), "angle": 100}
    assert list(outline_of(failed)) == ANSWER["outline"]
    assert failed["diameter"] == 30
    assert 0.7 < failed["confidence"] < 0.8
    assert failed["rescued"] is True
    assert {**failed["stock"], "method": failed["method"], "timestamp": failed["timestamp"]} == datum(0.7)


def test_no_exact_circle_reaches_pye3d():
    failed = datum(0.0)
    Fallback(lambda request: {**ANSWER, "outline": [5.0, 5.0, 30.0, 30.0, 0.0]}).rescue(failed, GRAY)
    assert 29.9 < failed["ellipse"]["axes"][0] < 30


def test_only_the_first_failed_frame_brings_the_last_healthy_one():
    asked = []
    fallback = Fallback(asked.append)
    fallback.rescue(datum(np.float32(1)), GRAY)
    for _ in range(2):
        fallback.rescue(datum(0.0), GRAY + 1, np.array([0, 0, 99, 99]))
    first, second = msgpack.unpackb(msgpack.packb(asked))
    assert first["healthy"]["pixels"] == GRAY.tobytes()
    assert first["healthy"]["outline"] == [1, 2, 4, 3, 10]
    assert first["roi"] == [0, 0, 99, 99]
    assert "healthy" not in second


def test_a_healthy_frame_of_another_resolution_is_not_sent():
    asked = []
    fallback = Fallback(asked.append)
    fallback.rescue(datum(1.0), GRAY)
    fallback.rescue(datum(0.0), GRAY[:50])
    assert "healthy" not in asked[0]


@pytest.mark.parametrize("fit", [False, True])
@pytest.mark.parametrize("has_eye_model", [False, True])
def test_only_sure_rescues_calibrate_and_in_3d_only_with_an_eye_model(fit, has_eye_model):
    fallback, flat = Fallback(lambda request: {**ANSWER, "fit_for_calibration": fit}, lambda: has_eye_model), datum(0.0)
    fallback.rescue(flat, GRAY)
    assert flat["confidence"] < 0.8, "pye3d must not learn from it"
    solid = datum(flat["confidence"], "pye3d 0.3.0 real-time")
    fallback.finish(flat, [flat, solid])
    assert (0.8 <= flat["confidence"] < 0.98) == fit
    assert (0.8 <= solid["confidence"] < 0.98) == (fit and has_eye_model)
    assert solid["rescued"] and solid["diameter_measured"]


@pytest.mark.parametrize("has_eye_model", [False, True])
def test_pye3d_follows_slippage_from_a_whole_outline_only_once_it_has_an_eye_model(has_eye_model):
    flat, whole = datum(0.0), {**ANSWER, "fit_for_calibration": True, "outline_is_whole": True}
    Fallback(lambda request: whole, lambda: has_eye_model).rescue(flat, GRAY)
    assert (0.8 <= flat["confidence"] < 0.98) == has_eye_model


def test_another_makers_detector_is_backed_where_pupils_is_off():
    stock, other, solid = datum(0.0), datum(0.0, "pure"), datum(0.0, "pye3d 0.3.0 real-time")
    assert find_2d([other, stock, solid]) is stock
    assert find_2d([solid, other]) is other
    assert find_2d([solid]) is None
    fallback, before = Fallback(lambda request: ANSWER), copy.deepcopy(solid)
    assert fallback.rescue(other, GRAY)
    fallback.finish(other, [other, solid])
    assert solid == before, "pye3d did not use that datum"
