"""How people differ, and how one person varies: aggregate statistics, for each rate of signal."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from . import storage
from .descriptors import CONDITIONS
from .embedding import MEASURES, SIZE, TERMS, Embedding
from .gaze import Gaze
from .metric import Variation
from .recording import RATES_HZ, Recording, same_rate
from .reference import LEAST_PEOPLE, Crowd, Reference

SHIPPED = Path(__file__).with_name("shipped.population")
_LEAST_RECORDING_S, _LEAST_PERSON_S, _LEAST_SACCADES = 8, 40, 5


@dataclass(frozen=True, eq=False)
class Population:
    references: Sequence[Reference]
    credit: str = ""

    @classmethod
    def fit(cls, people: Mapping[Any, Iterable[Gaze]]) -> "Population":
        """From each person's recordings; several sittings and activities each are best. Rates are fitted apart."""
        by_rate: dict[float, dict[Hashable, list[Recording]]] = {}
        for person, recordings in people.items():
            for gaze in recordings:
                if RATES_HZ[0] <= gaze.rate_hz <= RATES_HZ[1]:
                    recording = Recording.analyse(gaze, gaze.rate_hz)
                    tables = recording.tables
                    if len(tables.seconds) >= _LEAST_RECORDING_S and len(tables.saccades) >= _LEAST_SACCADES:
                        rate = next((rate for rate in by_rate if same_rate(rate, gaze.rate_hz)), gaze.rate_hz)
                        by_rate.setdefault(rate, defaultdict(list))[person].append(recording)
        groups = [
            [own for own in group.values() if sum(len(r.tables.seconds) for r in own) >= _LEAST_PERSON_S]
            for group in by_rate.values()
        ]
        most = max(map(len, groups), default=0)
        if most < LEAST_PEOPLE:
            raise ValueError(
                f"a population needs {LEAST_PEOPLE} people with {_LEAST_PERSON_S} s of usable gaze each, "
                f"at one rate; there are {most}"
            )
        return cls([Reference.fit(group) for group in groups if len(group) >= LEAST_PEOPLE])

    @staticmethod
    @cache
    def shipped() -> "Population":
        return Population.from_bytes(SHIPPED.read_bytes())

    def as_derived(self) -> "Population":
        """The same metric, vouching for no signal."""
        return Population([replace(reference, measured=False) for reference in self.references], self.credit)

    def nearest(self, rate_hz: float) -> Reference:
        return min(self.references, key=lambda reference: abs(np.log(reference.rate_hz / rate_hz)))

    def to_bytes(self) -> bytes:
        return storage.pack("population", asdict(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Population":
        def build(content: dict[str, Any]) -> "Population":
            if not content["references"]:
                raise ValueError("it is empty")
            return cls([_restored(**fields) for fields in content["references"]], str(content["credit"]))

        return storage.unpack("population", data, build)


def _restored(embedding: dict[str, Any], crowd: dict[str, Any], **fields: Any) -> Reference:
    variation = Variation(**crowd.pop("variation"))
    reference = Reference(embedding=Embedding(**embedding), crowd=Crowd(variation, **crowd), **fields)
    regressions = zip(reference.embedding.regressions, TERMS, MEASURES, strict=True)
    positive = [variation.scale, variation.diagonal, reference.crowd.spread]
    shapes = [
        *((regression, (terms + 1, measures)) for regression, terms, measures in regressions),
        *((vector, (SIZE,)) for vector in (*positive, reference.crowd.centre)),
        *((factors, (min(len(factors), SIZE), SIZE)) for factors in (variation.factors, reference.crowd.factors)),
        (reference.conditions, (2, CONDITIONS)),
        (reference.calibration, (2, 2)),
    ]
    # The compiled kernels do not check their indices.
    if any(a.shape != shape or a.dtype.kind != "f" or not np.isfinite(a).all() for a, shape in shapes):
        raise ValueError("its statistics do not fit this release's features")
    positive += [reference.conditions[1], reference.calibration[:, 1], np.array(float(reference.rate_hz))]
    if not (all((values > 0).all() for values in positive) and 0 <= reference.pupil_share <= 1):
        raise ValueError("its statistics are out of range")
    return reference
