"""The same gaze as another wearing or another tracker might have given it."""

from dataclasses import replace

import numpy as np

from ..gaze import Gaze


def noisier(gaze: Gaze, noise_deg: float | np.ndarray, rng: np.random.Generator) -> Gaze:
    """noise_deg: the standard deviation of the white noise that is added, for both axes or for each."""
    x, y = rng.normal(0, noise_deg, (len(gaze), 2)).T
    return replace(gaze, x=gaze.x + x, y=gaze.y + y)


def filtered(gaze: Gaze, weight: float) -> Gaze:
    """Each sample takes `weight` from each of its neighbours, as a tracker's own smoothing does."""
    x, y, pupil = (np.convolve(one, [weight, 1 - 2 * weight, weight], "same") for one in (gaze.x, gaze.y, gaze.pupil))
    return replace(gaze, x=x, y=y, pupil=pupil)


def recalibrated(gaze: Gaze, matrix: np.ndarray) -> Gaze:
    """matrix (2, 2): the gain, rotation and shear of the new calibration."""
    x, y = matrix @ np.array([gaze.x, gaze.y])
    return replace(gaze, x=x, y=y)


def as_headset(gaze: Gaze, rate_hz: float, rng: np.random.Generator) -> Gaze:
    """A desk tracker's clean gaze at a headset's rate. Each recording gets its own noise, as each fit has."""
    t = np.arange(gaze.t[0], gaze.t[-1], 1 / rate_hz)
    resampled = Gaze(t, np.interp(t, gaze.t, gaze.x), np.interp(t, gaze.t, gaze.y))
    return noisier(resampled, rng.uniform(0.04, 0.085), rng)


def other_wearings(gaze: Gaze, rng: np.random.Generator) -> list[Gaze]:
    """One each with more noise, with smoothing, and with another calibration, drawn from what headsets show."""
    noise_deg = np.exp(rng.uniform(np.log(0.03), np.log(0.25))) * rng.lognormal(0, 0.2, 2)
    calibration = np.diag(rng.lognormal(0, 0.15, 2)) * rng.lognormal(0, 0.2) + rng.normal(0, 0.1, (2, 2))
    return [noisier(gaze, noise_deg, rng), filtered(gaze, rng.uniform(0.1, 0.33)), recalibrated(gaze, calibration)]
