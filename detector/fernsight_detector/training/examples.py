"""Labelled patches, and what a network should answer for each."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fernsight_detector.network import LOG_RADIUS, OUTPUTS, PRESENCE, SHEAR, SHIFT_X, SHIFT_Y, STRETCH
from fernsight_detector.pupil import LabelledImage

_REACHABLE_SHIFT = 1.1
_REACHABLE_LOG_RADIUS = 0.95


class Examples(NamedTuple):
    patches: np.ndarray
    """(n, side, side) int8."""
    targets: np.ndarray
    """(n, OUTPUTS) float32; all zero where no pupil is within reach."""


def truths_of(images: list[LabelledImage]) -> np.ndarray:
    """(n, 5) rows of x, y, radius, stretch and shear, as in `fitting.Estimate`; NaN for a closed eye."""
    x, y, major, minor, angle = np.array([image.label or [np.nan] * 5 for image in images], float).T
    elongation, doubled = np.log(major / minor) / 2, np.radians(2 * angle)
    return np.stack([x, y, np.sqrt(major * minor) / 2, elongation * np.cos(doubled), elongation * np.sin(doubled)], 1)


def label_patches(patches: np.ndarray, circles: np.ndarray, truths: np.ndarray, rng: Generator) -> Examples:
    """Labels the patches that were cut around `circles`, and mirrors them at random, in place."""
    targets = np.zeros((len(patches), OUTPUTS), np.float32)
    targets[:, [SHIFT_X, SHIFT_Y]] = (truths[:, :2] - circles[:, :2]) / circles[:, 2:]
    targets[:, LOG_RADIUS] = np.log(truths[:, 2] / circles[:, 2])
    targets[:, [STRETCH, SHEAR]] = truths[:, 3:]
    near = np.hypot(targets[:, SHIFT_X], targets[:, SHIFT_Y]) < _REACHABLE_SHIFT
    targets[:, PRESENCE] = near & (np.abs(targets[:, LOG_RADIUS]) < _REACHABLE_LOG_RADIUS)
    targets[targets[:, PRESENCE] == 0] = 0
    for axis, shift in (2, SHIFT_X), (1, SHIFT_Y):
        mirrored = np.flatnonzero(rng.random(len(patches)) < 0.5)
        patches[mirrored] = np.flip(patches[mirrored], axis)
        targets[mirrored[:, None], [shift, SHEAR]] *= -1
    return Examples(patches, targets)


def jitter(circles: np.ndarray, spread: float | np.ndarray, rng: Generator) -> np.ndarray:
    """Moves each circle by about `spread` radii, and scales it by a little less."""
    noise = rng.normal(0, 1, (len(circles), 3)) * np.reshape(spread, (-1, 1))
    radius = circles[:, 2:3]
    return np.hstack([circles[:, :2] + radius * noise[:, :2], radius * np.exp(0.7 * noise[:, 2:])])


def sometimes_flattened(rng: Generator) -> bool:
    """Whether to show a frame as the second search sees it, which only frames in doubt get."""
    return rng.random() < 0.25
