"""Circular binary features (Fuhl et al. 2018, section 3.1).

A feature is a row of (angle in radians, near distance, far distance, margin). It is true where the pixel at the
far distance along the angle is brighter than the one at the near distance by more than the margin. The paper's
features have a margin of 0.
"""

import numpy as np
from numpy.random import Generator


def transformed(features: np.ndarray, scale: float = 1.0, rotation: float = 0.0) -> np.ndarray:
    """The same features for an image that is scaled, and turned by `rotation` radians from +x towards +y."""
    return np.asarray(features * (1, scale, scale, 1) + (rotation, 0, 0, 0), np.float32)


def to_taps(features: np.ndarray) -> np.ndarray:
    """Features as integer rows of (near y, near x, far y, far x, margin)."""
    angle, near, far, margin = np.moveaxis(features.astype(np.float64), -1, 0)
    sin, cos = np.sin(angle), np.cos(angle)
    return np.rint(np.stack([near * sin, near * cos, far * sin, far * cos, margin], axis=-1)).astype(np.int64)


def reach_of(taps: np.ndarray) -> int:
    """How many pixels from its centre a set of taps reads."""
    return int(np.abs(taps[..., :4]).max())


def random_features(rng: Generator, count: int, reach: int, typical_margin: float = 0.0) -> np.ndarray:
    """Features with any angle and two distances at least a pixel apart, shaped (count, 4)."""
    near = (reach - 1) * rng.random(count) ** 1.5
    far = rng.uniform(near + 1, reach)
    margin = np.rint(rng.laplace(0, 1, count) * typical_margin).clip(-100, 100)
    return np.stack([rng.uniform(0, 2 * np.pi, count), near, far, margin], axis=1).astype(np.float32)
