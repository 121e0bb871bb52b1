"""Simulated gaze of distinct simulated people, for demonstrations and tests. It proves no accuracy."""

import numpy as np

from .gaze import Gaze


def simulate_gaze(person: int, seconds: float, seed: int = 0, rate_hz: float = 120.0) -> Gaze:
    """A person looking about, from t = 0. `person` fixes the traits, and `seed` what they happen to do."""
    traits, rng = np.random.default_rng([1, person]), np.random.default_rng([2, person, seed])

    def trait(typical: float, spread: float, size: int = 1) -> np.ndarray:
        return typical * np.exp(traits.uniform(-spread, spread, size))

    slowness, skew, overshoot = trait(1, 0.3, 4), trait(1, 0.4, 4), trait(0.3, 0.9, 4)  # by direction
    curvature, drift = traits.uniform(-0.12, 0.12, 4), complex(*traits.uniform(-0.8, 0.8, 2))
    reach, noise = trait(6, 0.4, 2), trait(0.03, 0.6, 2)
    dwell, ringing_hz, blink_s, blink_chance, pupil_mm = (
        trait(typical, 0.35)[0] for typical in (0.28, 22, 0.16, 0.08, 4)
    )

    t = np.arange(round(seconds * rate_hz)) / rate_hz
    position = np.zeros(len(t), complex)
    here, clock = 0j, 0.0
    while clock < seconds:
        step = complex(*rng.normal(0, reach)) - 0.6 * here
        side = round(np.angle(step) / (np.pi / 2)) % 4
        flight = (0.024 + 0.0024 * abs(step)) * slowness[side] * rng.lognormal(0, 0.05)
        rest = 0.08 + rng.gamma(4, dwell / 5)
        blink = blink_s * rng.lognormal(0, 0.15) if rng.random() < blink_chance else 0.0
        span = slice(*t.searchsorted((clock, clock + flight + rest + 2 * blink)))
        since = t[span] - clock
        done = (1 - np.cos(np.pi * np.minimum(since / flight, 1) ** skew[side])) / 2
        landed = np.maximum(since - flight, 0)
        ring = overshoot[side] * np.sin(2 * np.pi * ringing_hz * landed) * np.exp(-landed / 0.02)
        path = step * (done + 4j * curvature[side] * done * (1 - done) + ring / (1 + abs(step) / 2))
        closed = np.abs(landed - rest / 2 - blink) < blink / 2
        position[span] = np.where(closed, np.nan, here + path + drift * landed)
        here += step + drift * (rest + 2 * blink)
        clock += flight + rest + 2 * blink

    x, y, flicker = rng.normal(0, [*noise, 0.004], (len(t), 3)).T
    swell = np.sin(2 * np.pi * np.outer(t, (0.07, 0.19, 0.43)) + rng.uniform(0, 7, 3)).sum(axis=1)
    pupil = np.where(np.isnan(position), np.nan, pupil_mm * (1 + 0.02 * swell + flicker))
    return Gaze(t, position.real + x, position.imag + y, pupil)
