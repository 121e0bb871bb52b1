"""How people differ, and how one person varies: aggregate statistics, for each rate of signal."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from . import storage
from .embedding import Embedding, vectors
from .gaze import Gaze
from .recording import Recording

SHIPPED = Path(__file__).with_name("shipped.population")


def windows(recordings: Sequence[Recording], embedding: Embedding) -> np.ndarray:
    pieces = [r.totals(embedding, 10) for r in recordings]
    return vectors(np.concatenate([p[1:] + p[:-1] for p in pieces]))


@dataclass(frozen=True, eq=False)
class Reference:
    rate_hz: float
    embedding: Embedding
    centre: np.ndarray
    variance: np.ndarray
    factors: np.ndarray

    @classmethod
    def fit(cls, people: Sequence[Sequence[Recording]]) -> "Reference":
        embedding = Embedding.fit([r.tables for p in people for r in p])
        own = [w for p in people if len(w := windows(p, embedding)) > 1]
        deviations = np.concatenate([w - w.mean(0) for w in own])
        within = deviations.T @ deviations / len(deviations)
        values, axes = np.linalg.eigh(within)
        factors = (axes * np.sqrt(np.abs(values))).T[-64:].astype(np.float16)
        return cls(
            people[0][0].rate_hz, embedding, np.mean([w.mean(0) for w in own], 0), np.diag(within), factors
        )


@dataclass(frozen=True, eq=False)
class Population:
    references: Sequence[Reference]

    @classmethod
    def fit(cls, people: Mapping[Hashable, Iterable[Gaze]]) -> "Population":
        return cls([Reference.fit([[Recording.analyse(g, g.rate_hz) for g in p] for p in people.values()])])

    @classmethod
    @cache
    def shipped(cls) -> "Population":
        return cls.from_bytes(SHIPPED.read_bytes())

    def to_bytes(self) -> bytes:
        stored = [vars(r) | {"embedding": list(r.embedding.regressions)} for r in self.references]
        return storage.pack("population", {"references": stored})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Population":
        def build(content: dict[str, Any]) -> "Population":
            return cls(
                [Reference(**r | {"embedding": Embedding(r["embedding"])}) for r in content["references"]]
            )

        return storage.unpack("population", data, build)
