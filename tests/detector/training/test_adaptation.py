from pathlib import Path

import numpy as np
import pytest

from fernsight_detector import Ellipse, InputError
from fernsight_detector.model import Model
from fernsight_detector.pupil import LabelledImage
from fernsight_detector.training import adaptation, images
from fernsight_detector.training.adaptation import adapt, distinct_poses


@pytest.fixture(autouse=True)
def few_simulated_images(monkeypatch):
    monkeypatch.setattr(adaptation, "_SIMULATED_IMAGES", 400)


def wandering(eye, count):
    """The eye at many places in the frame."""
    for dx, dy in np.random.default_rng(1).integers(-25, 25, (count, 2)):
        label = eye.label._replace(x=eye.label.x + dx, y=eye.label.y + dy)
        yield LabelledImage(np.roll(eye.gray, (dy, dx), (0, 1)), label)


def test_a_weak_model_is_tuned_and_kept(eye, monkeypatch):
    monkeypatch.setattr(adaptation, "_PASSES", 25)
    monkeypatch.setattr(adaptation, "_RATE", 0.003)
    result = adapt(Model.load(Path(__file__).parents[1] / "version-1.ferns"), wandering(eye, 80))
    assert result.after.rescued > result.before.rescued
    assert result.model is not None


def test_a_result_that_is_no_better_is_dropped(detector, eye, monkeypatch):
    monkeypatch.setattr(adaptation, "_RATE", 0.3)
    result = adapt(detector.model, wandering(eye, 80))
    assert result.after.rescued < result.before.rescued
    assert result.model is None


def test_one_long_fixation_is_too_little(detector, eye):
    with pytest.raises(InputError, match="only 1 distinct eye positions"):
        adapt(detector.model, [eye] * 500)


def test_a_long_recording_is_thinned_evenly(eye):
    kept = distinct_poses(LabelledImage(eye.gray, Ellipse(5 * step, 0, 30, 30, 0)) for step in range(9000))
    assert 500 <= len(kept) <= 1000
    assert len(set(np.diff([pose.label.x for pose in kept]))) == 1


def test_own_images_are_sampled_shrunk_and_given_an_outline(eye, rng, monkeypatch):
    monkeypatch.setattr(images, "MOST_OWN_IMAGES", 3)
    centre = Ellipse(4 * eye.label.x + 1.5, 4 * eye.label.y + 1.5, np.nan, np.nan, np.nan)
    sample = images.sample_own([LabelledImage(eye.gray.repeat(4, 0).repeat(4, 1), centre)] * 8, rng)
    assert [gray.shape for gray, _ in sample] == [(256, 256)] * 3
    assert sample[0].label[:4] == pytest.approx(np.multiply(eye.label[:4], 256 / 192), abs=2)
