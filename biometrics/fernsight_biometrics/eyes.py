"""The other signal: what the eye cameras saw of the iris, over time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np

from .errors import InputError

ROWS, COLUMNS = 24, 128
UNKNOWN_EYE = -1
_LARGEST = 1e11


@dataclass(frozen=True, eq=False)
class Eyes:
    """Iris samples of one or two eyes, in order of time. There may be none. `fernsight.read_eyes` makes them.

    t (n,): seconds. eye (n,): Pupil's 0 or 1, or UNKNOWN_EYE.
    strip (n, ROWS, COLUMNS) uint8: the unwrapped iris from pupil to limbus, about a median of 128; 0 where masked.
    pupil (n, 5): x, y, major and minor axis in pixels, and the major's angle in degrees.
    diameter (n,): of the iris, in pixels. level (n,): its gray level.
    blur (n,): the width of the pupil's edge, in iris radii.
    alive (n,): whether the eye had just moved against its lids, or its pupil changed in size.
    """

    t: np.ndarray
    eye: np.ndarray
    strip: np.ndarray
    pupil: np.ndarray
    diameter: np.ndarray
    level: np.ndarray
    blur: np.ndarray
    alive: np.ndarray

    def __post_init__(self) -> None:
        count = np.size(self.t)
        for name, (dtype, *shape) in _LAYOUT.items():
            values = np.asarray(getattr(self, name), dtype)
            if values.shape != (count, *shape) and (count or values.size):
                raise InputError(f"{name} has the shape {values.shape}, where {count} samples need {(count, *shape)}")
            if values.dtype.kind == "f" and not (np.abs(values) < _LARGEST).all():
                raise InputError(f"{name} holds a value that is not a finite number")
            vars(self)[name] = values.reshape(count, *shape)
        if not (
            np.isin(self.eye, (0, 1, UNKNOWN_EYE)).all()
            and (self.diameter > 0).all()
            and (self.pupil[:, 2:4] > 0).all()
        ):
            raise InputError("each sample needs an eye of 0, 1 or -1, and sizes above 0")
        if (np.diff(self.t) < 0).any():
            vars(self).update(vars(self[np.argsort(self.t, kind="stable")]))

    @classmethod
    @cache
    def empty(cls) -> "Eyes":
        return cls(*[np.zeros(0)] * len(fields(cls)))

    @classmethod
    def join(cls, pieces: Sequence["Eyes"]) -> "Eyes":
        pieces = [piece for piece in pieces if len(piece)] or [cls.empty()]
        if len(pieces) == 1:
            return pieces[0]
        return cls(**{name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in _LAYOUT})

    def __len__(self) -> int:
        return len(self.t)

    def __getitem__(self, chosen: slice | np.ndarray) -> "Eyes":
        piece = object.__new__(Eyes)  # a part needs no second check
        vars(piece).update({name: getattr(self, name)[chosen] for name in _LAYOUT})
        return piece

    @property
    def duration(self) -> float:
        return float(self.t[-1] - self.t[0]) if len(self) else 0.0

    def between(self, start: float, stop: float) -> "Eyes":
        """The samples with start <= t < stop."""
        return self[slice(*self.t.searchsorted((start, stop)))]

    def shifted(self, seconds: float) -> "Eyes":
        return replace(self, t=self.t + seconds)

    def track(self) -> np.ndarray:
        """(n, 6): time, eye, the pupil's x, y and major axis, and the iris's diameter."""
        return np.column_stack([self.t, self.eye, self.pupil[:, :3], self.diameter])

    def each_eye(self) -> dict[int, "Eyes"]:
        return {eye: self[self.eye == eye] for eye in np.unique(self.eye).tolist()}


_LAYOUT: dict[str, tuple] = {
    "t": (np.float64,),
    "eye": (np.int64,),
    "strip": (np.uint8, ROWS, COLUMNS),
    "pupil": (np.float32, 5),
    "diameter": (np.float32,),
    "level": (np.float32,),
    "blur": (np.float32,),
    "alive": (np.bool_,),
}
