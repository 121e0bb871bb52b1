"""Turns what the stages saw into the chance that the answer is within 5 px of a visible pupil."""

from typing import NamedTuple

import numpy as np

from fernsight_detector.kernels import kernel


class Clues(NamedTuple):
    """What the default model saw. Stored models weigh them in this order."""

    bias: float
    """Always 1."""
    log_error: float
    """Of the polisher's estimate of its own error in pixels: the one clue that depends on a pixel's size."""
    rough_presence: float
    """The fitter's logit that this is a pupil."""
    polished_presence: float
    disagreement: float
    """From the fitter's centre to the final one, in radii."""
    outline_support: float


class VoteClues(NamedTuple):
    """What a model of the paper's recipe saw. Votes are those of the strongest cell."""

    bias: float
    log_error: float
    """Of the last search's cell in pixels."""
    log_first_vote: float
    log_coarser_vote: float
    """Of the last search but one."""
    log_last_vote: float
    disagreement: float
    """Between the last two searches, in cells."""


CLUES = len(Clues._fields)


@kernel()
def chance_of_hit(calibration: np.ndarray, clues: Clues | VoteClues) -> float:
    """Two logistic models multiplied: that this is the pupil, and, if it is, that the centre is close enough."""
    chance = 1.0
    for weights in calibration:
        logit = 0.0
        for clue in range(CLUES):
            logit += weights[clue] * clues[clue]
        chance *= 0.5 + 0.5 * np.tanh(logit / 2)
    return chance
