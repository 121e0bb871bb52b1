"""Refines an estimated ellipse on whatever part of the pupil's edge is visible."""

import numpy as np
from numba import njit, uint64

from fernsight_detector.fitting import Estimate

_RAYS, _SAMPLES = 40, 13
_SPACING = 0.045
"""Between the samples of a ray, in radii."""
_SMALLEST_SPACING_PX = 0.6
_BEARINGS = np.arange(_RAYS) * 2 * np.pi / _RAYS
_HARMONICS = np.stack(
    [np.cos(_BEARINGS), np.sin(_BEARINGS), np.ones(_RAYS), np.cos(2 * _BEARINGS), np.sin(2 * _BEARINGS)],
    axis=1,
)
"""How each ray's edge moves, in radii, with x, y, log radius, stretch and shear."""
_EDGE_NOISE = 0.04
"""In radii. Larger than one ray's own noise, since neighbouring rays err together."""


@njit(cache=True, nogil=True)
def fit_outline(gray: np.ndarray, estimate: Estimate) -> tuple[Estimate, float]:
    """The refined estimate, and the share of its outline that was seen as an edge."""
    elongation = np.hypot(estimate.stretch, estimate.shear) + 1e-9
    mean, spread = estimate.radius * np.cosh(elongation), estimate.radius * np.sinh(elongation) / elongation
    xx, xy, yy = mean + spread * estimate.stretch, spread * estimate.shear, mean - spread * estimate.stretch
    spacing = max(_SPACING, _SMALLEST_SPACING_PX / estimate.radius)
    offsets, seen = _find_edges(_sample_rays(gray, estimate.x, estimate.y, xx, xy, yy, spacing))
    change, support = _fit_harmonics(offsets * spacing, seen, estimate.error / estimate.radius, spacing)
    refined = Estimate(
        estimate.x + xx * change[0] + xy * change[1],
        estimate.y + xy * change[0] + yy * change[1],
        estimate.radius * np.exp(change[2]),
        estimate.stretch + change[3],
        estimate.shear + change[4],
        estimate.presence,
        estimate.error,
    )
    return refined, support


@njit(cache=True, nogil=True)
def _sample_rays(
    gray: np.ndarray, x: float, y: float, xx: float, xy: float, yy: float, spacing: float
) -> np.ndarray:
    """Grey levels across the outline, shaped (_RAYS, _SAMPLES); zero on rays that leave the image."""
    profiles, one = np.zeros((_RAYS, _SAMPLES), np.float32), uint64(1)
    inner, outer = 1 - spacing * (_SAMPLES // 2), 1 + spacing * (_SAMPLES // 2)
    right, bottom = gray.shape[1] - 1.001, gray.shape[0] - 1.001
    for ray in range(_RAYS):
        dx, dy = (
            xx * _HARMONICS[ray, 0] + xy * _HARMONICS[ray, 1],
            xy * _HARMONICS[ray, 0] + yy * _HARMONICS[ray, 1],
        )
        if not (0 < x + inner * dx < right and 0 < x + outer * dx < right):
            continue
        if not (0 < y + inner * dy < bottom and 0 < y + outer * dy < bottom):
            continue
        for sample in range(_SAMPLES):
            at_x, at_y = x + (inner + sample * spacing) * dx, y + (inner + sample * spacing) * dy
            column, row = uint64(int(at_x)), uint64(int(at_y))
            across, down = at_x - int(at_x), at_y - int(at_y)
            upper = gray[row, column] * (1 - across) + gray[row, column + one] * across
            lower = gray[row + one, column] * (1 - across) + gray[row + one, column + one] * across
            profiles[ray, sample] = upper + (lower - upper) * down
    return profiles


@njit(cache=True, nogil=True)
def _find_edges(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each ray's rise from dark to bright, in samples from its middle, and whether it looks like the others'."""
    offsets, rises = np.zeros(_RAYS), np.zeros(_RAYS, np.float32)
    for ray in range(_RAYS):
        profile, peak, steepest = profiles[ray], 3, np.float32(0)
        for sample in range(3, _SAMPLES - 3):
            slope = profile[sample + 1] + profile[sample + 2] - profile[sample - 1] - profile[sample - 2]
            if slope > steepest:
                peak, steepest = sample, slope
        # The centroid of the slopes moves smoothly with the edge, where their maximum would flicker.
        mass, moment, floor = 1e-6, 0.0, 0.15 * steepest
        for sample in range(peak - 2, peak + 3):
            slope = max(profile[sample + 1] - profile[sample - 1] - floor, 0.0)
            mass, moment = mass + slope, moment + slope * (sample - _SAMPLES // 2)
        offsets[ray], rises[ray] = moment / mass, steepest
    typical = _median(rises)
    return offsets, (rises > max(0.4 * typical, 2.0)) & (rises < 2.5 * typical)


@njit(cache=True, nogil=True)
def _median(values: np.ndarray) -> float:
    """Of values that are not negative. By counting, which for so few values is quicker than sorting."""
    median = np.float32(0)
    for value in values:
        below = 0
        for other in range(uint64(len(values))):
            below += values[other] < value
        if below <= len(values) // 2:
            median = max(median, value)
    return median


@njit(cache=True, nogil=True)
def _fit_harmonics(
    offsets: np.ndarray, seen: np.ndarray, doubt: float, spacing: float
) -> tuple[np.ndarray, float]:
    """Robust least squares that holds on to the estimate, with `doubt` in radii, where edges are missing."""
    change, support = np.zeros(5), 0.0
    prior = (_EDGE_NOISE / (doubt + 0.01)) ** 2
    for tolerance in (3.0 * spacing, 2.0 * spacing, 1.5 * spacing):
        system, support = np.zeros((5, 6)), 0.0
        for ray in range(_RAYS):
            miss = offsets[ray]
            for term in range(5):
                miss -= change[term] * _HARMONICS[ray, term]
            weight = seen[ray] * max(1 - (miss / tolerance) ** 2, 0.0) ** 2
            support += weight / _RAYS
            for row in range(5):
                for column in range(5):
                    system[row, column] += weight * _HARMONICS[ray, row] * _HARMONICS[ray, column]
                system[row, 5] += weight * _HARMONICS[ray, row] * offsets[ray]
        for term in range(5):
            system[term, term] += prior
        change = _solve(system)
    return change, support


@njit(cache=True, nogil=True, error_model="numpy")
def _solve(system: np.ndarray) -> np.ndarray:
    """Gauss-Jordan on a positive definite [A | b]; LAPACK's overhead would exceed the rest of the fit."""
    size = len(system)
    for pivot in range(size):
        for row in range(size):
            if row != pivot:
                factor = system[row, pivot] / system[pivot, pivot]
                for column in range(size + 1):
                    system[row, column] -= factor * system[pivot, column]
    return np.array([system[row, size] / system[row, row] for row in range(size)])
