"""The recipe of Fuhl et al. 2018, section 3.2. docs/papers.md lists what the paper leaves open."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fernsight_detector.features import random_features, to_taps, transformed
from fernsight_detector.ferns import Ferns, find_leaves, flat_span
from fernsight_detector.model import Model, StoredFerns
from fernsight_detector.pupil import LabelledImage
from fernsight_detector.sampling import overview, patch_around
from fernsight_detector.training.calibration import calibrate
from fernsight_detector.training.progress import Progress, silently
from fernsight_detector.vote_search import WINDOW_REACH, cell_size, search_by_votes, strongest_vote

_AREA = 192.0 * 144
_COARSE_REACH, _FINE_REACH = 24, 20
_COARSE_FAILURE, _FINE_FAILURE = 15, 5
_SUBSET, _VALIDATION, _BATCH = 2000, 600, 100
_RANKED_FEATURES, _FERNS_A_SUBSET, _POOL = 2000, 5, 5
_INVALID_AN_IMAGE = 100
_RATES = np.geomspace(0.01, 0.0001, 30)
_PATIENCE = 5
_PRIOR_INVALID = 20
_DIAMETERS = (0.07, 0.25)
"""Shares of the frame's side. Two ferns at one scale cannot learn the simulator's whole range."""
_EPSILON, _VOTES_A_RATIO = 0.01, 300

_NEIGHBOURS = np.mgrid[-3:4, -3:4].reshape(2, -1).T
# Read literally, the paper's weight is zero at the labelled centre; here it falls from 10 there to 0 in the corners.
_VALID_WEIGHTS = 10 * (1 - np.hypot(*_NEIGHBOURS.T) / np.hypot(3, 3))


class Scene(NamedTuple):
    """A normalised image with a margin, and the pupil's (row, column) counted from inside that margin."""

    image: np.ndarray
    centre: np.ndarray


class Fern(NamedTuple):
    features: np.ndarray
    distributions: np.ndarray
    """(2, leaves): the chance of a valid and of an invalid position, given the leaf."""
    subset: list[Scene]


