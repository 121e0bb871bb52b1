"""Grows the coarse stage's voting ferns one at a time, each on the mistakes of those before it."""

from collections.abc import Iterable

import numpy as np
from numpy import uint64
from numpy.random import Generator

from fernsight_detector.features import random_features, to_taps
from fernsight_detector.ferns import Ferns, vote
from fernsight_detector.kernels import kernel
from fernsight_detector.model import StoredFerns
from fernsight_detector.proposals import PUPIL_RADIUS_CELLS, pyramid
from fernsight_detector.pupil import LabelledImage
from fernsight_detector.training.examples import sometimes_flattened, truths_of

_BITS = 8
_CANDIDATES = 250
_NEGATIVES_AN_IMAGE = 5
_VOTES_A_LOGIT = 256
_SHRINKAGE = 0.8


def boost_ferns(batches: Iterable[list[LabelledImage]], area: float, reach: int, rng: Generator) -> StoredFerns:
    """A pair of ferns for each batch of images."""
    features, votes = np.zeros((0, _BITS, 4), np.float32), np.zeros((0, 2**_BITS), np.int16)
    for images in batches:
        pixels, is_pupil, scores = _draw_patches(images, Ferns(to_taps(features), votes, reach, area), rng)
        # Negatives were drawn in proportion to their odds, so only positives still need a weight.
        weights = np.where(is_pupil, 1 / (1 + np.exp(scores - np.quantile(scores[is_pupil], 0.25))), 1.0)
        for _ in range(2):
            for side in is_pupil, ~is_pupil:
                weights[side] /= weights[side].sum()
            chosen, leaves = _choose_features(pixels, is_pupil, weights, reach, rng)
            mass = np.bincount(2 * leaves + is_pupil, weights, 2 ** (_BITS + 1)) + 20 / len(weights)
            logits = _SHRINKAGE * np.log(mass[1::2] / mass[::2]) / 2
            weights *= np.exp(np.where(is_pupil, -1, 1) * logits[leaves])
            features = np.concatenate([features, chosen[None]])
            votes = np.concatenate([votes, np.int16(logits * _VOTES_A_LOGIT)[None]])  # type: ignore[index]
    return StoredFerns(features, votes, reach, area)


def _draw_patches(
    images: list[LabelledImage], ferns: Ferns, rng: Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Patches at each pupil and at tempting wrong places, shaped (side, side, n), their classes and scores."""
    side, patches, is_pupil, scores = 2 * ferns.reach + 1, [], [], []
    for image, (x, y, radius) in zip(images, truths_of(images)[:, :3], strict=True):
        levels, step = pyramid(image.gray, ferns.area * rng.uniform(0.6, 1.3), ferns.reach, sometimes_flattened(rng))
        maps = [vote(level, ferns)[:, : 1 - side] / _VOTES_A_LOGIT for level in levels]
        places = []
        for level, votes in enumerate(maps if image.label else []):
            cell = step * 2**level
            row, column = (
                min(max(int((at + 0.5) / cell), 0), n - 1) for at, n in zip((y, x), votes.shape, strict=True)
            )
            octaves = abs(np.log2(radius / cell / PUPIL_RADIUS_CELLS))
            if octaves < 0.55:
                places.append((level, row, column, True, votes[row, column]))
            if octaves < 1.4:
                votes[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3] = -50
        odds = np.exp(np.concatenate([votes.ravel() for votes in maps])).cumsum()
        starts = np.cumsum([0] + [votes.size for votes in maps])
        for at in np.searchsorted(odds, rng.random(_NEGATIVES_AN_IMAGE) * odds[-1]):
            level = int(np.searchsorted(starts, at, "right")) - 1
            row, column = divmod(at - starts[level], maps[level].shape[1])
            places.append((level, row, column, False, 0))
        for level, row, column, kind, score in places:
            patch = levels[level][row : row + side, column : column + side]
            for mirrored in (patch, patch[::-1], patch[:, ::-1], patch[::-1, ::-1]) if kind else (patch,):
                patches.append(mirrored.copy())
                is_pupil.append(kind)
                scores.append(score)
    return np.ascontiguousarray(np.moveaxis(np.array(patches), 0, -1)), np.array(is_pupil), np.array(scores)


def _choose_features(
    pixels: np.ndarray, is_pupil: np.ndarray, weights: np.ndarray, reach: int, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """One fern, each bit the candidate that best separates the classes given the bits before it."""
    chosen, leaves = [], np.zeros(len(weights), np.int64)
    for _ in range(_BITS):
        candidates = random_features(rng, _CANDIDATES, reach, typical_margin=4)
        bits = [
            pixels[far_y, far_x] - pixels[near_y, near_x] > margin
            for near_y, near_x, far_y, far_x, margin in np.add(
                to_taps(candidates), (reach, reach, reach, reach, 0)
            ).tolist()
        ]
        bins = (4 * leaves + is_pupil).astype(np.uint16)
        best = np.argmin([overlap(bins, bit, weights) for bit in bits])
        chosen.append(candidates[best])
        leaves = 2 * leaves + bits[best]
    return np.array(chosen), leaves


@kernel()
def overlap(bins: np.ndarray, bit: np.ndarray, weights: np.ndarray) -> float:
    """The Bhattacharyya coefficient of the two classes over the leaves: the loss that boosting would leave."""
    mass = np.zeros(2 ** (_BITS + 1))
    for at in range(uint64(len(bins))):
        mass[uint64(bins[at] + 2 * bit[at])] += weights[at]
    return np.sqrt(mass[::2] * mass[1::2]).sum()
