"""The paper's feature sets (its section 3.3), of one window."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull, QhullError

from ..errors import InputError
from ..events import EyeEvents, detect_events
from ..gaze import SCENE_CLASSES, Gaze

_STATISTICS = ("mean", "sd", "median", "max", "min", "q1", "q3", "skewness")
_METRICS = (
    *("fixation duration", "fixation dispersion", "saccade duration", "saccade amplitude", "saccade velocity"),
    *("saccade latency", "saccade acceleration", "peak acceleration", "peak deceleration", "peak velocity"),
    "blink duration",
)
_TOTALS = ("fixation frequency", "saccade frequency", "blink frequency", "scanpath hull area", "scanpath length")
_FIELD_DEG, _GRID, _KERNEL_DEG = (60.0, 46.0), 20, 3.0  # the field of the paper's scene camera
_DIRECTIONS, _WORD_LENGTHS, _LARGE_DEG = (4, 8), (1, 2, 3, 4), 5.0
_WORDBOOK = ("size", "max", "range", "mean", "variance")
_LABEL_SLACK_S = 0.1


def statistical(gaze: Gaze, events: EyeEvents) -> np.ndarray:
    t, z = gaze.t, gaze.x + 1j * gaze.y
    fixations, saccades = events.fixations, events.saccades - (1, 0)
    dynamics = [_dynamics(t[a:b], z[a:b]) for a, b in saccades if gaze.reliable[a:b].all()]
    velocity, acceleration, push, brake, peak = np.reshape(dynamics, (-1, 5)).T
    metrics: tuple[ArrayLike, ...] = (
        _durations(gaze, fixations),
        [np.ptp(gaze.x[a:b]) + np.ptp(gaze.y[a:b]) for a, b in fixations],
        t[saccades[:, 1] - 1] - t[saccades[:, 0]],
        np.abs(_steps(gaze, events)),
        velocity,
        t[saccades[1:, 0]] - t[saccades[:-1, 1] - 1],
        *(acceleration, push, brake, peak),
        _durations(gaze, events.blinks),
    )
    centres = _centres(gaze, events)
    frequencies = np.array([len(fixations), len(saccades), len(events.blinks)]) / max(gaze.duration, 1e-9)
    return np.concatenate([*map(_summary, metrics), frequencies, [_hull_area(centres), np.abs(np.diff(centres)).sum()]])


def pupil(gaze: Gaze, events: EyeEvents) -> np.ndarray:
    return _summary(gaze.pupil[np.isfinite(gaze.pupil) & gaze.reliable])


def density(gaze: Gaze, events: EyeEvents) -> np.ndarray:
    centres = _centres(gaze, events)
    across, up = (
        np.exp(-0.5 * ((position[:, None] - field * ((np.arange(_GRID) + 0.5) / _GRID - 0.5)) / _KERNEL_DEG) ** 2)
        for position, field in zip((centres.real, centres.imag), _FIELD_DEG, strict=True)
    )
    return (up.T @ across).ravel() / max(len(centres), 1)


def encoding(gaze: Gaze, events: EyeEvents) -> np.ndarray:
    """Each saccade is a letter for its direction and size; the words are counted (Bulling et al. 2011)."""
    steps, features = _steps(gaze, events), []
    for directions in _DIRECTIONS:
        sector = np.round(np.angle(steps) / (2 * np.pi) * directions) % directions
        letters = (sector + directions * (np.abs(steps) > _LARGE_DEG)).astype(np.uint8).tobytes()
        for length in _WORD_LENGTHS:
            words = Counter(letters[start : start + length] for start in range(len(letters) - length + 1))
            counts = np.array(list(words.values()) or [0])
            features += [len(words), counts.max(), np.ptp(counts), counts.mean(), counts.var()]
    return np.array(features, float)


def semantic_totals(gaze: Gaze, events: EyeEvents) -> tuple[np.ndarray, np.ndarray]:
    """For each of SCENE_CLASSES, the number of fixations on it and their seconds: the paper's Table 4."""
    if gaze.semantics is None:
        raise InputError("the semantic features need fixations that were labelled from a world video")
    counts, seconds = np.zeros((2, len(SCENE_CLASSES)))
    fixations = events.fixations if len(gaze.semantics.t) else events.fixations[:0]
    for (first, stop), duration in zip(fixations, _durations(gaze, fixations), strict=True):
        outside = np.maximum(gaze.t[first] - gaze.semantics.t, gaze.semantics.t - gaze.t[stop - 1])
        if outside.min() <= _LABEL_SLACK_S:
            label = gaze.semantics.label[outside.argmin()]
            counts[label] += 1
            seconds[label] += duration
    return counts, seconds


