"""Fits the confidence on images that training has not seen."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression

from fernsight_detector.confidence import Clues, VoteClues
from fernsight_detector.pupil import HIT_DISTANCE_PX, LabelledImage
from fernsight_detector.training.examples import truths_of


def calibrate(
    answers: Sequence[tuple[float, float, Clues | VoteClues]], images: list[LabelledImage], rng: Generator
) -> np.ndarray:
    """The weights of `confidence.chance_of_hit`, from the x, y and clues that each image gave."""
    truths, clues = truths_of(images), np.array([answer[2] for answer in answers])
    errors = np.hypot(*(np.array([answer[:2] for answer in answers]) - truths[:, :2]).T)
    on_pupil = errors < np.fmax(truths[:, 2], HIT_DISTANCE_PX)
    sizeless, log_error = clues.copy(), answers[0][2]._fields.index("log_error")
    sizeless[:, log_error] = 0
    # Cameras with more pixels make the same mistakes in more pixels.
    log_zoom = rng.uniform(-0.2, 1.4, len(errors))
    zoomed = clues.copy()
    zoomed[:, log_error] += log_zoom
    close = errors * np.exp(log_zoom) <= HIT_DISTANCE_PX
    return np.array([_logistic(sizeless, on_pupil), _logistic(zoomed[on_pupil], close[on_pupil])], np.float32)


def _logistic(clues: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    # One neutral example of each outcome keeps the fit defined when all real ones agree.
    clues, outcomes = np.vstack([clues, np.zeros((2, clues.shape[1]))]), np.append(outcomes, [False, True])
    return np.asarray(LogisticRegression(fit_intercept=False, max_iter=1000).fit(clues, outcomes).coef_[0])
