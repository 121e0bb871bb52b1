"""Ferns that judge one patch together.

Each leaf holds a vector where a voting fern holds a number. The vectors are summed, and two small dense layers
read the sum, so that ferns can qualify each other: a missing edge is forgiven where a lid explains it.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from fernsight_detector.kernels import kernel

BITS = 4

# The outputs. Lengths are in units of the radius that the patch was cut for.
PRESENCE, SHIFT_X, SHIFT_Y, LOG_RADIUS, STRETCH, SHEAR, LOG_ERROR = range(7)
OUTPUTS = 7


class FernNetwork(NamedTuple):
    comparisons: np.ndarray
    """(3, BITS * ferns) uint16, bit by bit: the near and far offsets into the flat patch, and the margin + 128."""
    vectors: np.ndarray
    """(ferns * 2 ** BITS, width) int8. The number of ferns is a multiple of 4."""
    hidden: np.ndarray
    """(width + 2, width) float32: weights, their bias, and the bias of the summed vectors."""
    output: np.ndarray
    """(OUTPUTS, width + 1) float32: weights and bias."""
    reach: int
    radius: float
    """The radius, in cells of the patch, at which it expects the pupil."""


def to_comparisons(taps: np.ndarray, reach: int) -> np.ndarray:
    near_y, near_x, far_y, far_x, margin = taps.T.reshape(5, -1)
    side = 2 * reach + 1
    offsets = [(y + reach) * side + x + reach for y, x in ((near_y, near_x), (far_y, far_x))]
    return np.ascontiguousarray([*offsets, margin + 128], np.uint16)


@kernel()
def leaves_of(patch: np.ndarray, comparisons: np.ndarray) -> np.ndarray:
    """Each fern's row in the table of vectors, for a normalised patch of side 2 * reach + 1."""
    pixels, count = patch.ravel(), uint64(comparisons.shape[1])
    differences = np.empty(count, np.int8)
    for at in range(count):
        differences[at] = pixels[comparisons[1, at]] - pixels[comparisons[0, at]]
    ferns = count // uint64(BITS)
    leaves = np.empty(ferns, np.uint16)
    for fern in range(ferns):
        leaf = np.int64(fern)
        for bit in range(BITS):
            feature = uint64(bit) * ferns + uint64(fern)
            leaf = 2 * leaf + (differences[feature] + 128 > comparisons[2, feature])
        leaves[fern] = leaf
    return leaves


@kernel(inline="always")
def add_vectors(vectors: np.ndarray, leaves: np.ndarray, total: np.ndarray) -> None:
    for fern in range(0, len(leaves), 4):
        a, b, c, d = leaves[fern], leaves[fern + 1], leaves[fern + 2], leaves[fern + 3]
        for unit in range(uint64(len(total))):
            total[unit] += vectors[a, unit] + vectors[b, unit] + vectors[c, unit] + vectors[d, unit]


@kernel(fastmath={"reassoc", "contract"})
def judge(patch: np.ndarray, network: FernNetwork) -> np.ndarray:
    """The OUTPUTS for a normalised patch of side 2 * reach + 1."""
    hidden, output, width = network.hidden, network.output, network.vectors.shape[1]
    total = np.zeros(width, np.int32)
    add_vectors(network.vectors, leaves_of(patch, network.comparisons), total)
    layer = hidden[width].copy()
    for source in range(width):
        active = max(np.float32(total[source]) + hidden[width + 1, source], np.float32(0))
        for unit in range(uint64(width)):
            layer[unit] += active * hidden[source, unit]
    answers = np.empty(OUTPUTS, np.float32)
    for answer in range(OUTPUTS):
        value = output[answer, width]
        for unit in range(uint64(width)):
            value += max(layer[unit], np.float32(0)) * output[answer, unit]
        answers[answer] = value
    return answers
