"""Trains a ring network by back-propagation, with Adam."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.random import Generator

from fernsight_detector.iris.ring_network import DILATIONS, WIDTH, RingNetwork

Slope = Callable[[np.ndarray], np.ndarray]
"""From a batch's outputs (n, rays, outputs) to the gradient of its loss."""


def untrained_ring(inputs: int, outputs: int, rng: Generator) -> RingNetwork:
    def weights(gain: float, *shape: int) -> np.ndarray:
        return rng.normal(0, gain / np.sqrt(shape[-2]), shape).astype(np.float32)

    return RingNetwork(
        weights(1.4, inputs + 1, WIDTH),
        weights(0.5, len(DILATIONS), 3 * WIDTH + 1, WIDTH),
        weights(0.1, WIDTH + 1, outputs),
    )


def descend(network: RingNetwork, batches: Iterable[tuple[np.ndarray, Slope]], steps: int, rate: float) -> None:
    """Changes the network in place. The rate rises over the first steps, and falls to nothing by the last."""
    means, squares = ([np.zeros_like(weights) for weights in network] for _ in range(2))
    for step, (channels, slope) in enumerate(batches, 1):
        now = rate * min(step / 200, 1, 1.3 * (1 - step / steps))
        for weights, gradient, mean, square in zip(
            network, gradients(network, channels, slope), means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += max(0.01, 1 / step) * (gradient**2 - square)
            weights -= now * (mean / (np.sqrt(square) + 1e-8) + 0.02 * weights)


def gradients(network: RingNetwork, channels: np.ndarray, slope: Slope) -> RingNetwork:
    first = np.maximum(_dense(channels, network.entry), 0)
    state, kept = first, []
    for weights, dilation in zip(network.layers, DILATIONS, strict=True):
        spread = np.concatenate([np.roll(state, dilation, 1), state, np.roll(state, -dilation, 1)], axis=2)
        added = np.maximum(_dense(spread, weights), 0)
        kept.append((spread, added > 0, weights, dilation))
        state = state + added

    of_exit, error = _backward(state, network.exit, slope(_dense(state, network.exit)).astype(np.float32))
    of_layers = []
    for spread, active, weights, dilation in reversed(kept):
        of_layer, of_spread = _backward(spread, weights, error * active)
        before, own, after = np.split(of_spread, 3, axis=2)
        error = error + np.roll(before, -dilation, 1) + own + np.roll(after, dilation, 1)
        of_layers.append(of_layer)
    return RingNetwork(_backward(channels, network.entry, error * (first > 0))[0], np.array(of_layers[::-1]), of_exit)


def _dense(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values.reshape(-1, values.shape[2]) @ weights[:-1] + weights[-1]).reshape(*values.shape[:2], -1)


def _backward(values: np.ndarray, weights: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gradients of a dense layer's weights, and of its input."""
    rows, errors = values.reshape(-1, values.shape[2]), error.reshape(-1, error.shape[2])
    return np.vstack([rows.T @ errors, errors.sum(axis=0)]), (errors @ weights[:-1].T).reshape(values.shape)
