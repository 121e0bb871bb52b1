"""Tells an eye from a picture of one.

However a picture is moved, turned or tilted, one affine map takes all of it to where it is a moment later. A living
eye turns under lids that stay, so it takes one shift for the iris and another for what is around it. Or its
pupil widens, and what is around it does not.
"""

import numpy as np

from fernsight_detector.kernels import kernel

_REACH, _CELLS_A_RADIUS = 18, 8.0
_SIDE = 2 * _REACH + 1
_IRIS_RADII, _SURROUND_RADII = 0.8, 1.25
_MOST_SHIFT, _LEAST_SHIFT = 6, 0.3  # in cells; the least is a turn of the eye by about a degree
_STEPS, _SETTLED = 6, 0.02
_MOST_MISFIT, _STILL_MISFIT = 0.6, 0.25
_MOST_STRETCH, _STRETCH_A_RADIUS, _STILL_STRETCH = 2.4, 3.0, 0.6  # in cells at the thumbnail's edge

_RADII = np.hypot(*np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]) / _CELLS_A_RADIUS
_IRIS, _SURROUND = (_RADII < _IRIS_RADII).astype(np.float32), (_RADII > _SURROUND_RADII).astype(np.float32)
_WHOLE = _IRIS + _SURROUND


@kernel(fastmath=True, error_model="numpy")
def thumbnail(gray: np.ndarray, x: float, y: float, radius: float) -> np.ndarray:
    """(2, side, side): the detail around a pupil, without shading and with glints tamed; then 1 where it is known."""
    height, width = gray.shape
    cell, side = radius / _CELLS_A_RADIUS, _SIDE + 4
    levels = np.empty((side, side), np.float32)
    columns, rows = np.empty(3 * side, np.uint32), np.empty(3 * side, np.uint32)
    for step in range(3 * side):
        offset = ((step - 1) / 3 - _REACH - 2) * cell + 0.5
        columns[step], rows[step] = min(max(x + offset, 0), width - 1), min(max(y + offset, 0), height - 1)
    for row in range(side):
        for column in range(side):
            total = 0
            for down in range(3):
                for across in range(3):
                    total += gray[rows[3 * row + down], columns[3 * column + across]]
            levels[row, column] = total
    sums = np.zeros((2, side, _SIDE), np.float32)
    for row in range(side):
        for column in range(_SIDE):
            near = levels[row, column + 1] + 2 * levels[row, column + 2] + levels[row, column + 3]
            sums[0, row, column] = near
            sums[1, row, column] = near - levels[row, column + 2] + levels[row, column] + levels[row, column + 4]
    picture = np.zeros((2, _SIDE, _SIDE), np.float32)
    for row in range(_SIDE):
        for column in range(_SIDE):
            near = sums[0, row + 1, column] + 2 * sums[0, row + 2, column] + sums[0, row + 3, column]
            far = np.float32(0)
            for down in range(5):
                far += sums[1, row + down, column]
            here_x, here_y = x + (column - _REACH) * cell, y + (row - _REACH) * cell
            if 2 * cell <= here_x <= width - 1 - 2 * cell and 2 * cell <= here_y <= height - 1 - 2 * cell:
                picture[0, row, column], picture[1, row, column] = near / 16 - far / 25, 1
    scale = np.float32(3 * np.abs(picture[0]).sum() / (picture[1].sum() + 1) + 1)
    picture[0] /= scale + np.abs(picture[0])
    return picture


@kernel(error_model="numpy")
def relative_motion(before: np.ndarray, after: np.ndarray, step: float) -> float:
    """How much more misfit one affine map leaves between two thumbnails than one for the iris and one for the rest.

    A picture gives under 0.04, and most saccades more. It is 0 where the two have too little in common to tell.
    `step`: how far the pupil has moved in the image, in iris radii.
    """
    around, within = np.zeros(6), np.zeros(6)
    iris_misfit, iris_power = _align(before, after, _IRIS, within, 2)
    around[0], around[1] = _best_shift(before, after)
    misfit, power = _align(before, after, _SURROUND, around, 6)
    is_plausible = np.abs(around[2:]).max() < _MOST_STRETCH + _STRETCH_A_RADIUS * step  # A wild map fits any blur.
    if not (misfit < _MOST_MISFIT and iris_misfit < _MOST_MISFIT and is_plausible):
        return 0.0
    if np.hypot(around[0] - within[0], around[1] - within[1]) < _LEAST_SHIFT:
        return 0.0
    least = np.inf
    for warp in within, around:
        _align(before, after, _WHOLE, warp, 6)
        in_iris = max(_align(before, after, _IRIS, warp, 0)[0] - iris_misfit, 0.0)
        in_surround = max(_align(before, after, _SURROUND, warp, 0)[0] - misfit, 0.0)
        least = min(least, in_iris + in_surround * min(power / iris_power, 1.0))
    return least


