import cv2
import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from fernsight_detector import Detector, Ellipse, InputError
from fernsight_detector.iris import rays, rubber_sheet
from fernsight_detector.iris.model import SHIPPED_IRIS_MODEL, IrisModel
from fernsight_detector.iris.reader import COLUMNS, IrisReader
from fernsight_detector.model import SHIPPED_MODEL
from fernsight_detector.rendering.canvas import View
from fernsight_detector.rendering.eyeball import Pose, draw_eye

READER = IrisReader()


def eye(face, radius=45, openness=1.0, pupil_radius=0.35):
    side = round(4.4 * radius)
    drawing = draw_eye(face, View(side, side, side / 2, side / 2, radius), Pose(0.1, 0, openness, pupil_radius), iris=7)
    return np.clip(170 * cv2.GaussianBlur(drawing.radiance, (0, 0), 0.7), 0, 255).astype(np.uint8), drawing


@pytest.mark.parametrize("radius", [28, 45, 95])
def test_the_limbus_is_found_at_any_size(radius):
    eyes = [eye(face, radius) for face in range(12)]
    errors = [READER.read(gray, truth.pupil).diameter / truth.limbus.major - 1 for gray, truth in eyes if truth.pupil]
    assert np.median(np.abs(errors)) < 0.05


def test_lids_are_masked():
    wide, narrow = (
        READER.read(gray, truth.pupil).strip for gray, truth in (eye(1, openness=1.2), eye(1, openness=0.7))
    )
    assert np.count_nonzero(narrow) < 0.85 * np.count_nonzero(wide)


def test_upside_down_gives_the_same_strip_half_way_round():
    gray, truth = eye(1)
    last = len(gray) - 1
    turned = READER.read(gray[::-1, ::-1], truth.pupil._replace(x=last - truth.pupil.x, y=last - truth.pupil.y))
    difference = np.roll(turned.strip, COLUMNS // 2, 1).astype(int) - READER.read(gray, truth.pupil).strip
    assert np.mean(np.abs(difference) > 1) < 0.01


def test_blur_is_measured():
    gray, _ = eye(1)
    sharp, soft = (READER.read(g, Detector().detect(g).ellipse).blur for g in (gray, cv2.GaussianBlur(gray, (0, 0), 3)))
    assert sharp < 0.12 and soft > 0.16


def test_unwrapping_equals_its_slow_twin():
    gray, outline = np.random.default_rng(0).integers(0, 256, (60, 80), np.uint8), Ellipse(40.3, 28.1, 20, 12, 30)
    basis, steps = rays.harmonics(16), np.linspace(0, 1, 5)
    turn = np.exp(1j * np.radians(outline.angle))
    circle = (basis[1] + 1j * basis[2]) / turn
    points = complex(*outline[:2]) + np.outer((10 * circle.real + 6j * circle.imag) * turn, 1 + steps)
    expected = map_coordinates(gray.astype(float), [points.imag, points.real], order=1)
    np.testing.assert_allclose(
        rays.unwrap(gray, rays.frame_of(outline), basis, np.ones(16), steps), expected, atol=1e-3
    )


def test_the_model_is_small_says_how_it_was_made_and_is_checked(tmp_path):
    assert SHIPPED_IRIS_MODEL.stat().st_size < 5e6
    assert "simulated eyes, seed" in READER.model.recipe
    cut = READER.model._replace(finder=READER.model.finder._replace(entry=READER.model.finder.entry[1:]))
    (tmp_path / "cut.iris").write_bytes(cut.to_bytes())
    for path, cause in (tmp_path / "cut.iris", "shape"), (SHIPPED_MODEL, "another kind"):
        with pytest.raises(InputError, match=cause):
            IrisModel.load(path)


def test_a_strips_columns_run_from_the_pupils_edge_to_the_limbus_and_lean_towards_its_centre():
    basis, frame = rays.harmonics(8), rays.frame_of(Ellipse(50.0, 50.0, 20.0, 20.0, 0.0))
    starts, spans, _ = rubber_sheet.columns(frame, np.array([np.log(3), 0, 0, 0, 0]), basis)
    np.testing.assert_allclose([starts, spans], [basis[1:3], 2 * basis[1:3]], atol=1e-9)
    starts, spans, _ = rubber_sheet.columns(frame, np.array([np.log(3), 0.2, 0, 0, 0]), basis)  # a limbus towards +x
    ends = starts + spans
    cosines = ends[0] / np.hypot(*ends)
    np.testing.assert_allclose(np.hypot(*ends), 3 * np.exp(0.2 * cosines))
    assert (cosines > basis[1]).all()
