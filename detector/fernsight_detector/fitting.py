"""The fine stage: fern networks rank the proposals and move the best onto the pupil."""

from typing import NamedTuple

import numpy as np

from fernsight_detector.ferns import Ferns
from fernsight_detector.kernels import kernel
from fernsight_detector.network import (
    LOG_ERROR,
    LOG_RADIUS,
    PRESENCE,
    SHEAR,
    SHIFT_X,
    SHIFT_Y,
    STRETCH,
    FernNetwork,
    judge,
)
from fernsight_detector.proposals import propose
from fernsight_detector.sampling import patch_around

PROPOSALS, _ALWAYS_SIFTED = 24, 6
FINALISTS = 4
_MOST_STEPS, _SETTLED_CELLS = 3, 0.8
_SURE_SIFTED, _SURE_FITTED = 2.5, 5.0
"""A place with this logit of presence ends the search for better ones."""


class Estimate(NamedTuple):
    """An ellipse in pixels: the circle of `radius`, deformed by expm([[stretch, shear], [shear, -stretch]]).

    Unlike two axes and an angle, these numbers stay smooth where the pupil is nearly round.
    """

    x: float
    y: float
    radius: float
    stretch: float
    shear: float
    presence: float
    """The logit that this is a visible pupil."""
    error: float
    """The expected error of the centre, in pixels."""


@kernel()
def _read(outputs: np.ndarray, x: float, y: float, radius: float) -> Estimate:
    def bounded(output: int, limit: float) -> float:
        return min(max(np.float64(outputs[output]), -limit), limit)

    return Estimate(
        x + radius * bounded(SHIFT_X, 2.0),
        y + radius * bounded(SHIFT_Y, 2.0),
        radius * np.exp(bounded(LOG_RADIUS, 1.2)),
        bounded(STRETCH, 0.8),
        bounded(SHEAR, 0.8),
        bounded(PRESENCE, 30.0),
        radius * np.exp(bounded(LOG_ERROR, 6.0)),
    )


@kernel()
def refit(gray: np.ndarray, network: FernNetwork, x: float, y: float, radius: float) -> Estimate:
    """One step from a circle towards the pupil near it."""
    patch = patch_around(gray, x, y, radius / network.radius, network.reach)
    return _read(judge(patch, network), x, y, radius)


@kernel()
def shortlist(gray: np.ndarray, ferns: Ferns, sifter: FernNetwork, flattened: bool) -> list[Estimate]:
    """1 to FINALISTS distinct places that look most like a pupil, best first."""
    circles, patches = propose(gray, ferns, PROPOSALS, flattened)
    ranked = [_read(judge(patches[0], sifter), circles[0, 0], circles[0, 1], circles[0, 2])]
    for peak in range(1, len(circles)):
        if peak >= _ALWAYS_SIFTED and ranked[0].presence > _SURE_SIFTED:
            break
        estimate = _read(judge(patches[peak], sifter), circles[peak, 0], circles[peak, 1], circles[peak, 2])
        place = len(ranked)
        while place > 0 and ranked[place - 1].presence < estimate.presence:
            place -= 1
        ranked.insert(place, estimate)
    finalists = ranked[:1]
    for estimate in ranked[1:]:
        is_new = len(finalists) < FINALISTS
        for other in finalists:
            is_new = is_new and not _alike(estimate, other)
        if is_new:
            finalists.append(estimate)
    return finalists


@kernel()
def _alike(a: Estimate, b: Estimate) -> bool:
    near = (a.x - b.x) ** 2 + (a.y - b.y) ** 2 < 0.5 * a.radius * b.radius
    return near and 0.7 < a.radius / b.radius < 1.4


@kernel()
def settle(gray: np.ndarray, network: FernNetwork, start: Estimate) -> Estimate:
    """Steps until the verdict comes from a patch that is centred on what it judges."""
    for _ in range(_MOST_STEPS):
        last, start = start, refit(gray, network, start.x, start.y, start.radius)
        moved = np.hypot(start.x - last.x, start.y - last.y) + abs(start.radius - last.radius)
        if moved < _SETTLED_CELLS * last.radius / network.radius:
            break
    return start


@kernel()
def best_finalist(gray: np.ndarray, fitter: FernNetwork, finalists: list[Estimate], best: Estimate) -> Estimate:
    """The likeliest of the finalists, once settled, and the `best` so far."""
    for finalist in finalists:
        if best.presence > _SURE_FITTED:
            break
        rival = settle(gray, fitter, finalist)
        if rival.presence > best.presence:
            best = rival
    return best
