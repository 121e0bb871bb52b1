import cv2
import numpy as np
import pytest

from fernsight.errors import bad_input
from fernsight.formats.camera import DUMMY_CAMERA, Camera, direction_degrees, find_camera
from fernsight.formats.tables import Table

from .pupil_messages import write_intrinsics

MATRIX = np.array([[800.0, 0, 630], [0, 790, 390], [0, 0, 1]])
RADIAL = np.array([-0.37, 0.16, 0, 0, 0.03, 0.08, -0.08, 0.14])
FISHEYE = np.array([-0.13, -0.003, -0.002, 0.002])


@pytest.mark.parametrize(("distortion", "lens"), [(RADIAL, cv2), (FISHEYE, cv2.fisheye)])
def test_it_inverts_the_projection_of_opencv(distortion, lens):
    points = np.random.default_rng(0).uniform([-0.8, -0.4, 1], [0.8, 0.4, 1], (200, 3))
    pixels = lens.projectPoints(points[:, None], np.zeros(3), np.zeros(3), MATRIX, distortion)[0][:, 0]
    norm_pos = pixels[:, 0] / 1280, 1 - pixels[:, 1] / 720
    camera = Camera(MATRIX, distortion, (1280, 720), fisheye=lens is cv2.fisheye)
    np.testing.assert_allclose(camera.degrees(*norm_pos), direction_degrees(*points.T), atol=1e-3)
    np.testing.assert_allclose(camera.norm_pos(*direction_degrees(*points.T)), norm_pos, atol=1e-5)


def test_a_place_that_the_lens_cannot_see_is_lost():
    assert np.isnan(Camera(MATRIX, [-0.44, 0.19, 0, 0, -0.04], (1280, 720)).degrees(1.5, 0.5)).all()


@pytest.mark.parametrize(
    "change", [{"camera_matrix": [[0] * 3] * 3}, {"camera_matrix": "k"}, {"resolution": [0, 1]}, {"dist_coefs": None}]
)
def test_senseless_intrinsics_are_refused(change):
    with pytest.raises(bad_input(), match="not a camera's intrinsics"):
        Camera.from_pupil(DUMMY_CAMERA.to_pupil() | change)


def test_an_export_finds_its_own_recording_and_no_other(tmp_path):
    write_intrinsics(tmp_path, DUMMY_CAMERA)
    assert find_camera(tmp_path / "exports" / "000" / "gaze_positions.csv").resolution == (1280, 720)
    assert find_camera(tmp_path / "other" / "gaze.csv") is None


def test_degrees_agree_with_those_of_pupil_cloud(shared_data):
    folder = shared_data / "formats" / "pupil-invisible-cloud"
    names = ["gaze x [px]", "gaze y [px]", "azimuth [deg]", "elevation [deg]"]
    x, y, *angles, _ = Table(folder / "gaze.csv", ["worn"]).read(names).values()
    np.testing.assert_allclose(find_camera(folder).degrees(x / 1088, 1 - y / 1080), angles, atol=0.02)
