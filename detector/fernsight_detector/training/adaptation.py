"""Tunes a model to one wearer and camera, from frames that an edge detector was sure of."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fernsight_detector.detector import Detector
from fernsight_detector.errors import InputError
from fernsight_detector.model import Model
from fernsight_detector.pupil import HIT_DISTANCE_PX, LabelledImage
from fernsight_detector.training.images import mixed, render_many, shrunk, spoiled
from fernsight_detector.training.progress import Progress, silently
from fernsight_detector.training.recipe import train_networks

_LEAST_POSES, _MOST_POSES = 40, 1000
_SIMULATED_IMAGES = 6000
_NEW_POSE_DIAMETERS = 0.04
_HELD_BACK = 0.25
_RATE, _PASSES = 0.0006, 3
_MORE_CLOSED_FOUND = 0.01


class Score(NamedTuple):
    """Shares of held-back, spoiled frames, and of simulated closed eyes."""

    rescued: float
    wrong: float
    """Found, but over twice the hit distance off."""
    closed_found: float


class Adaptation(NamedTuple):
    model: Model | None
    """None unless it did better than the model it started from."""
    before: Score
    after: Score
    poses: int


def adapt(
    model: Model,
    sure_frames: Iterable[LabelledImage],
    seed: int = 0,
    progress: Progress = silently,
) -> Adaptation:
    """`sure_frames` come in time order. The last quarter is held back, so that no near-copy of it is learnt."""
    if not model.networks:
        raise InputError("a model of the paper's recipe cannot be adapted; start from the shipped model")
    rng, poses = np.random.default_rng(seed), distinct_poses(sure_frames)
    if len(poses) < _LEAST_POSES:
        raise InputError(
            f"the edge detector was sure of only {len(poses)} distinct eye positions, and {_LEAST_POSES} are needed; "
            "record half a minute of looking around in good light"
        )
    split = round(len(poses) * (1 - _HELD_BACK))
    # Simulated eyes stay in the mix, since the sure frames hold no closed eye.
    simulated = render_many(_SIMULATED_IMAGES, rng, progress)
    unseen, simulated = simulated[: len(simulated) // 4], simulated[len(simulated) // 4 :]
    images = mixed(simulated, [shrunk(pose) for pose in poses[:split]], rng)
    tuned = model._replace(networks=train_networks(model, images, _RATE, _PASSES, rng, progress))

    trial = [spoiled(poses[index], rng) for index in rng.integers(split, len(poses), len(unseen))]
    closed = [image for image in unseen if image.label is None]
    before, after = _score(model, trial, closed), _score(tuned, trial, closed)
    better = after.rescued - after.wrong > before.rescued - before.wrong
    safe = after.closed_found <= before.closed_found + _MORE_CLOSED_FOUND
    return Adaptation(tuned if better and safe else None, before, after, len(poses))


def distinct_poses(frames: Iterable[LabelledImage]) -> list[LabelledImage]:
    """Drops a fixation's near-copies, and thins a long recording evenly."""
    kept, last, count, stride = list[LabelledImage](), None, 0, 1
    for frame in frames:
        if frame.label is None or (last and math.dist(last[:3], frame.label[:3]) < _NEW_POSE_DIAMETERS * last.major):
            continue
        if count % stride == 0:
            kept.append(frame)
        last, count = frame.label, count + 1
        if len(kept) == _MOST_POSES:
            kept, stride = kept[::2], 2 * stride
    return kept


def _score(model: Model, trial: list[LabelledImage], closed: list[LabelledImage]) -> Score:
    detector = Detector(model)
    answers = [(detector.detect(gray), label) for gray, label in trial if label]
    errors = np.array([math.dist(pupil[:2], label[:2]) for pupil, label in answers if pupil.found])
    return Score(
        float((errors <= HIT_DISTANCE_PX).sum() / len(trial)),
        float((errors > 2 * HIT_DISTANCE_PX).sum() / len(trial)),
        sum(detector.detect(gray).found for gray, _ in closed) / max(len(closed), 1),
    )
