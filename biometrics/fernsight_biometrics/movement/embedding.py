"""Turns tables of events into a vector of fixed length: how a person departs from the population's typical
event.

What a saccade looks like depends mostly on its size and direction, which the task dictates. So each measure
is replaced by its residual from the population's regression on those, and residuals are averaged by size and
direction.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..kernels import kernel
from .measures import COLUMNS, Tables
from .measures.fixations import DURATION
from .measures.saccades import AMPLITUDE, RIGHTWARD, UPWARD

PIECE_S = 4
_SACCADES, _FIXATIONS = map(Tables._fields.index, ("saccades", "fixations"))
_FIRST_MEASURE = tuple(columns.first_measure for columns in COLUMNS)
MEASURES = tuple(len(columns.measures) for columns in COLUMNS)
TERMS = (16, 3, 1, 1)
_BINS = (9, 3, 1, 1)
# For each table: the mean residual in each bin, the spread of each measure, and the share of each bin but the
# first.
_SIZES = tuple((bins + 1) * measures + bins - 1 for bins, measures in zip(_BINS, MEASURES, strict=True))
SIZE = sum(_SIZES)
_PRIOR_EVENTS = 2.0  # a mean of few events is drawn towards the population's
_LARGEST_RESIDUAL = 1.3
_MOST_FITTED_ROWS, _MOST_ADAPTING_ROWS = 20_000, 3000
_PRIOR_ROWS = 300  # what the known dependence on size and direction counts for, beside that seen on the device


@dataclass(frozen=True, eq=False)
class Embedding:
    """For each table (terms + 1, measures): the regression on the context, then the residuals' spread."""

    regressions: Sequence[np.ndarray]

    @classmethod
    def fit(cls, recordings: Sequence[Tables]) -> "Embedding":
        regressions = []
        for terms, measures in _samples(recordings, _MOST_FITTED_ROWS):
            typical = _regress(terms, measures)
            spread = _regress(terms[:, :1], 1.25 * np.abs(measures - terms @ typical))
            regressions.append(np.concatenate([typical, spread]))
        return cls(regressions)

    def adapted(self, recordings: Sequence[Tables]) -> "Embedding":
        """Drawn towards what is typical of these. On another device, many residuals would be at their limit."""
        regressions = []
        for known, (terms, measures) in zip(self.regressions, _samples(recordings, _MOST_ADAPTING_ROWS), strict=True):
            freedom = np.r_[1, np.full(terms.shape[1] - 1, _PRIOR_ROWS**-0.5)]
            typical = known[:-1] + freedom[:, None] * _regress(terms * freedom, measures - terms @ known[:-1])
            seen = _regress(terms[:, :1], 1.25 * np.abs(measures - terms @ typical) - known[-1])[0] + known[-1]
            regressions.append(np.vstack([typical, 1.2 * np.sqrt(np.abs(seen * known[-1]))]))
        return Embedding(regressions)

    def totals(self, tables: Tables, edges: np.ndarray) -> np.ndarray:
        """Sums and counts, (len(edges) - 1, 2, SIZE), of the rows between the edges in time."""
        totals, offset = np.zeros((len(edges) - 1, 2, SIZE)), 0
        for table, rows in enumerate(tables):
            _accumulate(table, rows, self.regressions[table], edges, totals, offset)
            offset += _SIZES[table]
        return totals

    def pieces(self, tables: Tables) -> np.ndarray:
        """Totals (n, 2, SIZE) of consecutive pieces that each hold PIECE_S usable seconds."""
        starts = tables.seconds[:, 0] - 0.5
        edges = np.concatenate([starts, starts[-1:] + 1])[::PIECE_S]
        return self.totals(tables, edges if len(edges) else np.zeros(1))


def vectors(totals: np.ndarray) -> np.ndarray:
    """From totals (..., 2, SIZE) to means (..., SIZE)."""
    return (totals[..., 0, :] / (totals[..., 1, :] + _PRIOR_EVENTS)).astype(np.float32)


