"""The signal that everything here reads: where one person looked, over time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError

SCENE_CLASSES = (
    *("road", "sidewalk", "building", "wall", "fence", "pole", "traffic light", "traffic sign", "vegetation"),
    *("terrain", "sky", "person", "rider", "car", "truck", "bus", "train", "motorcycle", "bicycle", "map"),
)
COLUMNS = ("t", "x", "y", "pupil", "rescued", "reliability")
_WIDEST_DEG, _LARGEST_PUPIL = 360.0, 1e6
_RELIABLE = 0.5
_LONGEST_DROP = 5.5  # in frames; a longer step is a gap
_LATEST_S = 1e11  # beyond this a float64 no longer resolves the samples


@dataclass(frozen=True, eq=False)
class Semantics:
    """What was looked at.

    t (n,): a time inside each labelled fixation, on the gaze's clock. label (n,): indices into SCENE_CLASSES.
    shares (20,): each class's mean share of the scene's pixels.
    """

    t: np.ndarray
    label: np.ndarray
    shares: np.ndarray

    def __post_init__(self) -> None:
        for name, dtype in ("t", float), ("label", int), ("shares", float):
            object.__setattr__(self, name, np.asarray(getattr(self, name), dtype))
        classes = len(SCENE_CLASSES)
        if self.t.ndim != 1 or self.t.shape != self.label.shape or self.shares.shape != (classes,):
            raise InputError(f"semantics need one label for each time, and {classes} shares")
        if not (np.isin(self.label, range(classes)).all() and ((self.shares >= 0) & (self.shares <= 1)).all()):
            raise InputError(f"semantics need labels from 0 to {classes - 1}, and shares from 0 to 1")


@dataclass(frozen=True, eq=False, init=False)
class Gaze:
    """Samples in order of time. All arrays have the shape (n,), and n may be 0.

    t: seconds. x, y: degrees, y up, NaN where lost. pupil: diameter in `pupil_unit`, NaN where unknown.
    rescued: True where the sample came from the fallback detector.
    reliability: how far the sample's fine detail can be trusted, from 0 to 1; NaN where nobody has rated it.
    kind: how the gaze was mapped, such as "2d" or "3d"; "" is unknown, and matches any kind.
    Samples are sorted here, and those with a repeated time or with none are dropped.
    """

    t: np.ndarray
    x: np.ndarray
    y: np.ndarray
    pupil: np.ndarray
    pupil_unit: str
    rescued: np.ndarray
    kind: str
    semantics: Semantics | None
    reliability: np.ndarray

    def __init__(
        self,
        t: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        pupil: ArrayLike | None = None,
        pupil_unit: str = "mm",
        rescued: ArrayLike | None = None,
        kind: str = "",
        semantics: Semantics | None = None,
        reliability: ArrayLike | None = None,
    ) -> None:
        t, x, y = (np.array(values, float) for values in (t, x, y))
        pupil = np.full(t.shape, np.nan) if pupil is None else np.asarray(pupil, float)
        rescued = np.zeros(t.shape, bool) if rescued is None else np.array(rescued, bool)
        reliability = np.full(t.shape, np.nan) if reliability is None else np.clip(np.asarray(reliability, float), 0, 1)
        for name, values in zip(COLUMNS, (t, x, y, pupil, rescued, reliability), strict=True):
            if values.shape != (t.size,):
                raise InputError(f"{name} has the shape {values.shape}; give one value for each of {t.size} times")
        if pupil_unit not in ("mm", "px"):
            raise InputError(f"pupil_unit is {pupil_unit!r}; use 'mm' or 'px'")
        lost = ~((np.abs(x) <= _WIDEST_DEG) & (np.abs(y) <= _WIDEST_DEG))
        x[lost] = y[lost] = np.nan
        columns = [t, x, y, np.where((pupil > 0) & (pupil < _LARGEST_PUPIL), pupil, np.nan), rescued]
        columns.append(reliability.astype(np.float16))
        timed = np.abs(t) < _LATEST_S
        if not (timed.all() and (t[1:] > t[:-1]).all()):
            order = np.flatnonzero(timed)[np.unique(t[timed], return_index=True)[1]]
            columns = [values[order] for values in columns]
        vars(self).update(zip(COLUMNS, columns, strict=True), pupil_unit=pupil_unit, kind=kind, semantics=semantics)

    @classmethod
    def empty(cls) -> "Gaze":
        return cls([], [], [])

    @classmethod
    def join(cls, pieces: Sequence["Gaze"]) -> "Gaze":
        """One signal from pieces on one clock. Unit and kind are the last piece's; other units' pupils are
        dropped.
        """
        labelled = [piece.semantics for piece in pieces if piece.semantics]
        semantics = None
        if labelled:
            times, labels = (
                np.concatenate([s.t for s in labelled]),
                np.concatenate([s.label for s in labelled]),
            )
            semantics = Semantics(times, labels, labelled[-1].shares)
        pieces = [piece for piece in pieces if len(piece)] or [cls.empty()]
        unit = pieces[-1].pupil_unit
        pieces = [p if p.pupil_unit == unit else replace(p, pupil=p.pupil * np.nan) for p in pieces]
        columns = {name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in COLUMNS}
        return cls(**columns, pupil_unit=unit, kind=pieces[-1].kind, semantics=semantics)

    def __len__(self) -> int:
        return len(self.t)

    @property
    def duration(self) -> float:
        """Seconds from the first sample to the last."""
        return float(self.t[-1] - self.t[0]) if len(self) else 0.0

    @property
    def tracking_ratio(self) -> float:
        """The share of samples that are not lost."""
        return float(np.isfinite(self.x).mean()) if len(self) else 0.0

    @cached_property
    def reliable(self) -> np.ndarray:
        """The samples whose speed, noise and pupil size tell of the person. Unrated, those that were not rescued."""
        return (self.reliability >= _RELIABLE) | (np.isnan(self.reliability) & ~self.rescued)

    @cached_property
    def rate_hz(self) -> float:
        """The device's rate, which gaps and dropped frames do not lower; 0 without two samples."""
        if len(self) <= 4:
            return (len(self) - 1) / self.duration if self.duration else 0.0
        spans = self.t[4:] - self.t[:-4]  # of four steps, because cameras and interleaved eyes step unevenly
        whole = np.partition(spans, len(spans) // 16)[len(spans) // 16]
        return float(4 / spans[(spans >= 0.8 * whole) & (spans <= 1.2 * whole)].mean())

    @cached_property
    def arriving_hz(self) -> float:
        """The rate of the samples that are here. Dropped frames lower it, and gaps do not."""
        if len(self) <= 4:
            return self.rate_hz
        steps = np.diff(self.t)
        return float(1 / steps[steps < _LONGEST_DROP / self.rate_hz].mean())

    def thinned(self, rate_hz: float) -> "Gaze":
        """Without the frames beyond that rate. The clock says which go, so pieces are thinned as their whole is."""
        kept = np.diff(np.floor(self.t * rate_hz + 0.01), prepend=-np.inf) > 0  # 0.01: no frame on a step's very edge
        return self._part(kept, self.semantics)

    def between(self, start: float, stop: float) -> "Gaze":
        """The samples with start <= t < stop."""
        semantics = self.semantics
        if semantics:
            inside = (semantics.t >= start) & (semantics.t < stop)
            semantics = replace(semantics, t=semantics.t[inside], label=semantics.label[inside])
        return self._part(slice(*self.t.searchsorted((start, stop))), semantics)

    def _part(self, samples: slice | np.ndarray, semantics: Semantics | None) -> "Gaze":
        state: dict[str, Any] = {name: getattr(self, name)[samples] for name in COLUMNS}
        piece = object.__new__(Gaze)  # a part needs no second check, and the live path takes many
        vars(piece).update(state, pupil_unit=self.pupil_unit, kind=self.kind, semantics=semantics)
        return piece

    def shifted(self, seconds: float) -> "Gaze":
        semantics = self.semantics and replace(self.semantics, t=self.semantics.t + seconds)
        return replace(self, t=self.t + seconds, semantics=semantics)

    def windows(self, seconds: float) -> Iterator["Gaze"]:
        """Whole windows without overlap; a shorter rest is dropped, and so is a window without samples."""
        if len(self) > 1:
            whole = (self.duration + 1.5 / self.rate_hz) // seconds
            numbers = np.unique((self.t - self.t[0]) // seconds)
            for start in self.t[0] + seconds * numbers[numbers < whole]:
                yield self.between(start, start + seconds)
