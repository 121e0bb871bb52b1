"""Within-class whitening: people are compared in a space where one person's own variation is small and round."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .embedding import PIECE_S, SIZE, vectors

_WINDOW_PIECES, _HOP_PIECES, _LONG_PIECES = 4, 2, 10
PROBE_S = 2 * PIECE_S
_MOST_WINDOWS = 400
_FACTORS = 96
_SHRINKAGE = 0.4
_PRIOR_SCALES = 12  # a lone owner's few windows must not make a measure look steady by chance
_PRIOR_WINDOWS = 400  # what the population's variation counts for, beside that seen on the device


def windows(pieces: np.ndarray, length: int = _WINDOW_PIECES, hop: int = _HOP_PIECES) -> np.ndarray:
    """Vectors (n, SIZE) of runs of consecutive pieces. Too few pieces make one shorter run."""
    starts = range(0, max(len(pieces) - length, 0) + 1, max(hop, len(pieces) // _MOST_WINDOWS))
    return vectors(np.array([pieces[start : start + length].sum(axis=0) for start in starts]))


def probes(pieces: np.ndarray) -> np.ndarray:
    """Vectors of PROBE_S each, as a stream is scored."""
    return windows(pieces, 2, 2)


def smoothed(scores: np.ndarray) -> np.ndarray:
    """Means of each three consecutive probes' scores (n, k): about what trust accumulates."""
    return (scores[2:] + scores[1:-1] + scores[:-2]) / 3 if len(scores) > 2 else scores


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-12)


def principal_factors(rows: np.ndarray, most: int) -> np.ndarray:
    """A few rows whose outer products sum to about the mean outer product of these."""
    if len(rows) < rows.shape[1]:
        return (np.linalg.eigh(rows @ rows.T)[1][:, -most:].T @ rows / np.sqrt(len(rows))).astype(np.float16)
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    return (axes[:, -most:] * np.sqrt(np.abs(variances[-most:]))).T.astype(np.float16)


@dataclass(frozen=True, eq=False)
class WithinClass:
    """The covariance of one person's windows: scale (SIZE,) times factors (k, SIZE) and a diagonal (SIZE,)."""

    scale: np.ndarray
    factors: np.ndarray
    diagonal: np.ndarray

    @classmethod
    def fit(cls, people: Sequence[np.ndarray]) -> "WithinClass":
        """people: each one's windows."""
        return cls.of(_deviations(people), np.var([own.mean(axis=0) for own in people], axis=0))

    @classmethod
    def of(cls, deviations: np.ndarray, between: np.ndarray) -> "WithinClass":
        """deviations (n, SIZE): of windows from their person's mean. between (SIZE,): the variance of those means."""
        scale = np.sqrt(np.mean(deviations**2, axis=0) + 1e-3)
        factors = principal_factors(deviations / scale, _FACTORS)
        unexplained = np.maximum(
            np.mean((deviations / scale) ** 2, axis=0) - np.sum(factors.astype(float) ** 2, axis=0), 0
        )
        # Shrinking most where people differ least turns those measures down.
        telling = between / scale**2 + 1e-6
        shrunk = _SHRINKAGE / (1 - _SHRINKAGE) / (telling / telling.mean() + 0.2)
        return cls(scale, factors, unexplained + shrunk)

    @cached_property
    def whitening(self) -> np.ndarray:
        """(SIZE, SIZE), to multiply vectors from the right."""
        return self.adapted_whitening([])

    def adapted_whitening(self, people: Sequence[np.ndarray]) -> np.ndarray:
        """With the variation of these people's pieces, on one device, mixed in.

        Their windows are long, which stresses the slow changes of an activity over the noise that is known already.
        """
        factors = self.factors.astype(float)
        covariance, diagonal = factors.T @ factors, self.diagonal
        if people:
            local = _deviations([windows(pieces, _LONG_PIECES, _LONG_PIECES // 2) for pieces in people])
            local = local * np.sqrt(_LONG_PIECES / _WINDOW_PIECES) / self.scale
            diagonal = diagonal * np.sqrt(
                (np.sum(local**2, axis=0) + _PRIOR_SCALES) / (len(local) + _PRIOR_SCALES) + 0.05
            )
            covariance = (_PRIOR_WINDOWS * covariance + local.T @ local) / (_PRIOR_WINDOWS + len(local))
        covariance[np.diag_indices(SIZE)] += diagonal
        return (np.linalg.inv(np.linalg.cholesky(covariance)).T / self.scale[:, None]).astype(np.float32)


def _deviations(people: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([own - own.mean(axis=0) for own in people])