def _samples(recordings: Sequence[Tables], most: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each table, the regression terms and the measures of evenly spread rows."""
    for table, parts in enumerate(zip(*recordings, strict=True)):
        rows = np.concatenate(parts)
        rows = np.ascontiguousarray(rows[:: 1 + len(rows) // most])
        yield _context(table, rows)[0], rows[:, _FIRST_MEASURE[table] :]


def _regress(terms: np.ndarray, measures: np.ndarray) -> np.ndarray:
    """A ridge regression for each column, on the rows where it is known. One that never is gets zeros."""
    size = terms.shape[1]
    products = (terms[:, :, None] * terms[:, None, :]).reshape(len(terms), size * size)
    grams = (np.isfinite(measures).T.astype(float) @ products).reshape(-1, size, size) + np.eye(size)
    return np.linalg.solve(grams, (np.nan_to_num(measures, posinf=0, neginf=0).T @ terms)[..., None])[..., 0].T


@kernel()
def _context(table: int, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's regression terms, and its weight in each bin."""
    terms, bins = np.ones((len(rows), TERMS[table])), np.ones((len(rows), _BINS[table]))
    for i in range(len(rows)):
        if table == _SACCADES:
            size, c, s = min(max(rows[i, AMPLITUDE], -1.0), 3.5) - 1.3, rows[i, RIGHTWARD], rows[i, UPWARD]
            terms[i, 1], terms[i, 2], terms[i, 3] = size, size**2, size**3
            for k, harmonic in enumerate((c, s, c * c - s * s, 2 * c * s)):
                terms[i, 4 + k], terms[i, 8 + k], terms[i, 12 + k] = (
                    harmonic,
                    harmonic * size,
                    harmonic * size**2,
                )
            large = min(max((size + 1) / 1.9, 0.0), 1.0)
            for k, side in enumerate((c, -c, s, -s)):
                bins[i, 1 + 2 * k], bins[i, 2 + 2 * k] = (
                    max(side, 0.0) ** 2 * (1 - large),
                    max(side, 0.0) ** 2 * large,
                )
        elif table == _FIXATIONS:
            terms[i, 1], terms[i, 2] = rows[i, DURATION] + 1.5, (rows[i, DURATION] + 1.5) ** 2
            long = min(max((rows[i, DURATION] + 2) / 1.3, 0.0), 1.0)
            bins[i, 1], bins[i, 2] = long, 1 - long
    return terms, bins


@kernel()
def _accumulate(
    table: int, rows: np.ndarray, regression: np.ndarray, edges: np.ndarray, totals: np.ndarray, offset: int
) -> None:
    terms, bins = _context(table, rows)
    measures, count, span = MEASURES[table], _BINS[table], 0
    for i in range(len(rows)):
        while span < len(totals) and rows[i, 0] >= edges[span + 1]:
            span += 1
        if span == len(totals) or rows[i, 0] < edges[0]:
            continue
        sums, counts = totals[span, 0, offset:], totals[span, 1, offset:]
        for m in range(measures):
            typical, spread = 0.0, regression[-1, m]
            for k in range(terms.shape[1]):
                typical += terms[i, k] * regression[k, m]
            value = rows[i, _FIRST_MEASURE[table] + m]
            if not (np.isfinite(value) and spread > 1e-6):
                continue
            residual = (value - typical) / spread
            residual /= np.sqrt(1 + (residual / _LARGEST_RESIDUAL) ** 2)
            for b in range(count):
                sums[b * measures + m] += bins[i, b] * residual
                counts[b * measures + m] += bins[i, b]
            sums[count * measures + m] += abs(residual) - 0.56  # its mean for a normal residual
            counts[count * measures + m] += 1
        for b in range(1, count):
            sums[(count + 1) * measures + b - 1] += bins[i, b] - 1 / (count - 1)
            counts[(count + 1) * measures + b - 1] += 1
