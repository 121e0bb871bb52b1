"""Trains a fern network by gradient descent, and rounds it for the model file."""

import numpy as np
from numpy import uint64
from numpy.random import Generator

from fernsight_detector.features import to_taps
from fernsight_detector.kernels import kernel
from fernsight_detector.model import StoredNetwork
from fernsight_detector.network import (
    BITS,
    LOG_ERROR,
    LOG_RADIUS,
    OUTPUTS,
    PRESENCE,
    SHEAR,
    SHIFT_X,
    SHIFT_Y,
    add_vectors,
    leaves_of,
    to_comparisons,
)
from fernsight_detector.training.examples import Examples

_BATCH = 1024
_FERNS_IN_CACHE = 32
_WEIGHT_DECAY = 0.05


def untrained_network(rng: Generator, ferns: int, width: int, reach: int, radius: float) -> StoredNetwork:
    """Each fern looks at one neighbourhood, more often near the pupil's edge than far from it."""
    size = rng.uniform(0.7, 1.0, (ferns, 1)) * (reach / 4) ** rng.random((ferns, 1))
    middle = np.where(
        rng.random((ferns, 1)) < 0.5,
        rng.normal(radius, 0.4 * radius, (ferns, 1)),
        rng.uniform(0, reach, (ferns, 1)),
    )
    angle = rng.uniform(0, 2 * np.pi, (ferns, 1)) + rng.normal(0, 1, (ferns, BITS)) * size / np.maximum(
        np.abs(middle), 1
    )
    half_gap = 0.5 + size * rng.random((ferns, BITS))
    near = (middle + rng.normal(0, 0.7, (ferns, BITS)) * size - half_gap).clip(-reach, reach - 1)
    near = np.where(
        rng.random((ferns, BITS)) < 0.2, near * rng.random((ferns, BITS)) * 0.5, near
    )  # against the pupil itself
    far = np.maximum(middle + half_gap, near + 1).clip(-reach, reach)
    margin = np.rint(rng.laplace(0.3, 1, (ferns, BITS)) * 2.5 * np.sqrt(far - near)).clip(-100, 100)
    hidden = np.vstack([rng.normal(0, (2 / width) ** 0.5, (width, width)) / 500, np.zeros((2, width))])
    return StoredNetwork(
        np.stack([angle, near, far, margin], axis=-1).astype(np.float32),
        rng.normal(0, 300 / ferns**0.5, (ferns * 2**BITS, width)).round().clip(-127, 127).astype(np.int8),
        hidden.astype(np.float32),
        rng.normal(0, 0.02, (OUTPUTS, width + 1)).astype(np.float32),
        reach,
        radius,
    )


