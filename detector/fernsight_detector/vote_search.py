"""The paper's search: the strongest vote in the frame, then in ever finer windows around it (section 3.3)."""

import math
from collections.abc import Sequence

import numpy as np

from fernsight_detector.confidence import VoteClues
from fernsight_detector.ferns import Ferns, vote
from fernsight_detector.sampling import overview, patch_around

WINDOW_REACH = 15
"""Windows are 31x31."""


def cell_size(gray: np.ndarray, area: float) -> float:
    return math.sqrt(gray.size / area)


def strongest_in_frame(gray: np.ndarray, ferns: Ferns) -> tuple[float, float, int]:
    """x and y in pixels, and the vote there."""
    image, step = overview(gray, ferns.area, ferns.reach)
    row, column, strength = strongest_vote(image, ferns)
    return (column + 0.5) * step - 0.5, (row + 0.5) * step - 0.5, strength


def strongest_in_window(gray: np.ndarray, ferns: Ferns, x: float, y: float) -> tuple[float, float, int]:
    step = cell_size(gray, ferns.area)
    row, column, strength = strongest_vote(patch_around(gray, x, y, step, WINDOW_REACH + ferns.reach), ferns)
    return x + (column - WINDOW_REACH) * step, y + (row - WINDOW_REACH) * step, strength


def strongest_vote(image: np.ndarray, ferns: Ferns) -> tuple[int, int, int]:
    """Row and column, counted from inside the margin, and the vote there."""
    votes = vote(image, ferns)[:, : -2 * ferns.reach]
    # Two ferns give the same vote over much of a pupil, so take the middle one of those that tie.
    rows, columns = np.nonzero(votes == votes.max())
    middle = np.hypot(rows - np.median(rows), columns - np.median(columns)).argmin()
    row, column = int(rows[middle]), int(columns[middle])
    return row, column, int(votes[row, column])


def search_by_votes(gray: np.ndarray, searches: Sequence[Ferns]) -> tuple[float, float, VoteClues]:
    """The centre, and the clues to its confidence."""
    peaks = [strongest_in_frame(gray, searches[0])]
    for ferns in searches[1:]:
        peaks.append(strongest_in_window(gray, ferns, *peaks[-1][:2]))
    (x, y, _), coarser = peaks[-1], peaks[-2:][0]
    step = cell_size(gray, searches[-1].area)
    first, before, last = (math.log(max(peak[2], 1)) for peak in (peaks[0], coarser, peaks[-1]))
    return x, y, VoteClues(1.0, math.log(step), first, before, last, math.hypot(x - coarser[0], y - coarser[1]) / step)
