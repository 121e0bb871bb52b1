"""Damps a centre's noise without delaying a saccade."""


def damped(centre: complex, last: complex, noise_px: float, hold: float) -> complex:
    """Holds back the share `hold` of a step that is well under `noise_px`, and nothing of one well over it."""
    step = centre - last
    return centre - step * hold / (1 + (abs(step) / noise_px) ** 4)
