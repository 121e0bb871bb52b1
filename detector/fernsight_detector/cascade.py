"""The way of a frame through the default model, as one compiled call."""

from typing import NamedTuple

import numpy as np
from numba import njit

from fernsight_detector.confidence import chance_of_hit
from fernsight_detector.ferns import Ferns
from fernsight_detector.fitting import Estimate, best_finalist, settle, shortlist
from fernsight_detector.network import FernNetwork
from fernsight_detector.outline import fit_outline

Answer = tuple[float, float, float, float, float, float, float, float]
"""x, y, major, minor, angle, confidence, outline support, and the expected error of the centre."""


class Cascade(NamedTuple):
    ferns: Ferns
    sifter: FernNetwork
    fitter: FernNetwork
    polisher: FernNetwork
    calibration: np.ndarray


@njit(cache=True, nogil=True)
def search(gray: np.ndarray, cascade: Cascade) -> Estimate:
    return best_finalist(gray, cascade.fitter, shortlist(gray, cascade.ferns, cascade.sifter))


@njit(cache=True, nogil=True)
def finish(gray: np.ndarray, polisher: FernNetwork, rough: Estimate) -> tuple[Estimate, tuple[float, ...]]:
    """The final ellipse, and the clues to its confidence; the last clue is the outline's support."""
    polished = settle(gray, polisher, rough)
    final, support = fit_outline(gray, polished)
    disagreement = np.hypot(final.x - rough.x, final.y - rough.y) / final.radius
    return final, (1.0, np.log(polished.error), rough.presence, polished.presence, disagreement, support)


@njit(cache=True, nogil=True)
def locate(gray: np.ndarray, cascade: Cascade, x: float, y: float, radius: float) -> Answer:
    """The pupil near a circle or, if `radius` is 0, anywhere in the frame."""
    if radius > 0:
        rough = settle(gray, cascade.fitter, Estimate(x, y, radius, 0.0, 0.0, 0.0, 0.0))
    else:
        rough = search(gray, cascade)
    final, clues = finish(gray, cascade.polisher, rough)
    ratio, diameter = np.exp(np.hypot(final.stretch, final.shear)), 2 * final.radius
    angle = np.degrees(np.arctan2(final.shear, final.stretch) / 2) % 180
    confidence = chance_of_hit(cascade.calibration, clues)
    return final.x, final.y, diameter * ratio, diameter / ratio, angle, confidence, clues[-1], final.error
