import numpy as np
import pytest

from fernsight_detector import Detector
from fernsight_detector.rendering import render_clip


@pytest.fixture(scope="session")
def detector():
    return Detector()


@pytest.fixture(scope="session")
def clip():
    """Three simulated seconds at 120 Hz: fixations, saccades, and a blink at the end."""
    return list(render_clip(seed=3, frames=360))


@pytest.fixture
def eye(clip):
    return clip[0]


@pytest.fixture
def rng():
    return np.random.default_rng(0)