def semantic(gaze: Gaze, events: EyeEvents) -> np.ndarray:
    totals = np.array(semantic_totals(gaze, events))
    assert gaze.semantics is not None
    shares = gaze.semantics.shares
    return np.divide(totals, shares, out=np.zeros_like(totals), where=shares > 1e-9).ravel()


class FeatureSet(NamedTuple):
    compute: Callable[[Gaze, EyeEvents], np.ndarray]
    names: list[str]


FEATURE_SETS = {
    "statistical": FeatureSet(statistical, [*(f"{m} {s}" for m in _METRICS for s in _STATISTICS), *_TOTALS]),
    "pupil": FeatureSet(pupil, [f"pupil {s}" for s in _STATISTICS]),
    "density": FeatureSet(density, [f"density {row} {column}" for row in range(_GRID) for column in range(_GRID)]),
    "semantic": FeatureSet(semantic, [f"{what} on {c}" for what in ("fixations", "seconds") for c in SCENE_CLASSES]),
    "encoding": FeatureSet(
        encoding, [f"{d} directions, words of {n}, {s}" for d in _DIRECTIONS for n in _WORD_LENGTHS for s in _WORDBOOK]
    ),
}


def available_sets(recordings: Sequence[Gaze]) -> list[str]:
    """Pupil sizes need one unit, and semantics need labels throughout."""
    units = {gaze.pupil_unit for gaze in recordings if np.isfinite(gaze.pupil).any()}
    has = {"pupil": len(units) == 1, "semantic": all(gaze.semantics for gaze in recordings)}
    return [name for name in FEATURE_SETS if has.get(name, True)]


def extract(window: Gaze, sets: Sequence[str]) -> np.ndarray:
    """The sets side by side. A statistic of no events is 0."""
    events = detect_events(window)
    features = np.concatenate([FEATURE_SETS[name].compute(window, events) for name in sets])
    return np.clip(features, -1e30, 1e30).astype(np.float32)


def _summary(values: ArrayLike) -> np.ndarray:
    ordered = np.sort(values)
    if not len(ordered):
        return np.zeros(len(_STATISTICS))
    q1, median, q3 = np.interp(np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1), np.arange(len(ordered)), ordered)
    mean, deviation = ordered.mean(), ordered.std()
    skewness = np.mean(((ordered - mean) / deviation) ** 3) if deviation > 1e-9 else 0.0
    return np.array([mean, deviation, median, ordered[-1], ordered[0], q1, q3, skewness])


def _durations(gaze: Gaze, runs: np.ndarray) -> np.ndarray:
    return gaze.t[runs[:, 1] - 1] - gaze.t[runs[:, 0]] + 1 / (gaze.rate_hz or 1)


def _steps(gaze: Gaze, events: EyeEvents) -> np.ndarray:
    start, end = (events.saccades - 1).T
    return gaze.x[end] - gaze.x[start] + 1j * (gaze.y[end] - gaze.y[start])


def _centres(gaze: Gaze, events: EyeEvents) -> np.ndarray:
    sums = np.concatenate([[0], np.nancumsum(gaze.x + 1j * gaze.y)])
    first, stop = events.fixations.T
    return (sums[stop] - sums[first]) / (stop - first)


def _dynamics(t: np.ndarray, z: np.ndarray) -> tuple[float, float, float, float, float]:
    """Mean velocity, mean acceleration, peak acceleration, peak deceleration and peak velocity, from and to rest."""
    steps = t[1:] - t[:-1]
    speed = np.concatenate([[0], np.abs(z[1:] - z[:-1]) / steps, [0]])
    change = (speed[1:] - speed[:-1]) * len(steps) / (t[-1] - t[0])
    return abs(z[-1] - z[0]) / (t[-1] - t[0]), np.abs(change).mean(), change.max(), -change.min(), speed.max()


def _hull_area(points: np.ndarray) -> float:
    try:
        return ConvexHull(np.column_stack([points.real, points.imag])).volume if len(points) > 2 else 0.0
    except QhullError:  # all on one line
        return 0.0
