"""A small network that runs around the ring of rays, and so answers alike whichever way up the eye is.

Each layer mixes a ray's channels with those of two neighbours, ever further apart, and adds to the layer before.
"""

from typing import NamedTuple

import numpy as np

from fernsight_detector.kernels import kernel

WIDTH = 64
DILATIONS = (1, 2, 4, 8, 1)


class RingNetwork(NamedTuple):
    """All float32. The last row of each matrix is its bias."""

    entry: np.ndarray
    """(inputs + 1, WIDTH)"""
    layers: np.ndarray
    """(len(DILATIONS), 3 * WIDTH + 1, WIDTH)"""
    exit: np.ndarray
    """(WIDTH + 1, outputs)"""


@kernel(fastmath=True)
def run(network: RingNetwork, channels: np.ndarray) -> np.ndarray:
    """(rays, inputs) to (rays, outputs)."""
    rays, zero = len(channels), np.float32(0)
    state = np.maximum(channels @ network.entry[:-1] + network.entry[-1], zero)
    spread = np.empty((rays, 3 * WIDTH), np.float32)
    for layer, dilation in enumerate(DILATIONS):
        for ray in range(rays):
            for side in range(3):
                source = (ray + (side - 1) * dilation) % rays
                for unit in range(WIDTH):
                    spread[ray, side * WIDTH + unit] = state[source, unit]
        weights = network.layers[layer]
        mixed = spread @ weights[:-1]
        for ray in range(rays):
            for unit in range(WIDTH):
                state[ray, unit] += max(mixed[ray, unit] + weights[-1, unit], zero)
    return state @ network.exit[:-1] + network.exit[-1]
