"""Many frames of one eye as one pattern, and how alike two such are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..eyes import COLUMNS, Eyes
from .pattern import blur, patterns

TURNS = np.arange(-8, 9)
"""The turns, in columns, that two wearings may differ by: 22 degrees either way."""
_TORSION = np.arange(-4, 5)  # between frames
_STRANGE_TURNS = slice(16, COLUMNS - 15)
_HARMONICS = 44  # the pattern holds nothing finer
_PRIOR_FRAMES = 0.15  # a cell that few frames show is drawn towards 0
_LEAST_CLEAR, _LEAST_OVERLAP = 0.12, 0.1
_CHUNK = 64


@dataclass(frozen=True, eq=False)
class Pool:
    """sums, weights (ROWS, COLUMNS): over `frames` patterns, each turned to fit the others."""

    sums: np.ndarray
    weights: np.ndarray
    frames: int

    @classmethod
    def of(cls, eye: Eyes) -> "Pool | None":
        """None where no frame shows enough of the iris."""
        chunks = [patterns(eye.strip[start : start + _CHUNK]) for start in range(0, len(eye), _CHUNK)]
        if not chunks:
            return None
        sums, weights = map(np.concatenate, zip(*chunks, strict=True))
        is_clear = weights.mean(axis=(1, 2)) >= _LEAST_CLEAR
        return _aligned(sums[is_clear], weights[is_clear], int(is_clear.sum()), _TORSION) if is_clear.any() else None

    @classmethod
    def join(cls, pools: Sequence["Pool"], turns: np.ndarray = _TORSION) -> "Pool":
        if len(pools) == 1:
            return pools[0]
        sums, weights = np.array([pool.sums for pool in pools]), np.array([pool.weights for pool in pools])
        return _aligned(sums, weights, sum(pool.frames for pool in pools), turns)

    @cached_property
    def spectra(self) -> np.ndarray:
        """(3, ROWS, harmonics): of the mean pattern, of its local power, and of where it was seen."""
        prior = _PRIOR_FRAMES * self.frames
        mean = self.sums / (self.weights + prior)
        return _spectrum(np.array([mean, blur(mean**2, 2, 6), self.weights / (self.weights + prior)]))


def likeness(probe: Pool, templates: np.ndarray) -> np.ndarray:
    """For each of the stacked `spectra`: the best correlation among TURNS, in standard deviations of a stranger's.

    The strangers are that same template, turned far round or mirrored. They share its camera, light and mask, and
    they score as widely as the pattern is coarse or noisy. NaN where the two have too little of the iris in common.
    """
    straight, mirrored = (
        np.fft.irfft(np.einsum("nkrh,krh->nkh", templates, spectra), COLUMNS)
        for spectra in (probe.spectra.conj(), probe.spectra)
    )
    # At each turn other parts overlap, so each has a scale of its own.
    ours, theirs = (sums[:, 0] / np.sqrt(np.maximum(sums[:, 1], 0) + 1e-3) for sums in (straight, mirrored))
    spread = np.sqrt(np.mean(np.hstack([ours[:, _STRANGE_TURNS], theirs]) ** 2, axis=1))
    overlap = straight[:, 2, 0] / probe.sums.size
    return np.where((overlap >= _LEAST_OVERLAP) & (spread > 0), ours[:, TURNS].max(axis=1) / (spread + 1e-9), np.nan)


def alike(one: Pool, other: Pool) -> float:
    return float(likeness(one, other.spectra[None])[0])


def _spectrum(values: np.ndarray) -> np.ndarray:
    return np.fft.rfft(values)[..., :_HARMONICS].astype(np.complex64)


def _aligned(sums: np.ndarray, weights: np.ndarray, frames: int, turns: np.ndarray) -> Pool:
    """The eye rolls, and a head tilts, by a few degrees."""
    spectra = _spectrum(sums)
    phases = np.exp(-2j * np.pi * np.outer(turns, np.arange(_HARMONICS)) / COLUMNS).astype(np.complex64)
    chosen = np.full(len(sums), len(turns) // 2)
    for _ in range(2 if len(sums) > 1 else 0):
        turned = spectra * phases[chosen, None]
        fits = (np.sum((turned.sum(axis=0) - turned).conj() * spectra, axis=1) @ phases.T).real
        chosen = (fits * np.exp(-((turns / 12) ** 2))).argmax(axis=1)
        if len(sums) == 2:  # or each would turn to where the other was
            chosen[0] = len(turns) // 2
    groups = [(turns[turn], chosen == turn) for turn in np.unique(chosen)]
    total, weight = (
        np.sum([np.roll(part[which].sum(axis=0), turn, 1) for turn, which in groups], axis=0)
        for part in (sums, weights)
    )
    return Pool(total, weight, frames)
