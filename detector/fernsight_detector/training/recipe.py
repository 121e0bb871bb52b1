"""The default recipe, which makes the shipped model."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from fernsight_detector.cascade import Cascade, examine
from fernsight_detector.confidence import CLUES
from fernsight_detector.model import Model, StoredNetwork
from fernsight_detector.pupil import LabelledImage
from fernsight_detector.training.boosting import boost_ferns
from fernsight_detector.training.calibration import calibrate
from fernsight_detector.training.descent import Descent, untrained_network
from fernsight_detector.training.lessons import Lesson, fitting_lesson, sifting_lesson
from fernsight_detector.training.progress import Progress, silently

_AREA, _REACH = 5000.0, 8
_FERN_PAIRS, _IMAGES_A_PAIR = 3, 20_000
_RATE, _PASSES = 0.002, 12
_IMAGES_A_LESSON = 1000


def train_model(images: list[LabelledImage], rng: Generator, progress: Progress = silently) -> Model:
    """The images must be in random order: the first twelfth is kept for calibrating the confidence."""
    held_back, training = images[: len(images) // 12], images[len(images) // 12 :]
    batches = progress(_batches(training, _IMAGES_A_PAIR, _FERN_PAIRS, rng), "Voting ferns", _FERN_PAIRS)
    untrained = Model(
        (boost_ferns(batches, _AREA, _REACH, rng),),
        (
            untrained_network(rng, ferns=192, width=64, reach=_REACH, radius=2.0),
            untrained_network(rng, ferns=1024, width=64, reach=20, radius=4.5),
            untrained_network(rng, ferns=768, width=64, reach=20, radius=7.5),
        ),
        np.zeros((2, CLUES), np.float32),
    )
    model = untrained._replace(networks=train_networks(untrained, training, _RATE, _PASSES, rng, progress))
    cascade = Cascade.of(model)
    examined = (examine(image.gray, cascade, 0.0, 0.0, 0.0) for image in held_back)
    answers = [(found.x, found.y, clues) for found, clues in examined]
    return model._replace(calibration=calibrate(answers, held_back, rng))


def train_networks(
    model: Model, images: list[LabelledImage], rate: float, passes: float, rng: Generator, progress: Progress
) -> tuple[StoredNetwork, ...]:
    """Trains the sifter, the fitter and the polisher in turn, from where the model has them."""
    count = math.ceil(passes * len(images) / _IMAGES_A_LESSON)
    rates = rate * np.minimum(np.linspace(1.5, 0.01, count), 1)

    def train(start: StoredNetwork, name: str, lesson: Lesson, shape_weight: float) -> StoredNetwork:
        descent, batches = Descent(start, shape_weight), _batches(images, _IMAGES_A_LESSON, count + 1, rng)
        lesson_rng = rng.spawn(1)[0]
        # One core prepares the next lesson while the other learns; the order, and so the result, is fixed.
        with threadpool_limits(1), ThreadPoolExecutor(1) as helper:
            upcoming = helper.submit(lesson, next(batches), start, lesson_rng)
            for step_rate in progress(rates, name, count):
                examples = upcoming.result()
                upcoming = helper.submit(lesson, next(batches), descent.network(), lesson_rng)
                descent.learn(examples, step_rate, rng)
        return descent.network()

    ferns, (sifter, fitter, polisher) = model.searches[0].ready(), model.networks
    sifter = train(sifter, "Sifter", sifting_lesson(ferns), shape_weight=0.3)
    fitter = train(fitter, "Fitter", fitting_lesson(ferns, sifter.ready(), None, spread=0.25), shape_weight=0.7)
    lesson = fitting_lesson(ferns, sifter.ready(), fitter.ready(), spread=0.1)
    return sifter, fitter, train(polisher, "Polisher", lesson, shape_weight=2.0)


def _batches(images: list[LabelledImage], size: int, count: int, rng: Generator) -> Iterator[list[LabelledImage]]:
    for _ in range(count):
        yield [images[index] for index in rng.choice(len(images), min(size, len(images)), replace=False)]
