"""What a profile keeps of an iris, and the template that is made from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..eyes import Eyes
from .pool import TURNS, Pool, alike

LEAST_S = 2.0
LEAST_DIAMETER_PX = 40
ADVICE = "focus the eye camera, check its exposure, and try 400x400"
_MOST_KEPT, _LEAST_KEPT = 100, 12  # samples of one eye in one wearing
_LEAST_LIKENESS = 3.6  # of an enrolment's halves
MOST_SAMPLES = 200_000
"""Of one wearing: about 80 minutes of two eyes."""


@dataclass(frozen=True, eq=False)
class IrisWearing:
    """samples: a choice over all directions of gaze. They are unfiltered, so a later release can make its own template.

    track: the `Eyes.track` of every sample, by which the same video is known again.
    """

    samples: Eyes
    track: np.ndarray

    def __post_init__(self) -> None:
        if self.track.shape[1:] != (6,) or self.track.dtype != np.float64 or len(self.samples) > 3 * _MOST_KEPT:
            raise InputError("an iris's record has the wrong size")

    @classmethod
    def of(cls, recordings: Sequence[Eyes]) -> "IrisWearing":
        """Keeps the eyes whose pattern can be read. InputError, with what to do, if none can."""
        if sum(map(len, recordings)) > MOST_SAMPLES:
            raise InputError(f"the eye videos give over {MOST_SAMPLES:,} iris samples; enrol on a shorter recording")
        clock, pieces = 0.0, []
        for eyes in filter(len, recordings):
            pieces.append(eyes.shifted(clock - eyes.t[0]))
            clock += eyes.duration + 10
        everything = Eyes.join(pieces)
        eyes_kept = [_spread(eye) for eye in everything.each_eye().values()]
        problems = [_problem(eye) for eye in eyes_kept]
        if all(problems):
            raise InputError(f"the iris cannot be enrolled: {min(problems, default='no pupil was found')}; {ADVICE}")
        good = [eye for eye, problem in zip(eyes_kept, problems, strict=True) if not problem]
        return cls(Eyes.join(good), everything.track())

    @cached_property
    def pools(self) -> dict[int, Pool]:
        return {side: pool for side, eye in self.samples.each_eye().items() if (pool := Pool.of(eye))}


def templates_of(wearings: Sequence[IrisWearing]) -> dict[int, Pool]:
    """One for each eye, over all wearings."""
    sides = sorted({side for wearing in wearings for side in wearing.pools})
    return {side: Pool.join([w.pools[side] for w in wearings if side in w.pools], TURNS) for side in sides}


def _spread(eye: Eyes) -> Eyes:
    """The clearer samples, each as far as can be from those before it in gaze and time, so that no stare outweighs."""
    if len(eye) <= _MOST_KEPT:
        return eye
    clear = np.count_nonzero(eye.strip, axis=(1, 2)) / np.maximum(eye.blur, 1e-3)
    eye = eye[np.sort(np.argsort(-clear)[: max(_MOST_KEPT, 3 * len(eye) // 4)])]
    places = np.column_stack([eye.pupil[:, :2] / np.median(eye.diameter), 0.5 * np.linspace(0, 1, len(eye))])
    nearest, chosen = np.full(len(eye), np.inf), [0]
    while len(chosen) < _MOST_KEPT:
        nearest = np.minimum(nearest, np.linalg.norm(places - places[chosen[-1]], axis=1))
        chosen.append(int(nearest.argmax()))
    return eye[np.sort(chosen)]


def _problem(eye: Eyes) -> str:
    if len(eye) < _LEAST_KEPT or eye.duration < LEAST_S:
        return f"an open eye was seen for under {LEAST_S:.0f} s"
    if (diameter := np.median(eye.diameter)) < LEAST_DIAMETER_PX:
        return f"it is only {diameter:.0f} px wide"
    earlier, later = Pool.of(eye[: len(eye) // 2]), Pool.of(eye[len(eye) // 2 :])
    if earlier is None or later is None:
        return "lids or reflections hide too much of it"
    return "" if alike(earlier, later) >= _LEAST_LIKENESS else "it shows too little texture"
