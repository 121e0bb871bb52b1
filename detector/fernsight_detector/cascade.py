"""The way of a frame through the default model, as one compiled call."""

from collections.abc import Callable
from typing import NamedTuple

import numba
import numpy as np

from fernsight_detector.confidence import Clues, chance_of_hit
from fernsight_detector.ferns import Ferns
from fernsight_detector.fitting import Estimate, best_finalist, settle, shortlist
from fernsight_detector.kernels import kernel
from fernsight_detector.model import Model
from fernsight_detector.network import FernNetwork
from fernsight_detector.outline import fit_outline

Answer = tuple[float, float, float, float, float, float, float]
"""x, y, major, minor, angle, confidence and outline support."""

_SEARCHES = ((0.25, False, 2.5), (1.0, False, 5.0), (1.0, True, 2.5))
"""Ever dearer searches of the whole frame: at half size, at full size, and without its glare.

Each is (share of the ferns' area, flattened, the logit of presence so far that makes it needless).
"""


class Cascade(NamedTuple):
    ferns: Ferns
    sifter: FernNetwork
    fitter: FernNetwork
    polisher: FernNetwork
    calibration: np.ndarray

    @classmethod
    def of(cls, model: Model) -> "Cascade":
        sifter, fitter, polisher = (network.ready() for network in model.networks)
        return cls(model.searches[0].ready(), sifter, fitter, polisher, model.calibration)


@kernel()
def examine(gray: np.ndarray, cascade: Cascade, x: float, y: float, radius: float) -> tuple[Estimate, Clues]:
    """The pupil near a circle or, if `radius` is 0, anywhere; and the clues to its confidence."""
    rough = Estimate(x, y, radius, 0.0, 0.0, -np.inf, 0.0)
    if radius > 0:
        rough = settle(gray, cascade.fitter, rough)
    for share, flattened, enough in _SEARCHES:
        if rough.presence > enough:
            break
        ferns = Ferns(cascade.ferns.taps, cascade.ferns.votes, cascade.ferns.reach, share * cascade.ferns.area)
        rough = best_finalist(gray, cascade.fitter, shortlist(gray, ferns, cascade.sifter, flattened), rough)
    polished = settle(gray, cascade.polisher, rough)
    final, support = fit_outline(gray, polished)
    disagreement = np.hypot(final.x - rough.x, final.y - rough.y) / final.radius
    return final, Clues(1.0, np.log(polished.error), rough.presence, polished.presence, disagreement, support)


@kernel()
def locate(gray: np.ndarray, cascade: Cascade, x: float, y: float, radius: float) -> Answer:
    final, clues = examine(gray, cascade, x, y, radius)
    ratio, diameter = np.exp(np.hypot(final.stretch, final.shear)), 2 * final.radius
    angle = np.degrees(np.arctan2(final.shear, final.stretch) / 2) % 180
    confidence = chance_of_hit(cascade.calibration, clues)
    return final.x, final.y, diameter * ratio, diameter / ratio, angle, confidence, clues.outline_support


def compiled_locate(cascade: Cascade) -> Callable[[np.ndarray, Cascade, float, float, float], Answer]:
    """`locate` without numba's choice of types at each call, which takes a fifth of a tracked frame.

    It checks nothing, so images must come from `frames.prepare`.
    """
    image = numba.types.Array(numba.uint8, 2, "C")
    return locate.compile((image, numba.typeof(cascade), numba.float64, numba.float64, numba.float64))