def train_paper_model(
    images: list[LabelledImage], rng: Generator, bits: int = 20, pyramid: bool = False, progress: Progress = silently
) -> Model:
    """Two ferns a stage. With `pyramid`, the coarse ferns search a quarter-size and a half-size image first."""
    held_back, training = (
        images[: len(images) // 10],
        [image for image in images[len(images) // 10 :] if _is_usual(image)],
    )
    coarse = _Stage([_whole_frame(image) for image in training], _COARSE_REACH, _COARSE_FAILURE, bits, rng)
    searches = [coarse.train(progress, "coarse")]
    fine = _Stage([_window(image, rng) for image in training], _FINE_REACH, _FINE_FAILURE, bits, rng)
    if pyramid:
        searches[:0] = [_shrunk(searches[0], 4), _shrunk(searches[0], 2)]
    searches.append(fine.train(progress, "fine"))
    ready = [search.ready() for search in searches]
    answers = [search_by_votes(image.gray, ready) for image in held_back]
    return Model(tuple(searches), (), calibrate(answers, held_back, rng))


def _is_usual(image: LabelledImage) -> bool:
    return image.label is not None and _DIAMETERS[0] < image.label.major / image.gray.size**0.5 < _DIAMETERS[1]


def _shrunk(search: StoredFerns, factor: int) -> StoredFerns:
    features = transformed(search.features, scale=1 / factor)
    return StoredFerns(features, search.votes, search.reach // factor, search.area / factor**2)


def _whole_frame(image: LabelledImage) -> Scene:
    assert image.label
    cells, step = overview(image.gray, _AREA, _COARSE_REACH)
    return Scene(cells, np.floor((np.array([image.label.y, image.label.x]) + 0.5) / step).astype(int))


def _window(image: LabelledImage, rng: Generator) -> Scene:
    assert image.label
    step, centre = cell_size(image.gray, _AREA), rng.integers(6, 2 * WINDOW_REACH - 5, 2)
    y, x = (image.label.y, image.label.x) + (WINDOW_REACH - centre) * step
    return Scene(patch_around(image.gray, x, y, step, WINDOW_REACH + _FINE_REACH), centre)


class _Stage:
    def __init__(self, scenes: list[Scene], reach: int, failure: int, bits: int, rng: Generator) -> None:
        split = min(_VALIDATION, len(scenes) // 4)
        self._validation, self._training = scenes[:split], scenes[split:]
        self._reach, self._failure, self._bits, self._rng = reach, failure, bits, rng

    def train(self, progress: Progress, name: str) -> StoredFerns:
        pool = [self._best_fern_of_a_subset() for _ in progress(range(_POOL), f"Pool of {name} ferns", _POOL)]
        pairs = list(itertools.combinations(pool, 2))
        refined = (self._descend(pair) for pair in progress(pairs, f"Pairs of {name} ferns", len(pairs)))
        return self._stored(max(refined, key=self._detection_rate))

    def _best_fern_of_a_subset(self) -> Fern:
        subset = self._some(self._training, _SUBSET)
        features = random_features(self._rng, _RANKED_FEATURES, self._reach)
        pool = features[np.argsort(-self._ranks(features, subset))[: _RANKED_FEATURES // 10]]
        ferns = (self._count(self._rng.choice(pool, self._bits, replace=False), subset) for _ in range(_FERNS_A_SUBSET))
        return max(ferns, key=lambda fern: self._detection_rate([fern, fern]))

    def _ranks(self, features: np.ndarray, subset: list[Scene]) -> np.ndarray:
        """|(true on valid + false on invalid) - (false on valid + true on invalid)|, in shares.

        In counts, the larger class would reward a feature that is never true.
        """
        taps, agreement = to_taps(features), np.zeros(len(features))
        for scene in subset:
            pixels, stride = scene.image.ravel(), scene.image.shape[1]
            for places, sign in (self._around(scene, scene.centre), 1), (self._invalid(scene), -1):
                centres = places[:, None] + self._reach * (stride + 1)
                outcomes = pixels[centres + taps[:, 2:4] @ (stride, 1)] > pixels[centres + taps[:, :2] @ (stride, 1)]
                agreement += sign * (2 * outcomes.mean(0) - 1)
        return np.abs(agreement)

    def _count(self, features: np.ndarray, subset: list[Scene]) -> Fern:
        counts = np.zeros((2, 2**self._bits), np.float32)
        counts[1] = _PRIOR_INVALID  # a leaf that was seldom seen speaks against a pupil
        for scene in subset:
            leaves = self._leaves(scene, features)
            np.add.at(counts[0], leaves[self._around(scene, scene.centre)], _VALID_WEIGHTS)
            np.add.at(counts[1], leaves[self._invalid(scene)], 1)
        return Fern(features, counts / counts.sum(0), subset)

    def _descend(self, pair: Sequence[Fern]) -> Sequence[Fern]:
        """Corrects the valid distributions at each failure; goes back to the best after five worse batches."""
        best, best_rate, setbacks = pair, self._detection_rate(pair), 0
        for rate in _RATES:
            ferns = self._stored(pair).ready()
            pair = [fern._replace(distributions=fern.distributions.copy()) for fern in pair]
            for scene in self._some(pair[0].subset + pair[1].subset, _BATCH):
                wrong = self._wrong_answer(scene, ferns)
                for features, (valid, _), _ in pair if wrong is not None else ():
                    leaves = self._leaves(scene, features)
                    for centre, change in (scene.centre, rate), (wrong, -2 * rate):
                        touched = leaves[self._around(scene, centre)]
                        valid[touched] = np.clip(valid[touched] + change, 0, 1)
            if (detection_rate := self._detection_rate(pair)) > best_rate:
                best, best_rate, setbacks = pair, detection_rate, 0
            elif (setbacks := setbacks + 1) == _PATIENCE:
                pair, setbacks = best, 0
        return best

    def _detection_rate(self, pair: Sequence[Fern]) -> float:
        ferns = self._stored(pair).ready()
        return float(np.mean([self._wrong_answer(scene, ferns) is None for scene in self._validation]))

    def _wrong_answer(self, scene: Scene, ferns: Ferns) -> np.ndarray | None:
        answer = np.array(strongest_vote(scene.image, ferns)[:2])
        return answer if np.hypot(*(answer - scene.centre)) > self._failure else None

    def _stored(self, pair: Sequence[Fern]) -> StoredFerns:
        ratios = np.array([valid / (invalid + _EPSILON) for _, (valid, invalid), _ in pair])
        votes = np.rint(_VOTES_A_RATIO * ratios).astype(np.int16)
        return StoredFerns(np.array([fern.features for fern in pair]), votes, self._reach, _AREA)

    def _leaves(self, scene: Scene, features: np.ndarray) -> np.ndarray:
        leaves = np.empty(flat_span(scene.image, self._reach), np.uint32)
        find_leaves(scene.image, to_taps(features), self._reach, leaves)
        return leaves

    def _around(self, scene: Scene, centre: np.ndarray | None) -> np.ndarray:
        """The flat positions of the 7x7 cells around a centre."""
        inside = np.clip(centre + _NEIGHBOURS, 0, np.subtract(scene.image.shape, 2 * self._reach + 1))
        return inside @ (scene.image.shape[1], 1)

    def _invalid(self, scene: Scene) -> np.ndarray:
        places = self._rng.integers(0, np.subtract(scene.image.shape, 2 * self._reach), (2 * _INVALID_AN_IMAGE, 2))
        return places[np.abs(places - scene.centre).max(1) > 3][:_INVALID_AN_IMAGE] @ (scene.image.shape[1], 1)

    def _some(self, scenes: list[Scene], count: int) -> list[Scene]:
        return [scenes[index] for index in self._rng.permutation(len(scenes))[:count]]
