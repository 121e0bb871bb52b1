"""How much a pupil has widened, from the image itself: a fitted outline can jump while the picture stays."""

import numpy as np

from fernsight_detector.iris import rays
from fernsight_detector.kernels import kernel
from fernsight_detector.pupil import Ellipse

_RAYS = 24
_BASIS, _REACH, _STEPS = rays.harmonics(_RAYS), np.ones(_RAYS), np.linspace(-0.45, 0.45, 25)  # in pupil radii
_LEAST_RISE, _LEAST_PAIRS = 6.0, 7


def edge_radii(gray: np.ndarray, outline: Ellipse) -> np.ndarray:
    """Where the pupil's edge lies on each ray, as a multiple of the outline; NaN where there is no clean edge."""
    return _half_levels(rays.unwrap(gray, rays.frame_of(outline), _BASIS, _REACH, _STEPS))


@kernel(error_model="numpy")
def dilation(before: np.ndarray, after: np.ndarray) -> float:
    """The log of the growth that three diameters in four show, from `edge_radii` of outlines of one shape and size."""
    half = len(before) // 2
    growth = np.log((after[:half] + after[half:]) / (before[:half] + before[half:]))
    growth = np.sort(growth[np.isfinite(growth)])
    if len(growth) < _LEAST_PAIRS:
        return 0.0
    return max(growth[len(growth) // 4], 0.0) + min(growth[-1 - len(growth) // 4], 0.0)


@kernel(error_model="numpy")
def _half_levels(values: np.ndarray) -> np.ndarray:
    radii = np.full(len(values), np.nan)
    for ray, levels in enumerate(values):
        dark, light = levels[:4].mean(), levels[-4:].mean()
        rise = light - dark
        if rise > _LEAST_RISE and levels.min() >= max(dark - rise / 2, 0) and levels.max() < light + rise / 2:
            # The dark share of the ray, which neither noise nor blur moves.
            share = np.minimum(np.maximum((light - levels) / rise, 0), 1).mean()
            radii[ray] = 1 + _STEPS[0] + share * (_STEPS[-1] - _STEPS[0])
    return radii
