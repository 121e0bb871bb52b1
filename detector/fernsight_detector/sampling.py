"""Turns any part of a frame, at any scale, into a small image of normalised contrast.

Normalised images are int8 from 0 to 127, so that the difference of two pixels fits the same type and 32 or 64
features are compared in one instruction. Unsigned indices spare numba its check for negative ones, which would
stop it from vectorising.
"""

import numpy as np
from numpy import uint64

from fernsight_detector.kernels import kernel

_TAPS = 4
_DARKEST = 16


@kernel()
def resample(image: np.ndarray, left: float, top: float, step: float, height: int, width: int) -> np.ndarray:
    """Cells of `step` pixels from the corner (left, top), each the sum of 4x4 evenly spread pixels.

    The cost depends little on the size of the image. Beyond its border the outermost pixels repeat.
    """
    rows, columns = (
        _tap_positions(top, step, height, image.shape[0]),
        _tap_positions(left, step, width, image.shape[1]),
    )
    first = columns[0]
    span = uint64(columns[-1] - first) + uint64(1)
    columns -= first
    summed, cells = np.empty(span, np.int16), np.empty((height, width), np.int16)
    for y in range(uint64(height)):
        at = uint64(_TAPS) * y
        a, b, c, d = rows[at], rows[at + uint64(1)], rows[at + uint64(2)], rows[at + uint64(3)]
        for x in range(span):
            summed[x] = image[a, first + x] + image[b, first + x] + image[c, first + x] + image[d, first + x]
        for x in range(uint64(width)):
            at = uint64(_TAPS) * x
            cells[y, x] = (
                summed[columns[at]]
                + summed[columns[at + uint64(1)]]
                + summed[columns[at + uint64(2)]]
                + summed[columns[at + uint64(3)]]
            )
    return cells


@kernel()
def _tap_positions(start: float, step: float, cells: int, limit: int) -> np.ndarray:
    positions = np.empty(cells * _TAPS, np.uint32)
    for tap in range(len(positions)):
        position = start + 0.5 + (tap + 0.5) * (step / _TAPS)
        positions[tap] = min(position, limit - 1.0) if position > 0 else 0.0  # NaN gives 0 too
    return positions


@kernel(error_model="numpy")
def normalise(cells: np.ndarray, border: int) -> np.ndarray:
    """Removes offset and gain, and compresses highlights so that a glint cannot hide a dark pupil's edge.

    Only cells inside the border set the levels: a black bar or bright skin further out would flatten the pupil.
    """
    height, width = cells.shape[0] - 2 * border, cells.shape[1] - 2 * border
    inner = np.empty(height * width, np.int16)
    for y in range(uint64(height)):
        for x in range(uint64(width)):
            inner[y * uint64(width) + x] = cells[uint64(border) + y, uint64(border) + x]
    darkest, total = inner[0], np.int32(0)
    for at in range(uint64(inner.size)):
        darkest, total = min(darkest, inner[at]), np.int32(total + inner[at])
    highlight, total = np.int16(2 * total // inner.size - darkest), np.int32(0)
    for at in range(uint64(inner.size)):
        total = np.int32(total + min(inner[at], highlight))
    typical = np.float32(total / inner.size - darkest + _TAPS * _TAPS)

    flat, normalised = cells.ravel(), np.empty(cells.size, np.int8)
    for at in range(uint64(flat.size)):
        above = np.float32(np.int32(flat[at] - darkest))
        level = np.float32(_DARKEST) + np.float32(127 - _DARKEST) * above / (abs(above) + typical)
        normalised[at] = np.int32(max(level, np.float32(0)))
    return normalised.reshape(cells.shape)


@kernel()
def flatten(cells: np.ndarray, reach: int) -> np.ndarray:
    """Each cell against the mean of the square around it, which removes glare and shading."""
    height, width = cells.shape
    sums = np.zeros((height + 1, width + 1), np.int32)
    for y in range(height):
        across = 0
        for x in range(width):
            across += cells[y, x]
            sums[y + 1, x + 1] = sums[y, x + 1] + across
    flat = np.empty_like(cells)
    for y in range(height):
        top, bottom = max(y - reach, 0), min(y + reach + 1, height)
        for x in range(width):
            left, right = max(x - reach, 0), min(x + reach + 1, width)
            total = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
            flat[y, x] = cells[y, x] - np.float32(total) / np.float32((bottom - top) * (right - left))
    return flat


@kernel()
def patch_around(gray: np.ndarray, x: float, y: float, step: float, reach: int) -> np.ndarray:
    """The normalised square of 2 * reach + 1 cells whose middle cell is centred on (x, y)."""
    corner, side = (reach + 0.5) * step, 2 * reach + 1
    return normalise(resample(gray, x - corner, y - corner, step, side, side), reach // 2)


@kernel()
def overview(gray: np.ndarray, area: float, margin: int, flattened: bool = False) -> tuple[np.ndarray, float]:
    """The whole frame in about `area` cells, with a margin all round, and the size of a cell in pixels."""
    step = max(np.sqrt(gray.size / area), max(gray.shape) / area)
    height, width = max(round(gray.shape[0] / step), 1), max(round(gray.shape[1] / step), 1)
    corner = -0.5 - margin * step
    cells = resample(gray, corner, corner, step, height + 2 * margin, width + 2 * margin)
    if flattened:
        cells = flatten(cells, margin)
    return normalise(cells, margin + min(height, width) // 12), step


@kernel()
def halve(level: np.ndarray, margin: int) -> np.ndarray:
    """The next level of a pyramid, with the same margin, which must be at least 1."""
    height, width = (level.shape[0] + 1) // 2 - margin, (level.shape[1] + 1) // 2 - margin
    half = np.empty((height + 2 * margin, width + 2 * margin), np.int8)
    for y in range(half.shape[0]):
        upper = uint64(margin + 2 * min(max(y - margin, 0), height - 1))
        lower = upper + uint64(1)
        for x in range(uint64(width)):
            left = uint64(margin) + uint64(2) * x
            right = left + uint64(1)
            total = level[upper, left] + level[upper, right] + level[lower, left] + level[lower, right]
            half[y, uint64(margin) + x] = (total + 2) >> 2
        first, last = half[y, margin], half[y, margin + width - 1]
        for x in range(uint64(margin)):
            half[y, x], half[y, uint64(margin + width) + x] = first, last
    return half
