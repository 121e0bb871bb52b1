"""The coarse stage: where in the frame, and at what size, a pupil may be."""

import numpy as np
from numpy import uint64

from fernsight_detector.ferns import Ferns, vote
from fernsight_detector.kernels import kernel
from fernsight_detector.sampling import halve, overview

LEVELS = 4
PUPIL_RADIUS_CELLS = 2.0
"""A pupil is sought on the level where its radius is nearest to this."""


@kernel()
def pyramid(gray: np.ndarray, area: float, margin: int, flattened: bool) -> tuple[list[np.ndarray], float]:
    """LEVELS normalised images, each half the last, and the first one's cell size in pixels."""
    finest, step = overview(gray, area, margin, flattened)
    levels = [finest]
    for _ in range(LEVELS - 1):
        levels.append(halve(levels[-1], margin))
    return levels, step


@kernel()
def propose(gray: np.ndarray, ferns: Ferns, count: int, flattened: bool) -> tuple[np.ndarray, np.ndarray]:
    """The best 1 to `count` peaks of the vote: circles (x, y, radius) in pixels, and the patch around each."""
    levels, step = pyramid(gray, ferns.area, ferns.reach, flattened)
    peaks = np.zeros((count, 4), np.int64)
    peaks[:, 0] = _NO_PEAK
    for level in range(LEVELS - 1, -1, -1):
        _collect_peaks(vote(levels[level], ferns), levels[level].shape[1] - 2 * ferns.reach, level, peaks)

    found, side = (peaks[:, 0] > _NO_PEAK).sum(), 2 * ferns.reach + 1
    circles, patches = np.empty((found, 3)), np.empty((found, side, side), np.int8)
    for peak in range(found):
        level, row, column = peaks[peak, 1], peaks[peak, 2], peaks[peak, 3]
        image, cell = levels[level], step * (1 << level)
        circles[peak] = (column + 0.5) * cell - 0.5, (row + 0.5) * cell - 0.5, PUPIL_RADIUS_CELLS * cell
        for y in range(uint64(side)):
            for x in range(uint64(side)):
                patches[peak, y, x] = image[uint64(row) + y, uint64(column) + x]
    return circles, patches


_NO_PEAK = -(2**31)


@kernel()
def _collect_peaks(votes: np.ndarray, width: int, level: int, peaks: np.ndarray) -> None:
    """Inserts local maxima into `peaks`, rows of (vote, level, row, column) in falling order."""
    height, weakest = len(votes), peaks[-1, 0]
    for row in range(height):
        strongest = votes[row, 0]
        for at in range(uint64(width)):
            strongest = max(strongest, votes[row, at])
        for column in range(width if strongest > weakest else 0):
            value = votes[row, column]
            if value <= weakest:
                continue
            up, down, left, right = (
                max(row - 1, 0),
                min(row + 1, height - 1),
                max(column - 1, 0),
                min(column + 1, width - 1),
            )
            if value < max(votes[up, column], votes[down, column], votes[row, left], votes[row, right]):
                continue
            if value < max(votes[up, left], votes[up, right], votes[down, left], votes[down, right]):
                continue
            place = len(peaks) - 1
            while place > 0 and peaks[place - 1, 0] < value:
                for field in range(4):
                    peaks[place, field] = peaks[place - 1, field]
                place -= 1
            peaks[place] = np.int64(value), level, row, column
            weakest = peaks[-1, 0]