class Descent:
    """AdamW on a float copy of a network. `shape_weight` sets regression against presence in the loss."""

    def __init__(self, start: StoredNetwork, shape_weight: float) -> None:
        self._start, self._shape_weight = start, np.float32(shape_weight)
        self._comparisons = to_comparisons(to_taps(start.features), start.reach)
        width = start.vectors.shape[1]
        unit = np.float32(start.hidden[:width].std() / (2 / width) ** 0.5)  # brings the weights to their usual size
        self._weights = [
            start.vectors * unit,
            start.hidden[width + 1] * unit,
            start.hidden[:width] / unit,
            start.hidden[width].copy(),
            start.output[:, :width].T.copy(),
            start.output[:, width].copy(),
        ]
        self._moments = [np.zeros((2, weights.size), np.float32) for weights in self._weights]
        self._steps = 0

    def learn(self, examples: Examples, rate: float, rng: Generator) -> None:
        """One pass over the examples."""
        leaves = _find_leaves(examples.patches, self._comparisons)
        for batch in np.array_split(rng.permutation(len(leaves)), max(len(leaves) // _BATCH, 1)):
            self._steps += 1
            step = rate * min(self._steps / 50, 1) * (1 - 0.99**self._steps) ** 0.5
            gradients = self._gradients(leaves[batch], examples.targets[batch])
            for weights, gradient, moments in zip(self._weights, gradients, self._moments, strict=True):
                adam(weights.ravel(), gradient.ravel(), moments, step)

    def _gradients(self, leaves: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
        vectors, sum_bias, hidden, hidden_bias, output, output_bias = self._weights
        summed = np.maximum(sum_vectors(vectors, leaves) + sum_bias, 0)
        layer = np.maximum(summed @ hidden + hidden_bias, 0)
        by_output = self._loss_slope(layer @ output + output_bias, targets) / np.float32(len(leaves))
        by_layer = (by_output @ output.T) * (layer > 0)
        by_sum = (by_layer @ hidden.T) * (summed > 0)
        by_vector = spread_over_leaves(by_sum, leaves, len(vectors))
        return [
            by_vector,
            by_sum.sum(0),
            summed.T @ by_layer,
            by_layer.sum(0),
            layer.T @ by_output,
            by_output.sum(0),
        ]

    def _loss_slope(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Cross-entropy for presence; robust losses for the ellipse and for the log of its own error."""
        miss = outputs - targets
        distance = np.hypot(miss[:, SHIFT_X], miss[:, SHIFT_Y])
        slope = np.zeros_like(outputs)
        # Far misses count for less: some pupils cannot be placed, and should not blunt those that can.
        pull = 1 / ((distance + 0.01) * np.sqrt(1 + distance / 0.15))
        slope[:, [SHIFT_X, SHIFT_Y]] = 1.5 * miss[:, [SHIFT_X, SHIFT_Y]] * pull[:, None]
        slope[:, LOG_RADIUS : SHEAR + 1] = 0.6 * np.clip(miss[:, LOG_RADIUS : SHEAR + 1] / 0.02, -1, 1)
        slope[:, LOG_ERROR] = 0.1 * np.clip(1 - (distance + 0.005) * np.exp(-outputs[:, LOG_ERROR]), -4, 1)
        slope *= self._shape_weight * targets[:, [PRESENCE]]
        slope[:, PRESENCE] = 0.5 + 0.5 * np.tanh(outputs[:, PRESENCE] / 2) - targets[:, PRESENCE]
        return slope

    def network(self) -> StoredNetwork:
        vectors, sum_bias, hidden, hidden_bias, output, output_bias = self._weights
        unit = np.abs(vectors).max() / 127
        return self._start._replace(
            vectors=np.rint(vectors / unit).astype(np.int8),
            hidden=np.vstack([hidden * unit, hidden_bias, sum_bias / unit]),
            output=np.column_stack([output.T, output_bias]).copy(),
        )


@kernel()
def _find_leaves(patches: np.ndarray, comparisons: np.ndarray) -> np.ndarray:
    leaves = np.empty((len(patches), comparisons.shape[1] // BITS), np.uint16)
    for example in range(len(patches)):
        leaves[example] = leaves_of(patches[example], comparisons)
    return leaves


@kernel()
def sum_vectors(vectors: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    summed = np.zeros((len(leaves), vectors.shape[1]), np.float32)
    for first in range(0, leaves.shape[1], _FERNS_IN_CACHE):
        for example in range(len(leaves)):
            add_vectors(vectors, leaves[example, first : first + _FERNS_IN_CACHE], summed[example])
    return summed


@kernel()
def spread_over_leaves(slopes: np.ndarray, leaves: np.ndarray, rows: int) -> np.ndarray:
    gradient = np.zeros((rows, slopes.shape[1]), np.float32)
    for first in range(0, leaves.shape[1], _FERNS_IN_CACHE):
        for example in range(len(leaves)):
            for leaf in leaves[example, first : first + _FERNS_IN_CACHE]:
                for unit in range(uint64(slopes.shape[1])):
                    gradient[leaf, unit] += slopes[example, unit]
    return gradient


@kernel(error_model="numpy")
def adam(weights: np.ndarray, gradient: np.ndarray, moments: np.ndarray, rate: float) -> None:
    step, keep = np.float32(rate), np.float32(1 - rate * _WEIGHT_DECAY)
    mean, power = moments[0], moments[1]
    for at in range(uint64(len(weights))):
        # The tiny terms keep the moments of unused leaves from decaying into slow denormal numbers.
        mean[at] += np.float32(0.1) * (gradient[at] - mean[at]) + np.float32(1e-20)
        power[at] += np.float32(0.01) * (gradient[at] * gradient[at] - power[at]) + np.float32(1e-20)
        weights[at] = keep * weights[at] - step * mean[at] / (np.sqrt(power[at]) + np.float32(1e-5))
