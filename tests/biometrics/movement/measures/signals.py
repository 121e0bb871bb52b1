"""Signals whose measures can be worked out by hand."""

import numpy as np

from fernsight_biometrics import Gaze
from fernsight_biometrics.movement.measures import measure
from fernsight_biometrics.recording import Recording

RATE_HZ = 250
T = np.arange(8 * RATE_HZ) / RATE_HZ


def tables(position, pupil=None):
    position = position + 0j * T
    return measure(Recording.analyse(Gaze(T, position.real, position.imag, pupil), RATE_HZ))


def saccade(at_s, peak=400.0, rising_s=0.02, falling_s=0.04):
    """Degrees along a saccade whose speed rises and falls evenly. It covers peak * (rising_s + falling_s) / 2."""
    rising, falling = np.clip(T - at_s, 0, rising_s), np.clip(T - at_s - rising_s, 0, falling_s)
    return peak * (rising**2 / (2 * rising_s) + falling - falling**2 / (2 * falling_s))
