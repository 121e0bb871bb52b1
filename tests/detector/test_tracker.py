import math

import numpy as np
import pytest

from fernsight_detector import Tracker


def test_it_follows_saccades_without_lag_and_returns_at_once_after_a_blink(detector, clip):
    tracker = Tracker(detector)
    pupils = [tracker.update(gray, frame / 120) for frame, (gray, _) in enumerate(clip)]
    open_frames = [*range(315), *range(348, 360)]
    assert all(pupils[frame].found for frame in open_frames)
    assert max(math.dist(pupils[frame][:2], clip[frame].label[:2]) for frame in open_frames) < 1.2
    assert not any(pupil.found for pupil in pupils[326:337])


def test_it_is_steadier_than_single_frames(detector, eye, rng):
    tracker = Tracker(detector)
    noisy = [(eye.gray + rng.normal(0, 4, eye.gray.shape)).clip(0, 255).astype(np.uint8) for _ in range(80)]
    single = np.diff([detector.detect(gray)[:2] for gray in noisy], axis=0).std()
    tracked = np.diff([tracker.update(gray, frame / 120)[:2] for frame, gray in enumerate(noisy)], axis=0).std()
    assert tracked < 0.8 * single


@pytest.mark.parametrize("later", [0.008, 0.0, -50.0, 9.0, math.nan])
def test_a_jump_of_the_eye_the_clock_or_the_image_size_is_followed_in_the_same_frame(detector, eye, later):
    tracker = Tracker(detector)
    tracker.update(eye.gray, 0.0)
    moved = np.pad(eye.gray, ((70, 0), (120, 0)), "edge")
    assert math.dist(tracker.update(moved, later)[:2], (eye.label.x + 120, eye.label.y + 70)) < 1


def test_near_chooses_between_two_pupils(detector, eye):
    twins = np.hstack([eye.gray, eye.gray])
    for left in 0, 192:
        near = eye.label._replace(x=eye.label.x + left + 4)
        assert Tracker(detector).update(twins, 0.0, near=near).x == pytest.approx(eye.label.x + left, abs=1)
