"""The shipped population: what was measured, and the same recordings degraded to other devices' rates and noise."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..gaze import Gaze
from .population import Population

CREDIT = (
    "Aggregate statistics of BioEye 2015 (Komogortsev and Rigas) and of the campus errand recordings of Hoppe, "
    "Loetscher, Morey and Bulling, 2018 (BSD-3-Clause)."
)
_HEADSET_NOISE_DEG = (0.03, 0.09)


def build_shipped(lab: Mapping[str, Sequence[Gaze]], walking: Mapping[str, Sequence[Gaze]]) -> Population:
    """lab: clean gaze at 250 Hz. walking: a headset's gaze at 60 Hz.

    Derived models supply a whitening for their rate, but no signal is in their domain.
    """
    rng = np.random.default_rng(0)
    models = [*Population.fit(lab).models, *Population.fit(walking).models]
    for rate_hz in 200, 120:
        degraded = {}
        for person, recordings in lab.items():
            degraded[person] = [_resampled(gaze, rate_hz, rng) for gaze in recordings]
        models += Population.fit(degraded).as_derived().models
    halved = {
        person: [Gaze(g.t[::2], g.x[::2], g.y[::2], g.pupil[::2]) for g in own] for person, own in walking.items()
    }
    models += Population.fit(halved).as_derived().models
    return Population.of(models, CREDIT)


def _resampled(gaze: Gaze, rate_hz: float, rng: np.random.Generator) -> Gaze:
    """Each recording gets its own noise, so that the metric learns not to lean on a headset's fit."""
    t = np.arange(gaze.t[0], gaze.t[-1], 1 / rate_hz)
    t += rng.uniform(-0.1, 0.1, len(t)) / rate_hz
    noise = rng.normal(0, rng.uniform(*_HEADSET_NOISE_DEG), (2, len(t)))
    return Gaze(t, np.interp(t, gaze.t, gaze.x) + noise[0], np.interp(t, gaze.t, gaze.y) + noise[1])
