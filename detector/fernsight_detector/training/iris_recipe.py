"""Trains the iris model on simulated eyes: one network finds the limbus, and a second mends it and masks the lids."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fernsight_detector.detector import Detector
from fernsight_detector.iris import rays
from fernsight_detector.iris.model import MASK_ROWS, MENDING_GAIN, IrisModel
from fernsight_detector.rendering.scenes import render_iris
from fernsight_detector.training.progress import Progress, silently
from fernsight_detector.training.ring_descent import Slope, descend, untrained_ring

_BATCH, _RATE, _PASSES = 32, 0.003, 14
_LIMBUS_ERROR = np.array([0.07, 0.03, 0.03, 0.02, 0.02])  # about what the first network leaves
_BASIS, _FINE_BASIS = rays.harmonics(rays.RAYS), rays.harmonics(2 * rays.RAYS)
_MASK_STEPS = (np.arange(MASK_ROWS) + 0.5) / MASK_ROWS


class _Example(NamedTuple):
    """pupil, limbus: as frames. The pupil is the detector's, with its usual errors."""

    gray: np.ndarray
    visible: np.ndarray
    pupil: np.ndarray
    limbus: np.ndarray


def train_iris_model(images: int, seed: int, progress: Progress = silently) -> IrisModel:
    rng, detector = np.random.default_rng(seed), Detector()
    seeds = rng.integers(2**62, size=images).tolist()
    examples = [found for own in progress(seeds, "Simulating eyes", images) if (found := _example(own, detector))]
    steps = _PASSES * len(examples) // _BATCH
    finder, masker = untrained_ring(rays.CHANNELS, 1, rng), untrained_ring(rays.CHANNELS, 1 + MASK_ROWS, rng)
    descend(finder, progress(_limbus_lessons(examples, steps, rng), "Limbus", steps), steps, _RATE)
    descend(masker, progress(_mask_lessons(examples, steps, rng), "Lids", steps), steps, _RATE)
    return IrisModel(finder, masker, f"{images} simulated eyes, seed {seed}")


def _example(seed: int, detector: Detector) -> _Example | None:
    gray, drawing = render_iris(seed)
    truth, found = drawing.pupil, detector.detect(gray).ellipse
    if truth is None or found is None or np.hypot(found.x - truth.x, found.y - truth.y) > 0.25 * truth.major:
        return None
    return _Example(
        gray, (255 * drawing.clear_iris).astype(np.uint8), rays.frame_of(found), rays.frame_of(drawing.limbus)
    )


def _jittered(example: _Example, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """The pupil's frame with an error, and the true limbus's log radius on each of its rays."""
    frame = example.pupil + rng.normal(0, 0.012, 5) * (example.pupil[2] + example.pupil[4])
    to_limbus = np.linalg.inv(example.limbus[[2, 3, 3, 4]].reshape(2, 2))
    start, along = (
        to_limbus @ (frame[:2] - example.limbus[:2]),
        to_limbus @ frame[[2, 3, 3, 4]].reshape(2, 2) @ _BASIS[1:3],
    )
    squared, crossed = np.sum(along**2, axis=0), start @ along
    radius = (np.sqrt(np.maximum(crossed**2 + squared * (1 - start @ start), 0)) - crossed) / squared
    return frame, np.log(np.maximum(radius, 1))


def _limbus_lessons(examples: list[_Example], steps: int, rng: Generator) -> Iterator[tuple[np.ndarray, Slope]]:
    for chosen in rng.integers(len(examples), size=(steps, _BATCH)):
        looks, truths = [], []
        for example in map(examples.__getitem__, chosen):
            frame, truth = _jittered(example, rng)
            way = rng.choice((1, -1))
            looks.append(rays.wide_look(example.gray, frame)[::way])
            truths.append(truth[::way, None])
        yield np.array(looks), partial(_limbus_slope, np.array(truths))


def _mask_lessons(examples: list[_Example], steps: int, rng: Generator) -> Iterator[tuple[np.ndarray, Slope]]:
    for chosen in rng.integers(len(examples), size=(steps, _BATCH)):
        looks, truths = [], []
        for example in map(examples.__getitem__, chosen):
            frame, truth = _jittered(example, rng)
            guess = np.linalg.lstsq(_BASIS.T, truth, rcond=None)[0]
            guess += rng.normal(0, _LIMBUS_ERROR) * rng.choice((0.3, 1, 1.5))
            reach = rays.limbus_radii(guess, _FINE_BASIS) - 1
            clear = np.maximum(rays.unwrap(example.visible, frame, _FINE_BASIS, reach, _MASK_STEPS), 0) / 255
            way = rng.choice((1, -1))
            looks.append(rays.close_look(example.gray, frame, guess)[::way])
            truths.append(np.column_stack([truth - guess @ _BASIS, np.minimum(clear[::2], clear[1::2])])[::way])
        yield np.array(looks), partial(_mask_slope, np.array(truths))


def _limbus_slope(truths: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    return np.tanh((outputs - truths) / 0.03)


def _mask_slope(truths: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    slope = 0.5 + 0.5 * np.tanh(outputs / 2) - truths
    slope[..., 0] = 1.5 * np.tanh((outputs[..., 0] / MENDING_GAIN - truths[..., 0]) / 0.01)
    return slope
