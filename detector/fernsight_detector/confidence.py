"""Turns what the stages saw into the chance that the answer is within 5 px of a visible pupil."""

import numpy as np

from fernsight_detector.kernels import kernel

CLUES = 6
LOG_ERROR_CLUE = 1
"""The one clue that depends on the size of a pixel. Clue 0 is always 1, and the rest differ by recipe."""


@kernel()
def chance_of_hit(calibration: np.ndarray, clues: tuple[float, ...]) -> float:
    """Two logistic models multiplied: that this is the pupil, and, if it is, that the centre is close enough."""
    chance = 1.0
    for weights in calibration:
        logit = 0.0
        for clue in range(CLUES):
            logit += weights[clue] * clues[clue]
        chance *= 0.5 + 0.5 * np.tanh(logit / 2)
    return chance
