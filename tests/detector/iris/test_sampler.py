import cv2
import numpy as np

from fernsight_detector.iris.sampler import IrisSampler
from fernsight_detector.rendering import render_wearing
from fernsight_detector.rendering.canvas import View
from fernsight_detector.rendering.eyeball import Pose, draw_eye


def signs_of_life(frames, rate_hz=20):
    sampler = IrisSampler()
    samples = [sampler.sample(gray, number / rate_hz) for number, gray in enumerate(frames)]
    assert sum(map(bool, samples)) > 0.8 * len(samples) * min(20 / rate_hz, 1)
    return [number / rate_hz for number, sample in enumerate(samples) if sample and sample.alive]


def test_a_saccade_is_a_sign_of_life_and_a_stare_is_none():
    alive = signs_of_life(render_wearing(0, 1, [(0, 0)] * 30 + [(6, 0)] * 30))
    assert alive and alive[0] >= 1.5 and alive[-1] <= 2.2


def test_a_pupil_that_widens_is_a_sign_of_life_and_a_picture_that_comes_nearer_is_none():
    def drawn(pupil_radius):
        eye = draw_eye(1, View(192, 192, 96, 96, 40, 0.0), Pose(0.0, 0.0, 1.0, pupil_radius), 0)
        return np.clip(170 * eye.radiance, 0, 255).astype(np.uint8)

    growth, still = np.exp(np.linspace(0, 0.3, 24)), drawn(0.3)
    assert signs_of_life([drawn(0.3 * factor) for factor in growth])
    zooms = (cv2.getRotationMatrix2D((96, 96), 0, factor) for factor in growth)
    assert signs_of_life([cv2.warpAffine(still, zoom, still.shape) for zoom in zooms]) == []


def test_a_picture_that_is_moved_turned_and_tilted_never_lives():
    (still,), rng = render_wearing(0, 1, [(0, 0)]), np.random.default_rng(0)
    frames = []
    for x, y, turn, zoom, tilt in np.cumsum(rng.normal(0, (0.7, 0.7, 0.7, 0.006, 0.004), (120, 5)), axis=0):
        warp = cv2.getRotationMatrix2D((96, 96), turn, np.exp(zoom)) + np.array([[tilt, 0, x], [0, 0, y]])
        moved = cv2.warpAffine(still, warp, still.shape, borderMode=cv2.BORDER_REFLECT)
        frames.append(np.clip(moved + rng.normal(0, 1.5, still.shape), 0, 255).astype(np.uint8))
    assert signs_of_life(frames) == []


def test_about_twenty_frames_a_second_are_read():
    (gray,), sampler = render_wearing(0, 1, [(0, 0)]), IrisSampler()
    assert 19 <= sum(bool(sampler.sample(gray, number / 200)) for number in range(200)) <= 23
