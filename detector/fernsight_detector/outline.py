"""Refines an estimated ellipse on whatever part of the pupil's edge is visible.

Arrays run over the rays last and hold float32, so that numba works on many rays at once.
"""

import numpy as np
from numpy import float32, uint64

from fernsight_detector.fitting import Estimate
from fernsight_detector.kernels import kernel

_RAYS, _SAMPLES = 40, 13
_SPACING = 0.045
"""Between the samples of a ray, in radii."""
_SMALLEST_SPACING_PX = 0.6
_BEARINGS = np.arange(_RAYS, dtype=np.float32) * (2 * np.pi / _RAYS)
_HARMONICS = np.array(
    [np.cos(_BEARINGS), np.sin(_BEARINGS), _BEARINGS**0, np.cos(2 * _BEARINGS), np.sin(2 * _BEARINGS)]
)
"""How each ray's edge moves, in radii, with x, y, log radius, stretch and shear."""
_EDGE_NOISE = 0.04
"""In radii. Larger than one ray's own noise, since neighbouring rays err together."""


@kernel()
def fit_outline(gray: np.ndarray, estimate: Estimate) -> tuple[Estimate, float]:
    """The refined estimate, and the share of its outline that was seen as an edge."""
    elongation = np.hypot(estimate.stretch, estimate.shear) + 1e-9
    mean, spread = estimate.radius * np.cosh(elongation), estimate.radius * np.sinh(elongation) / elongation
    xx, xy, yy = mean + spread * estimate.stretch, spread * estimate.shear, mean - spread * estimate.stretch
    spacing = max(_SPACING, _SMALLEST_SPACING_PX / estimate.radius)
    offsets, seen = _find_edges(sample_rays(gray, estimate.x, estimate.y, xx, xy, yy, spacing))
    change, support = _fit_harmonics(offsets, seen, (_EDGE_NOISE / (estimate.error / estimate.radius + 0.01)) ** 2)
    refined = Estimate(
        estimate.x + spacing * (xx * change[0] + xy * change[1]),
        estimate.y + spacing * (xy * change[0] + yy * change[1]),
        estimate.radius * np.exp(spacing * change[2]),
        estimate.stretch + spacing * change[3],
        estimate.shear + spacing * change[4],
        estimate.presence,
        estimate.error,
    )
    return refined, support


