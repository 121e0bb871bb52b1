"""The examples that each fern network learns from: what the stages before it will hand over."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from fernsight_detector.ferns import Ferns
from fernsight_detector.fitting import PROPOSALS, settle, shortlist
from fernsight_detector.model import StoredNetwork
from fernsight_detector.network import PRESENCE, FernNetwork
from fernsight_detector.proposals import propose
from fernsight_detector.pupil import LabelledImage
from fernsight_detector.sampling import patch_around
from fernsight_detector.training.examples import Examples, jitter, label_patches, sometimes_flattened, truths_of

Lesson = Callable[[list[LabelledImage], StoredNetwork, Generator], Examples]
"""Makes examples from some images, for the network as it stands."""

_KEPT_NEGATIVES = 0.3
_JITTERS_A_START = 3
"""Finding a start costs more than learning from it, so each is used several times."""


def _zoomed(ferns: Ferns, rng: Generator) -> Ferns:
    return ferns._replace(area=ferns.area * rng.uniform(0.6, 1.3) * rng.choice((0.25, 1), p=(0.3, 0.7)))


def sifting_lesson(ferns: Ferns) -> Lesson:
    """The coarse stage's proposals, at a random zoom."""

    def lesson(images: list[LabelledImage], _: StoredNetwork, rng: Generator) -> Examples:
        proposed = [propose(image.gray, _zoomed(ferns, rng), PROPOSALS, sometimes_flattened(rng)) for image in images]
        circles, patches = (np.concatenate(parts) for parts in zip(*proposed, strict=True))
        truths = np.repeat(truths_of(images), [len(found) for found, _ in proposed], axis=0)
        patches, targets = label_patches(patches, circles, truths, rng)
        kept = (targets[:, PRESENCE] > 0) | (rng.random(len(targets)) < _KEPT_NEGATIVES)
        return Examples(patches[kept], targets[kept])

    return lesson


def fitting_lesson(ferns: Ferns, sifter: FernNetwork, fitter: FernNetwork | None, spread: float) -> Lesson:
    """The finalists, where `fitter` (None: the network in training) takes them, and circles near the truth."""

    def lesson(images: list[LabelledImage], network: StoredNetwork, rng: Generator) -> Examples:
        mover, truths = fitter or network.ready(), truths_of(images)
        circles, owners = [], []
        for index, (gray, label) in enumerate(images):
            finalists = shortlist(gray, _zoomed(ferns, rng), sifter, sometimes_flattened(rng))
            settled = sorted((settle(gray, mover, start) for start in finalists), key=lambda found: -found.presence)
            starts = [found[:3] for found in settled[:2] + (settled[:1] if fitter else finalists[:2])]
            starts += [tuple(truths[index, :3])] * 3 if label else starts[:1]
            circles += starts * _JITTERS_A_START
            owners += [index] * len(starts) * _JITTERS_A_START
        moved = jitter(np.array(circles), spread * rng.uniform(0.4, 1.3, len(circles)) ** 2, rng)
        patches = [
            patch_around(images[owner].gray, x, y, radius / network.radius, network.reach)
            for owner, (x, y, radius) in zip(owners, moved.tolist(), strict=True)
        ]
        return label_patches(np.array(patches), moved, truths[owners], rng)

    return lesson
