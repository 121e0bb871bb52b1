"""Reads an image along rays from the pupil's centre.

Rays are evenly spaced in the frame in which the pupil is a circle of radius 1, which undoes an off-axis view. A
`limbus` gives the log of the iris's radius in that frame as a mean and two harmonics, so it may lie off centre and
be flatter than the pupil, as refraction makes it.
"""

import math

import numpy as np

from fernsight_detector.kernels import kernel
from fernsight_detector.pupil import Ellipse

RAYS, DEPTH = 32, 36
CHANNELS = 2 * DEPTH
NEAREST, FURTHEST = 0.85, 6.8
"""Of the first look, in pupil radii."""
INNERMOST, OUTERMOST = -0.1, 1.5
"""Of the second look, where the pupil's edge is 0 and the limbus 1."""
_LEAST_LIMBUS = 1.12


def harmonics(rays: int) -> np.ndarray:
    """(5, rays): a limbus times this is its log radius on each ray."""
    angles = 2 * np.pi * (np.arange(rays) + 0.5) / rays
    return np.array([np.ones(rays), np.cos(angles), np.sin(angles), np.cos(2 * angles), np.sin(2 * angles)])


def frame_of(outline: Ellipse) -> np.ndarray:
    """x, y, and the xx, xy and yy of the stretch that makes the outline of a unit circle without turning it."""
    mean, half = (outline.major + outline.minor) / 4, (outline.major - outline.minor) / 4
    cos, sin = math.cos(math.radians(2 * outline.angle)), math.sin(math.radians(2 * outline.angle))
    return np.array([outline.x, outline.y, mean + half * cos, half * sin, mean - half * cos])


@kernel()
def limbus_radii(limbus: np.ndarray, basis: np.ndarray) -> np.ndarray:
    radii = np.empty(basis.shape[1])
    for ray in range(len(radii)):
        log_radius = 0.0
        for term in range(len(limbus)):
            log_radius += limbus[term] * basis[term, ray]
        radii[ray] = min(max(np.exp(log_radius), _LEAST_LIMBUS), 1.5 * FURTHEST)
    return radii


@kernel()
def unwrap(gray: np.ndarray, frame: np.ndarray, basis: np.ndarray, reach: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """(rays, steps): the image at the radius 1 + step * reach of each ray, as `read_lines` gives it."""
    return read_lines(gray, frame, basis[1:3], basis[1:3] * reach, steps)


@kernel(fastmath=True)
def read_lines(
    gray: np.ndarray, frame: np.ndarray, starts: np.ndarray, spans: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """(lines, steps): the image at start + step * span, which are (2, lines) in the pupil's frame.

    Outside the image, a value is -1 less that of the nearest pixel.
    """
    height, width = gray.shape
    count, pixels, zero, one = len(steps), gray.ravel(), np.float32(0), np.float32(1)
    last_x, last_y, along = np.float32(width - 1), np.float32(height - 1), steps.astype(np.float32)
    right, down = np.uint32(width > 1), np.uint32(width * (height > 1))
    values, places = np.empty((starts.shape[1], count), np.float32), np.empty(count, np.uint32)
    across, below, outside = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.float32)
    for ray in range(starts.shape[1]):
        edge_x = np.float32(frame[0] + frame[2] * starts[0, ray] + frame[3] * starts[1, ray])
        edge_y = np.float32(frame[1] + frame[3] * starts[0, ray] + frame[4] * starts[1, ray])
        reach_x = np.float32(frame[2] * spans[0, ray] + frame[3] * spans[1, ray])
        reach_y = np.float32(frame[3] * spans[0, ray] + frame[4] * spans[1, ray])
        for step in range(count):  # Apart from the reading, so that it runs on vectors.
            free_x, free_y = edge_x + along[step] * reach_x, edge_y + along[step] * reach_y
            x, y = min(max(free_x, zero), last_x), min(max(free_y, zero), last_y)
            left, top = np.int32(max(min(x, last_x - one), zero)), np.int32(max(min(y, last_y - one), zero))
            places[step] = np.int32(top * np.int32(width)) + left
            across[step], below[step] = x - np.float32(left), y - np.float32(top)
            outside[step] = (x != free_x) | (y != free_y)
        for step in range(count):
            at = min(places[step], np.uint32(len(pixels) - 1 - right - down))
            upper, lower = np.float32(pixels[at]), np.float32(pixels[at + down])
            upper += across[step] * (np.float32(pixels[at + right]) - upper)
            lower += across[step] * (np.float32(pixels[at + down + right]) - lower)
            value = upper + below[step] * (lower - upper)
            values[ray, step] = value - outside[step] * (one + value + value)
    return values


@kernel(fastmath=True, error_model="numpy")
def to_channels(values: np.ndarray, first: int, stop: int) -> np.ndarray:
    """(RAYS, CHANNELS) from twice as many rays: brightness and edges, whatever the exposure.

    The steps from `first` to `stop` are taken to lie on the iris.
    """
    levels = np.empty((RAYS, DEPTH), np.float32)
    for ray in range(RAYS):
        for step in range(DEPTH):
            one, other = values[2 * ray, step], values[2 * ray + 1, step]
            levels[ray, step] = max(one, -1 - one) + max(other, -1 - other)
    iris = np.median(levels[:, first:stop].sum(axis=1)) / (stop - first)
    scale = np.float32(np.abs(levels - np.float32(iris)).mean() + 2)
    channels = np.zeros((RAYS, CHANNELS), np.float32)
    for ray in range(RAYS):
        for step in range(DEPTH):
            level = (levels[ray, step] - np.float32(iris)) / scale
            edge = 4 * (levels[ray, step] - levels[ray, max(step - 1, 0)]) / scale
            channels[ray, step], channels[ray, DEPTH + step] = 2 * level / (1 + abs(level)), 2 * edge / (1 + abs(edge))
    return channels


_BASIS, _ONES = harmonics(2 * RAYS), np.ones(2 * RAYS)
_WIDE_STEPS = np.geomspace(NEAREST, FURTHEST, DEPTH) - 1
_CLOSE_STEPS = np.linspace(INNERMOST, OUTERMOST, DEPTH)


def wide_look(gray: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """As far out as any limbus lies."""
    return to_channels(unwrap(gray, frame, _BASIS, _ONES, _WIDE_STEPS), 5, 9)


def close_look(gray: np.ndarray, frame: np.ndarray, limbus: np.ndarray) -> np.ndarray:
    """From just inside the pupil to well beyond this limbus."""
    return to_channels(unwrap(gray, frame, _BASIS, limbus_radii(limbus, _BASIS) - 1, _CLOSE_STEPS), 6, 15)
