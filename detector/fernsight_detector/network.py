"""Ferns that judge one patch together.

Each leaf holds a vector where a voting fern holds a number. The vectors are summed, and two small dense layers
read the sum, so that ferns can qualify each other: a missing edge is forgiven where a lid explains it.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, uint64

BITS = 4
WIDTH = 32

# The outputs. Lengths are in units of the radius that the patch was cut for.
PRESENCE, SHIFT_X, SHIFT_Y, LOG_RADIUS, STRETCH, SHEAR, LOG_ERROR = range(7)
OUTPUTS = 7


class FernNetwork(NamedTuple):
    comparisons: np.ndarray
    """(ferns * BITS, 3) uint16: the near and the far offset into the flat patch, and the margin + 128."""
    vectors: np.ndarray
    """(ferns, 2 ** BITS, WIDTH) int8. The number of ferns is a multiple of 4."""
    hidden: np.ndarray
    """(WIDTH + 2, WIDTH) float32: weights, their bias, and the bias of the summed vectors."""
    output: np.ndarray
    """(OUTPUTS, WIDTH + 1) float32: weights and bias."""
    reach: int
    radius: float
    """The radius, in cells of the patch, at which it expects the pupil."""


def to_comparisons(taps: np.ndarray, reach: int) -> np.ndarray:
    near_y, near_x, far_y, far_x, margin = taps.reshape(-1, 5).T
    side = 2 * reach + 1
    offsets = [(y + reach) * side + x + reach for y, x in ((near_y, near_x), (far_y, far_x))]
    return np.stack([*offsets, margin + 128], axis=1).astype(np.uint16)


@njit(cache=True, nogil=True, inline="always")
def leaf_of(pixels: np.ndarray, comparisons: np.ndarray, fern: int) -> int:
    """The fern's row in the flattened table of vectors. Both arrays are flat."""
    leaf = uint64(fern)
    for bit in range(BITS):
        at = uint64(3 * (fern * BITS + bit))
        difference = pixels[comparisons[at + uint64(1)]] - pixels[comparisons[at]]
        leaf = leaf + leaf + uint64(difference + 128 > comparisons[at + uint64(2)])
    return leaf


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def judge(patch: np.ndarray, network: FernNetwork) -> np.ndarray:
    """The OUTPUTS for a normalised patch of side 2 * reach + 1."""
    pixels, comparisons, vectors = patch.ravel(), network.comparisons.ravel(), network.vectors.ravel()
    total, width = np.zeros(WIDTH, np.int32), uint64(WIDTH)
    for group in range(len(network.vectors) // 4):
        a, b = (
            leaf_of(pixels, comparisons, 4 * group) * width,
            leaf_of(pixels, comparisons, 4 * group + 1) * width,
        )
        c, d = (
            leaf_of(pixels, comparisons, 4 * group + 2) * width,
            leaf_of(pixels, comparisons, 4 * group + 3) * width,
        )
        for unit in range(width):
            total[unit] += vectors[a + unit] + vectors[b + unit] + vectors[c + unit] + vectors[d + unit]

    layer = network.hidden[WIDTH].copy()
    for source in range(WIDTH):
        active = max(np.float32(total[source]) + network.hidden[WIDTH + 1, source], np.float32(0))
        for unit in range(width):
            layer[unit] += active * network.hidden[source, unit]
    outputs = np.empty(OUTPUTS, np.float32)
    for output in range(OUTPUTS):
        value = network.output[output, WIDTH]
        for unit in range(width):
            value += max(layer[unit], np.float32(0)) * network.output[output, unit]
        outputs[output] = value
    return outputs
