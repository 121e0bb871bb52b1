"""The pattern of one person's iris, which stays the same through any wearing, gaze and pupil size."""

from functools import lru_cache

import cv2
import numpy as np

from fernsight_detector.rendering.canvas import log_uniform

_ROWS, _COLUMNS = 48, 320


@lru_cache(maxsize=8)
def stroma(iris: int) -> np.ndarray:
    """Log reflectance (rows, columns): from the pupil's edge out to the limbus, and once around."""
    rng = np.random.default_rng([iris, 3])

    def field(rows: int, columns: int) -> np.ndarray:
        coarse = np.tile(rng.standard_normal((rows, columns), np.float32), 3)  # so that it joins up
        return cv2.resize(coarse, (3 * _COLUMNS, _ROWS), interpolation=cv2.INTER_CUBIC)[:, _COLUMNS:-_COLUMNS]

    outward = np.linspace(0, 1, _ROWS, dtype=np.float32)[:, None]
    collarette = rng.uniform(0.22, 0.45) + 0.04 * field(1, int(rng.integers(12, 30)))
    near_collarette = np.exp(-(((outward - collarette) / 0.25) ** 2))
    fibres = field(int(rng.integers(2, 5)), int(rng.integers(50, 130)))
    crypts = -np.maximum(field(int(rng.integers(6, 11)), int(rng.integers(25, 50))) - 0.9, 0)
    pattern = rng.uniform(0.4, 1) * fibres + rng.uniform(0.5, 3) * crypts * near_collarette
    pattern += rng.uniform(0.3, 1) * field(5, 18) + rng.uniform(0.2, 0.7) * field(12, 60)
    pattern += rng.uniform(0, 2) * np.exp(-(((outward - collarette) / 0.07) ** 2))
    return (log_uniform(rng, 0.025, 0.1) * pattern * (1 - 0.45 * outward)).astype(np.float32)


def stretched(
    pattern: np.ndarray, of_pupil: complex | np.ndarray, of_limbus: np.ndarray, pupil_radius: float
) -> np.ndarray:
    """The pattern at points that are given as x + iy, both in the pupil's frame and in the limbus's.

    Unlike a rubber sheet, tissue near a wide pupil is squeezed more than the rest.
    """
    beyond, within = np.maximum(np.abs(of_pupil) - 1, 0) * pupil_radius, np.maximum(1 - np.abs(of_limbus), 0)
    outward = (beyond / (beyond + within + 1e-6)) ** (1.15 - 0.4 * pupil_radius)
    bearing = np.angle((1 - outward) * pupil_radius * of_pupil + outward * of_limbus) % (2 * np.pi)
    columns, rows = (bearing * _COLUMNS / (2 * np.pi)).astype(np.float32), (outward * (_ROWS - 1)).astype(np.float32)
    return cv2.remap(pattern, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