@kernel()
def sample_rays(gray: np.ndarray, x: float, y: float, xx: float, xy: float, yy: float, spacing: float) -> np.ndarray:
    """Grey levels across the outline, shaped (_SAMPLES, _RAYS); zero on rays that leave the image."""
    profiles, pixels, stride = np.zeros((_SAMPLES, _RAYS), np.float32), gray.ravel(), gray.shape[1]
    inner, outer = 1 - spacing * (_SAMPLES // 2), 1 + spacing * (_SAMPLES // 2)
    right, bottom = gray.shape[1] - 1.01, gray.shape[0] - 1.01
    for ray in range(_RAYS):
        dx, dy = xx * _HARMONICS[0, ray] + xy * _HARMONICS[1, ray], xy * _HARMONICS[0, ray] + yy * _HARMONICS[1, ray]
        if not (0.01 < x + inner * dx < right and 0.01 < x + outer * dx < right):
            continue
        if not (0.01 < y + inner * dy < bottom and 0.01 < y + outer * dy < bottom):
            continue
        # Positions are in 1/65536 px.
        at_x, at_y = int((x + inner * dx) * 65536), int((y + inner * dy) * 65536)
        step_x, step_y = int(spacing * dx * 65536), int(spacing * dy * 65536)
        for sample in range(_SAMPLES):
            corner, across, down = (at_y >> 16) * stride + (at_x >> 16), at_x & 65535, at_y & 65535
            upper = pixels[uint64(corner)] * (65536 - across) + pixels[uint64(corner + 1)] * across
            lower = pixels[uint64(corner + stride)] * (65536 - across) + pixels[uint64(corner + stride + 1)] * across
            profiles[sample, ray] = float32(upper * (65536 - down) + lower * down) * float32(2.0**-32)
            at_x, at_y = at_x + step_x, at_y + step_y
    return profiles


@kernel(error_model="numpy")
def _find_edges(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each ray's rise from dark to bright, in samples from its middle, and whether it looks like the others'."""
    rays = uint64(profiles.shape[1])
    peaks, rises = np.full(rays, 3, np.float32), np.zeros(rays, np.float32)
    for at in range(3, _SAMPLES - 3):
        for ray in range(rays):
            rise = profiles[at + 1, ray] + profiles[at + 2, ray] - profiles[at - 1, ray] - profiles[at - 2, ray]
            peaks[ray] = float32(at) if rise > rises[ray] else peaks[ray]
            rises[ray] = max(rise, rises[ray])
    # The centroid of the slopes around the peak moves smoothly with the edge, where the peak would flicker.
    mass, moment = np.full(rays, 1e-6, np.float32), np.zeros(rays, np.float32)
    for at in range(1, _SAMPLES - 1):
        for ray in range(rays):
            slope = max(profiles[at + 1, ray] - profiles[at - 1, ray] - float32(0.15) * rises[ray], float32(0))
            slope *= float32(abs(peaks[ray] - float32(at)) <= float32(2))
            mass[ray] += slope
            moment[ray] += slope * float32(at - _SAMPLES // 2)
    typical = float(median(rises))
    return moment / mass, (rises > max(0.4 * typical, 2.0)) & (rises < 2.5 * typical)


@kernel()
def median(values: np.ndarray) -> float32:
    """Of values that are not negative. By counting, which for so few values is quicker than sorting."""
    middle = float32(0)
    for value in values:
        below = np.int32(0)
        for other in range(uint64(len(values))):
            below = np.int32(below + (values[other] < value))
        middle = max(middle, value * float32(below <= len(values) // 2))
    return middle


@kernel(fastmath={"reassoc", "contract"})
def _fit_harmonics(offsets: np.ndarray, seen: np.ndarray, prior: float) -> tuple[np.ndarray, float]:
    """Robust least squares, in samples. `prior`, in rays, holds on to the estimate where edges are missing."""
    change, weights, system = np.zeros(5, np.float32), np.empty(_RAYS, np.float32), np.empty((5, 6), np.float32)
    for tolerance in (3.0, 2.0, 1.5):
        for ray in range(_RAYS):
            miss = offsets[ray]
            for term in range(5):
                miss -= change[term] * _HARMONICS[term, ray]
            closeness = max(float32(1) - miss * miss * float32(tolerance**-2), float32(0))
            weights[ray] = float32(seen[ray]) * closeness * closeness
        for row in range(5):
            for column in range(row + 1):
                system[row, column] = system[column, row] = _weighted_dot(weights, _HARMONICS[row], _HARMONICS[column])
            system[row, row] += prior + 1e-3
            system[row, 5] = _weighted_dot(weights, _HARMONICS[row], offsets)
        change = solve(system)
    return change, np.float64(weights.sum()) / _RAYS


@kernel(inline="always")
def _weighted_dot(weights: np.ndarray, first: np.ndarray, second: np.ndarray) -> float32:
    total = float32(0)
    for ray in range(_RAYS):
        total += weights[ray] * first[ray] * second[ray]
    return total


@kernel(error_model="numpy")
def solve(system: np.ndarray) -> np.ndarray:
    """Gauss-Jordan, in place, on a positive definite 5x6 [A | b]; LAPACK's overhead would exceed the whole fit."""
    for pivot in range(5):
        for row in range(5):
            factor = system[row, pivot] / system[pivot, pivot] * float32(row != pivot)
            for column in range(6):
                system[row, column] -= factor * system[pivot, column]
    solution = np.empty(5, system.dtype)
    for row in range(5):
        solution[row] = system[row, 5] / system[row, row]
    return solution
