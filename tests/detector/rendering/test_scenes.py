import cv2
import numpy as np
import pytest

from fernsight_detector.rendering import render_clip, render_eye
from fernsight_detector.rendering.canvas import View
from fernsight_detector.rendering.eyeball import Pose, draw_eye


def test_a_seed_gives_one_image():
    assert np.array_equal(render_eye(7).gray, render_eye(7).gray)
    assert render_eye(7).label != render_eye(8).label


def test_the_images_span_exposures_sizes_and_closed_eyes():
    images = [render_eye(seed) for seed in range(150)]
    levels = [np.median(gray) for gray, _ in images]
    sizes = [label.major / np.sqrt(gray.size) for gray, label in images if label]
    assert min(levels) < 25 < 220 < max(levels)
    assert min(sizes) < 0.05 < 0.35 < max(sizes)
    assert 0.1 < np.mean([label is None for _, label in images]) < 0.35
    assert {np.sign(gray.shape[0] - gray.shape[1]) for gray, _ in images} == {-1, 0, 1}


def test_the_label_is_the_ellipse_that_was_drawn():
    view = View(400, 400, 190.0, 215.0, 110.0, roll=0.5, stretch=1.2)
    errors = []
    for person in range(12):
        with_pupil, label = draw_eye(person, view, Pose(0.3, 0.0, 1.3, 0.3))[:2]
        without = draw_eye(person, view, Pose(0.3, 0.0, 1.3, 0.02)).radiance
        darkened = with_pupil / without
        mask = np.uint8(darkened < (1 + darkened.min()) / 2)
        contour = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
        (x, y), (minor, major), angle = cv2.fitEllipse(cv2.convexHull(contour))
        errors.append(np.abs(np.subtract((x, y, major, minor, (angle + 90) % 180), label)))
    assert (np.median(errors, axis=0) < (1, 1, 2.5, 2.5, 5)).all()


def test_a_clip_has_reflections_only_where_asked():
    plain, spoiled = (list(render_clip(1, 4, size=(120, 90), reflections=frames)) for frames in (range(0), range(2, 3)))
    assert plain[0].gray.shape == (90, 120)
    assert [np.array_equal(a.gray, b.gray) for a, b in zip(plain, spoiled, strict=True)] == [True, True, False, True]
    assert plain[2].label == pytest.approx(spoiled[2].label)
