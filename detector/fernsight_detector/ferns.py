"""Ferns that vote at every position of an image (Fuhl et al. 2018, section 3)."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from fernsight_detector.kernels import kernel


class Ferns(NamedTuple):
    taps: np.ndarray
    """(ferns, bits, 5) int64, from `features.to_taps`. The first feature is the highest bit of a leaf's number."""
    votes: np.ndarray
    """(ferns, 2 ** bits) int16: what each leaf says for a pupil."""
    reach: int
    """The margin that an image needs; no tap reads further."""
    area: float
    """The number of cells that a frame is resampled to before the vote."""


@kernel()
def find_leaves(image: np.ndarray, taps: np.ndarray, reach: int, leaves: np.ndarray) -> None:
    """Writes one fern's leaf at each position of `flat_span`. `leaves` is uint8 for up to 8 bits, which is fastest."""
    pixels, stride = image.ravel(), image.shape[1]
    leaves[:] = 0
    for bit in range(len(taps)):
        near = uint64((reach + taps[bit, 0]) * stride + reach + taps[bit, 1])
        far = uint64((reach + taps[bit, 2]) * stride + reach + taps[bit, 3])
        margin = np.int8(taps[bit, 4])
        for at in range(uint64(len(leaves))):
            leaves[at] = leaves[at] + leaves[at] + np.uint8(np.int8(pixels[far + at] - pixels[near + at]) > margin)


@kernel()
def flat_span(image: np.ndarray, reach: int) -> int:
    """How many positions lie from the first pixel inside the margin to the last, reading row by row.

    Running across the margins too wastes a little work, but makes one long loop with fixed offsets.
    """
    return (image.shape[0] - 2 * reach) * image.shape[1] - 2 * reach


@kernel()
def vote(image: np.ndarray, ferns: Ferns) -> np.ndarray:
    """The summed votes, int32, at each pixel of a normalised image that lies inside the ferns' reach.

    The rows keep the image's width, to stay contiguous: their last 2 * reach entries mean nothing.
    """
    span, height = flat_span(image, ferns.reach), image.shape[0] - 2 * ferns.reach
    total = np.zeros(height * image.shape[1], np.int32)
    if ferns.taps.shape[1] <= 8:
        _add_votes(image, ferns, np.empty((2, span), np.uint8), total)
    else:
        _add_votes(image, ferns, np.empty((2, span), np.uint32), total)
    return total.reshape(height, image.shape[1])


@kernel()
def _add_votes(image: np.ndarray, ferns: Ferns, leaves: np.ndarray, total: np.ndarray) -> None:
    # Ferns come in pairs, which halves the passes over the total.
    for fern in range(0, len(ferns.taps), 2):
        find_leaves(image, ferns.taps[fern], ferns.reach, leaves[0])
        find_leaves(image, ferns.taps[fern + 1], ferns.reach, leaves[1])
        first, second = ferns.votes[fern], ferns.votes[fern + 1]
        for at in range(uint64(leaves.shape[1])):
            total[at] += first[leaves[0, at]] + second[leaves[1, at]]
