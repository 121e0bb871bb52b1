"""Unwraps the iris of one frame."""

import math
from typing import NamedTuple

import numpy as np

from fernsight_detector.frames import prepare
from fernsight_detector.iris import rays, rubber_sheet
from fernsight_detector.iris.model import MASK_ROWS, MENDING_GAIN, IrisModel
from fernsight_detector.iris.ring_network import run
from fernsight_detector.kernels import kernel
from fernsight_detector.pupil import Ellipse

ROWS, COLUMNS, GAIN = 24, 128, 2
_LEAST_CLEAR_LOGIT = 0.5
_FINE_FROM_PX = 55.0  # of the iris's radius; from there on, a cell of the strip covers several pixels

_FIT = np.linalg.pinv(rays.harmonics(rays.RAYS))
_GRIDS = {fine: (rays.harmonics(fine * COLUMNS), (np.arange(fine * ROWS) + 0.5) / (fine * ROWS)) for fine in (1, 2)}


class IrisSample(NamedTuple):
    strip: np.ndarray
    """(ROWS, COLUMNS) uint8, from the pupil's edge to the limbus and from +x towards +y.

    0 is masked. Any other value is the frame's gray level, less the strip's median, times GAIN, plus 128.
    """
    pupil: Ellipse
    diameter: float
    """Of the iris, in pixels, across the direction in which it is not foreshortened."""
    level: float
    """The iris's median gray level."""
    blur: float
    """The width of the pupil's edge, in iris radii."""
    alive: bool = False
    """Whether the eye has just moved against its lids or its pupil has changed in size, as no picture of an eye can."""


class IrisReader:
    """It keeps no state."""

    def __init__(self, model: IrisModel | None = None) -> None:
        self.model = model or IrisModel.load()

    def read(self, gray: np.ndarray, pupil: Ellipse) -> IrisSample:
        gray, frame = prepare(gray, None)[0], rays.frame_of(pupil)
        limbus = run(self.model.finder, rays.wide_look(gray, frame))[:, 0] @ _FIT
        judged = run(self.model.masker, rays.close_look(gray, frame, limbus))
        limbus += judged[:, 0] @ _FIT / MENDING_GAIN
        diameter = pupil.major * math.exp(min(max(limbus[0], 0.1), 2.5))
        basis, steps = _GRIDS[1 + (diameter > 2 * _FINE_FROM_PX)]
        starts, spans, turns = rubber_sheet.columns(frame, limbus, basis)
        strip, level = _masked(rays.read_lines(gray, frame, starts, spans, steps), judged[:, 1:], turns)
        return IrisSample(strip, pupil, diameter, level, _blur(gray, frame, diameter / pupil.major))


@kernel(fastmath=True)
def _masked(values: np.ndarray, logits: np.ndarray, turns: np.ndarray) -> tuple[np.ndarray, float]:
    """The strip and its median level, from its columns at once or twice its size, and the mask on the rays."""
    fine = len(values) // COLUMNS
    levels, counts = np.zeros((ROWS, COLUMNS), np.float32), np.zeros(256, np.int32)
    for column in range(COLUMNS):
        inner, outer = turns[0, fine * column] / (2 * np.pi), turns[1, fine * column] / (2 * np.pi)
        for row in range(ROWS):
            turn = min(max(inner + (outer - inner) * np.sqrt((row + 0.5) / ROWS), -0.25), 0.25)
            ray = np.float32(((column + 0.5) / COLUMNS + turn + 1) * rays.RAYS - 0.5)
            before, after, share = np.uint32(ray) % rays.RAYS, (np.uint32(ray) + 1) % rays.RAYS, ray - np.uint32(ray)
            total, lowest = 0.0, 0.0
            for across in range(fine):
                for along in range(fine):
                    value = values[fine * column + across, fine * row + along]
                    total, lowest = total + value, min(lowest, value)
            band = row * MASK_ROWS // ROWS
            logit, level = (1 - share) * logits[before, band] + share * logits[after, band], total / fine**2
            is_clear = logit > _LEAST_CLEAR_LOGIT and lowest >= 0 and level < 253
            levels[row, column] = level if is_clear else -1
            counts[min(max(int(level), 0), 255)] += is_clear
    median = float(np.searchsorted(np.cumsum(counts), counts.sum() / 2))
    strip = np.zeros((ROWS, COLUMNS), np.uint8)
    for row in range(ROWS):
        for column in range(COLUMNS):
            if levels[row, column] >= 0:
                strip[row, column] = min(max(GAIN * (levels[row, column] - median) + 128.5, 1), 255)
    return strip, median


_EDGE_BASIS, _EDGE_STEPS = rays.harmonics(12), np.linspace(-0.16, 0.16, 17)  # in iris radii


@kernel(error_model="numpy")
def _blur(gray: np.ndarray, frame: np.ndarray, iris_radius: float) -> float:
    """The pupil's edge's rise over its steepest slope, on the sharper rays: lids and glints spoil the others."""
    values = rays.unwrap(gray, frame, _EDGE_BASIS, np.full(_EDGE_BASIS.shape[1], iris_radius), _EDGE_STEPS)
    widths = np.full(len(values), _EDGE_STEPS[-1] - _EDGE_STEPS[0])
    for ray, levels in enumerate(values):
        rise = levels[-3:].mean() - levels[:3].mean()
        if rise > 2 and levels.min() >= 0:
            steepest = (levels[2:] - levels[:-2]).max() / (_EDGE_STEPS[2] - _EDGE_STEPS[0])
            widths[ray] = min(widths[ray], rise / steepest)
    return np.sort(widths)[len(widths) // 3]