@kernel(error_model="numpy")
def misfit_of_zoom(before: np.ndarray, after: np.ndarray, still: float, growth: float) -> float:
    """How much worse the iris's surroundings fit if they have grown by that log ratio, as a picture's would have.

    `still` is their growth between these thumbnails if they have not changed. It is 0 unless they fit that.
    """
    free, zoomed = np.zeros(6), np.zeros(6)
    misfit = _align(before, after, _SURROUND, free, 6)[0]
    if misfit > _STILL_MISFIT or max(abs(free[2] - _REACH * still), abs(free[5] - _REACH * still)) > _STILL_STRETCH:
        return 0.0
    zoomed[:2] = free[:2]
    zoomed[2] = zoomed[5] = _REACH * (np.exp(still + growth) - 1)
    return _align(before, after, _SURROUND, zoomed, 2)[0] - misfit


@kernel(fastmath=True)
def _best_shift(before: np.ndarray, after: np.ndarray) -> tuple[int, int]:
    pattern, padded = before[0] * _SURROUND, np.zeros((_SIDE + 2 * _MOST_SHIFT + 2, _SIDE + _MOST_SHIFT), np.float32)
    padded[_MOST_SHIFT + 1 : _MOST_SHIFT + 1 + _SIDE, :_SIDE] = after[0] * (1 - _IRIS)
    wide = np.zeros((_SIDE, padded.shape[1]), np.float32)
    wide[:, :_SIDE] = pattern
    flat, other, best, shift = wide.ravel(), padded.ravel(), np.float32(0), (0, 0)
    for down in range(-_MOST_SHIFT, _MOST_SHIFT + 1):
        for across in range(-_MOST_SHIFT, _MOST_SHIFT + 1):
            start, total = np.uint64((_MOST_SHIFT + 1 + down) * padded.shape[1] + across), np.float32(0)
            for at in range(np.uint64(len(flat))):
                total += flat[at] * other[start + at]
            if total > best:
                best, shift = total, (across, down)
    return shift


@kernel(fastmath=True, error_model="numpy")
def _align(
    before: np.ndarray, after: np.ndarray, region: np.ndarray, warp: np.ndarray, free: int
) -> tuple[float, float]:
    """Improves the first `free` terms of an affine warp in place, after Lucas and Kanade: x, y, then xx, xy, yx, yy.

    Returns the misfit that is left in the region, 0 for equal pictures and 1 for unrelated ones, and their power there.
    """
    slopes, old, cells = np.empty((free, region.size), np.float32), np.empty(region.size, np.float32), 0
    across, down = np.empty(region.size, np.float32), np.empty(region.size, np.float32)
    for row in range(1, _SIDE - 1):
        for column in range(1, _SIDE - 1):
            if region[row, column] * before[1, row, column]:
                u, v = np.float32((column - _REACH) / _REACH), np.float32((row - _REACH) / _REACH)
                dx = np.float32(0.5) * (before[0, row, column + 1] - before[0, row, column - 1])
                dy = np.float32(0.5) * (before[0, row + 1, column] - before[0, row - 1, column])
                terms = dx, dy, dx * u, dx * v, dy * u, dy * v
                for term in range(free):
                    slopes[term, cells] = terms[term]
                old[cells], across[cells], down[cells] = before[0, row, column], u, v
                cells += 1
    gaps = np.zeros(cells, np.float32)
    misfit, power = _misfit(after, old[:cells], across, down, warp, gaps)
    if free and cells:
        slopes = np.ascontiguousarray(slopes[:, :cells])
        solver = np.linalg.inv((slopes @ slopes.T).astype(np.float64) + 1e-2 * np.eye(free))
        for _ in range(_STEPS):
            step = solver @ (slopes @ gaps).astype(np.float64)
            if np.abs(step).max() < _SETTLED:
                break
            warp[:free] += step
            misfit, power = _misfit(after, old[:cells], across, down, warp, gaps)
    return misfit, power


@kernel(fastmath=True, error_model="numpy")
def _misfit(
    after: np.ndarray, old: np.ndarray, across: np.ndarray, down: np.ndarray, warp: np.ndarray, gaps: np.ndarray
) -> tuple[float, float]:
    """Also fills `gaps` with each cell's difference."""
    error, power = 1e-3, 1e-3
    for cell in range(len(old)):
        free_x = _REACH + warp[0] + (_REACH + warp[2]) * across[cell] + warp[3] * down[cell]
        free_y = _REACH + warp[1] + warp[4] * across[cell] + (_REACH + warp[5]) * down[cell]
        x, y = min(max(free_x, 0.0), _SIDE - 1.01), min(max(free_y, 0.0), _SIDE - 1.01)
        left, top, one = np.uint32(x), np.uint32(y), np.uint32(1)
        is_known = ((x == free_x) & (y == free_y)) * after[1, top, left] * after[1, top + one, left + one]
        upper = after[0, top, left] + (x - left) * (after[0, top, left + one] - after[0, top, left])
        lower = after[0, top + one, left] + (x - left) * (after[0, top + one, left + one] - after[0, top + one, left])
        new = upper + (y - top) * (lower - upper)
        gaps[cell] = is_known * (old[cell] - new)
        error, power = error + gaps[cell] ** 2, power + is_known * (old[cell] ** 2 + new**2)
    return error / power, power
