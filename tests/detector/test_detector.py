import math
import re
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

from fernsight_detector import Ellipse, InputError
from fernsight_detector.rendering import render_clip, render_eye

CLEAR_EYE_ERROR_PX = 1.0


def error(pupil, label):
    return math.dist(pupil[:2], label[:2])


def test_a_clear_eye_gives_its_centre_and_outline_in_built_in_types(detector, clip):
    for gray, label in clip[:300:20]:
        pupil = detector.detect(gray)
        assert pupil.found is True
        assert pupil.confidence > 0.9
        assert error(pupil, label) < CLEAR_EYE_ERROR_PX
        assert pupil.ellipse[2:4] == pytest.approx(label[2:4], rel=0.07)
        assert {type(value) for value in (*pupil[:3], *pupil.ellipse, pupil.outline_support)} == {float}


@pytest.mark.parametrize("degrees", [20, 70, 135])
def test_the_angle_is_the_major_axis_from_x_towards_y(detector, degrees):
    image = np.full((192, 192), 190, np.uint8)
    for axes, level in ((84, 60), 120), ((36, 25), 30):
        cv2.ellipse(image, ((96, 96), axes, degrees), level, -1, cv2.LINE_AA)
    assert detector.detect(image).ellipse.angle == pytest.approx(degrees, abs=5)


def test_reflections_that_break_the_outline_are_seen_through(detector):
    frames = list(render_clip(seed=5, frames=60, reflections=range(60)))
    pupils = [(detector.detect(gray), label) for gray, label in frames]
    assert np.mean([pupil.found and error(pupil, label) < 5 for pupil, label in pupils]) > 0.9


def test_the_confidence_is_calibrated_on_unseen_simulated_eyes(detector):
    answers = [(detector.detect(gray), label) for gray, label in map(render_eye, range(500))]
    hits = np.array([label is not None and error(pupil, label) <= 5 for pupil, label in answers])
    confidence = np.array([pupil.confidence for pupil, _ in answers])
    assert abs(confidence.mean() - hits.mean()) < 0.08
    assert hits[confidence > 0.9].mean() > 0.93
    assert hits[confidence < 0.1].mean() < 0.15


def test_closed_eyes_skin_noise_and_black_are_not_found(detector, clip, rng):
    closed = [gray for gray, label in clip if label is None][4:-4]
    skin = [cv2.resize(rng.normal(150, 15, (6, 6)), (192, 192), interpolation=cv2.INTER_CUBIC) for _ in range(20)]
    noise = [rng.normal(level, spread, (192, 192)) for level in (5, 128) for spread in (2, 60) for _ in range(10)]
    assert closed
    for image in [*closed, *skin, *noise, np.zeros((192, 192)), np.full((192, 192), 255)]:
        pupil = detector.detect(image.clip(0, 255).astype(np.uint8))
        assert (pupil.found, pupil.ellipse) == (False, None)
        assert math.isfinite(pupil.x + pupil.y)


@pytest.mark.parametrize(
    "saved",
    [
        lambda gray: np.dstack([gray] * 3),
        lambda gray: np.dstack([gray] * 3 + [np.full_like(gray, 255)]),
        lambda gray: gray[..., None],
        lambda gray: gray.astype(np.uint16) << 8,
        lambda gray: gray.astype(">u2") << 4,
        np.asfortranarray,
        lambda gray: np.repeat(gray, 2, axis=1)[:, ::2],
        lambda gray: np.frombuffer(gray.tobytes(), np.uint8).reshape(gray.shape),
    ],
    ids=["colour", "alpha", "one channel", "16 bit", "12 bit", "column-major", "strided", "read-only"],
)
def test_other_forms_of_an_image_give_the_same_pupil(detector, eye, saved):
    assert detector.detect(saved(eye.gray)) == detector.detect(eye.gray)


def test_an_upside_down_eye(detector, eye):
    pupil = detector.detect(eye.gray[::-1, ::-1])
    assert error((191 - pupil.x, 191 - pupil.y), eye.label) < CLEAR_EYE_ERROR_PX


@pytest.mark.parametrize("scale", [0.4, 3, 20])
def test_small_and_huge_images(detector, eye, scale):
    image = cv2.resize(eye.gray, None, fx=scale, fy=scale)
    pupil = detector.detect(image)
    centre = np.add(pupil[:2], 0.5) * 192 / len(image) - 0.5
    assert error(centre, eye.label) < CLEAR_EYE_ERROR_PX


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (1, 16384), (16384, 1)])
def test_degenerate_images_hold_no_pupil(detector, shape, rng):
    assert not detector.detect(rng.integers(0, 256, shape, np.uint8)).found


def test_only_the_roi_is_read_and_the_answer_is_in_whole_frame_pixels(detector, eye):
    twins = np.hstack([eye.gray, eye.gray])
    for left in 0, 192:
        pupil = detector.detect(twins, roi=(left, -5, left + 191, 500))
        assert error((pupil.x - left, pupil.y), eye.label) < CLEAR_EYE_ERROR_PX
        assert pupil.ellipse[:2] == pupil[:2]


@pytest.mark.parametrize("near", [(5, 5, 20, 20), (1e30, 0, 1e30, 1e30), (np.nan,) * 4, (0, 0, 0, 0), (9, 9, -4, 4)])
def test_a_useless_hint_costs_only_time(detector, eye, near):
    assert error(detector.detect_near(eye.gray, Ellipse(*near, 0)), eye.label) < CLEAR_EYE_ERROR_PX


@pytest.mark.parametrize(
    ("image", "roi", "cause"),
    [
        (None, None, "numpy array, not NoneType"),
        (np.zeros((0, 9), np.uint8), None, "1 to 16384 px, not 9x0"),
        (np.zeros((1, 16385), np.uint8), None, "1 to 16384 px"),
        (np.zeros(9, np.uint8), None, "must be grey"),
        (np.zeros((9, 9, 2), np.uint8), None, "must be grey"),
        (np.zeros((9, 9)), None, "uint8 or uint16, not float64"),
        (np.zeros((9, 9), np.uint8), (9, 0, 20, 5), "holds no pixel"),
        (np.zeros((9, 9), np.uint8), (0, 0, -2, 5), "holds no pixel"),
    ],
)
def test_bad_input_names_its_cause(detector, image, roi, cause):
    with pytest.raises(InputError, match=cause):
        detector.detect(image, roi)


@pytest.mark.parametrize(("name", "least"), [("meye-human", 0.98), ("inp-itmo", 0.94), ("teyed-dikablis", 0.93)])
def test_real_eyes(detector, shared_data, name, least):
    folder = shared_data / "eyes" / name
    labels = pd.read_csv(folder / "labels.csv").query("visible == 1")
    pupils = np.array([detector.detect(cv2.imread(str(folder / file)))[:2] for file in labels.file])
    assert (np.hypot(*(pupils - labels[["x", "y"]].to_numpy()).T) <= 5).mean() >= least


def test_the_example_in_the_manual():
    manual, names = (Path(__file__).parents[2] / "docs" / "detector.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert names["number"] == 29
