import cv2
import numpy as np
import pytest

from fernsight.errors import bad_input
from fernsight.scene.map_finder import MapFinder

from .scenery import drawn_map, paste

CLUTTER = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (360, 480), np.uint8), (0, 0), 1.5)
UPRIGHT = [[100, 60], [400, 60], [400, 285], [100, 285]]
POSES = {
    "upright": UPRIGHT,
    "small": [[300, 100], [440, 110], [435, 215], [292, 205]],
    "upside down": [[350, 320], [90, 250], [140, 50], [400, 120]],
    "slanted": [[130, 180], [350, 180], [420, 310], [60, 310]],
    "partly outside": [[200, 150], [600, 150], [600, 450], [200, 450]],
}


@pytest.fixture(scope="module")
def finder():
    return MapFinder(drawn_map(0))


@pytest.mark.parametrize("corners", POSES.values(), ids=POSES)
def test_the_map_is_found_where_it_is(finder, corners):
    np.testing.assert_allclose(finder.outline(paste(CLUTTER, drawn_map(0), corners)), corners, atol=6)


def test_it_is_not_found_where_it_is_absent(finder):
    another, mirrored = (paste(CLUTTER, image, UPRIGHT) for image in (drawn_map(1), drawn_map(0)[:, ::-1]))
    for gray in (CLUTTER, another, mirrored, np.zeros((360, 480), np.uint8), CLUTTER[:2, :2]):
        assert finder.outline(gray) is None


def test_in_real_streets(finder, shared_data):
    photos = sorted((shared_data / "formats" / "street-camvid" / "val").glob("*.png"))
    for photo, corners in zip(photos, list(POSES.values())[1:4], strict=True):
        gray = cv2.imread(str(photo), cv2.IMREAD_GRAYSCALE)
        assert finder.outline(gray) is None
        np.testing.assert_allclose(finder.outline(paste(gray, drawn_map(0), corners)), corners, atol=6)


def test_a_blank_reference_is_refused():
    with pytest.raises(bad_input(), match="too little detail"):
        MapFinder(np.full((300, 300), 200, np.uint8))
