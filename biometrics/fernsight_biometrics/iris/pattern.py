"""From a strip to its pattern: what changes around the iris, without glints, shading or exposure.

Nothing that runs along the strip is kept. The pupil's edge, the limbus and the lids' shadows do, and are alike in all.
"""

from functools import cache

import numpy as np

from ..eyes import COLUMNS, ROWS

_FINE, _COARSE, _ROW_SMOOTHING = 0.6, 3.4, 0.7  # standard deviations, in cells
_GLINT_OVER_USUAL, _GLINT_MARGIN = 6.0, 1
_SOFT_LIMIT = 1.5


def patterns(strips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each strip's pattern, already multiplied by its weights; and those, from 0 where masked to 1."""
    levels = strips.astype(np.float32) - 128
    weights = _eroded((strips > 0).astype(np.float32), 1)
    for _ in range(2):  # The first pass removes what would hide the fainter glints.
        above = levels - _masked_blur(levels, weights, 1.5, 7)
        usual = _mean(np.minimum(np.abs(above), 2 * _mean(np.abs(above), weights)), weights) + 0.3
        weights *= _eroded(((above < _GLINT_OVER_USUAL * usual) & (strips < 255)).astype(np.float32), _GLINT_MARGIN)
    detail = _masked_blur(levels, weights, _ROW_SMOOTHING, _FINE)
    detail -= _masked_blur(detail, weights, 0, _COARSE)
    weights *= np.maximum(2 * blur(weights, 1, 0.6 * _COARSE) - 1, 0)  # Beside a mask the filters see one side only.
    size = np.abs(detail) * weights
    detail /= (blur(size, 2, 10) + 0.2 * _mean(np.abs(detail), weights) + 1e-3) / (blur(weights, 2, 10) + 0.2)
    return weights * detail / np.sqrt(1 + (detail / _SOFT_LIMIT) ** 2), weights


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values * weights).sum(axis=(1, 2), keepdims=True) / (weights.sum(axis=(1, 2), keepdims=True) + 1)


def _masked_blur(values: np.ndarray, weights: np.ndarray, across: float, around: float) -> np.ndarray:
    return blur(values * weights, across, around) / (blur(weights, across, around) + 1e-4)


def blur(values: np.ndarray, across: float, around: float) -> np.ndarray:
    blurred = (values.reshape(-1, COLUMNS) @ _gaussian(COLUMNS, around)).reshape(values.shape)
    return _gaussian(ROWS, across) @ blurred if across else blurred


def _eroded(kept: np.ndarray, margin: int) -> np.ndarray:
    lost = ((1 - kept).reshape(-1, COLUMNS) @ _box(COLUMNS, margin)).reshape(kept.shape)
    return (_box(ROWS, margin) @ lost == 0).astype(np.float32)


def _distances(cells: int) -> np.ndarray:
    apart = np.abs(np.subtract.outer(np.arange(cells), np.arange(cells)))
    return np.minimum(apart, cells - apart) if cells == COLUMNS else apart


@cache
def _gaussian(cells: int, deviation: float) -> np.ndarray:
    spread = _distances(cells) / deviation
    weights = np.exp(-(spread**2) / 2) * (spread < 3.5)  # Tails would be denormal numbers, which are slow.
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _box(cells: int, reach: int) -> np.ndarray:
    return (_distances(cells) <= reach).astype(np.float32)
