"""How people differ, and how one person varies: a background model for each rate of signal."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .. import storage
from ..errors import InputError
from ..gaze import Gaze
from ..recording import RATES_HZ, Recording, same_rate
from . import measures
from .background import LEAST_PEOPLE, BackgroundModel, BetweenClass
from .embedding import MEASURES, SIZE, TERMS, Embedding
from .whitening import WithinClass

SHIPPED = Path(__file__).with_name("shipped.population")
FORMAT = storage.Format("population", version=2)
_LEAST_RECORDING_S, _LEAST_PERSON_S, _LEAST_SACCADES = 8, 40, 5


@dataclass(frozen=True, eq=False)
class Population:
    """revision, measure_names: of the measures that it was fitted on. Version 1 of the file did not name them."""

    models: Sequence[BackgroundModel]
    credit: str
    revision: int
    measure_names: tuple[str, ...] | None

    @classmethod
    def of(cls, models: Sequence[BackgroundModel], credit: str = "") -> "Population":
        """From models that this release has fitted."""
        return cls(models, credit, measures.REVISION, measures.NAMES)

    @classmethod
    def fit(cls, people: Mapping[Any, Iterable[Gaze]]) -> "Population":
        """From each person's recordings; several sittings and activities each are best. Rates are fitted apart."""
        by_rate: dict[float, dict[Hashable, list[Recording]]] = {}
        for person, recordings in people.items():
            for gaze in recordings:
                if RATES_HZ[0] <= gaze.rate_hz <= RATES_HZ[1]:
                    recording = Recording.analyse(gaze, gaze.rate_hz)
                    if len(recording.seconds) >= _LEAST_RECORDING_S and len(recording.saccades) >= _LEAST_SACCADES:
                        rate = next((rate for rate in by_rate if same_rate(rate, gaze.rate_hz)), gaze.rate_hz)
                        by_rate.setdefault(rate, defaultdict(list))[person].append(recording)
        groups = [
            [own for own in group.values() if sum(len(recording.seconds) for recording in own) >= _LEAST_PERSON_S]
            for group in by_rate.values()
        ]
        most = max(map(len, groups), default=0)
        if most < LEAST_PEOPLE:
            raise InputError(
                f"a population needs {LEAST_PEOPLE} people with {_LEAST_PERSON_S} s of usable gaze each, "
                f"at one rate; there are {most}"
            )
        return cls.of([BackgroundModel.fit(group) for group in groups if len(group) >= LEAST_PEOPLE])

    @staticmethod
    @cache
    def shipped() -> "Population":
        return Population.from_bytes(SHIPPED.read_bytes())

    @property
    def is_stale(self) -> bool:
        """Whether it was fitted on other measures than this release takes. It then opens, but scores nothing."""
        return self.revision != measures.REVISION or self.measure_names not in (None, measures.NAMES)

    def require_current(self) -> None:
        if self.is_stale:
            raise InputError("this population was fitted on another release's measures; fit it again")

    def as_derived(self) -> "Population":
        """The same whitening, with no signal in its domain."""
        return replace(self, models=[replace(model, measured=False) for model in self.models])

    def nearest(self, rate_hz: float) -> BackgroundModel:
        self.require_current()
        return min(self.models, key=lambda model: abs(np.log(model.rate_hz / rate_hz)))

    def to_bytes(self) -> bytes:
        return FORMAT.pack(asdict(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Population":
        with FORMAT.unpacking(data) as (version, content):
            if version == 1:
                content = _from_version_1(content)
            names = content["measure_names"]
            population = cls(
                [_restored(**fields) for fields in content["models"]],
                str(content["credit"]),
                int(content["revision"]),
                None if names is None else tuple(map(str, names)),
            )
            if not population.models:
                raise InputError("it is empty")
            if not population.is_stale:
                for model in population.models:
                    _check(model)
        return population


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    for model in content["references"]:
        model["people"] = model.pop("crowd")
        model["people"]["within"] = model["people"].pop("variation")
    return {"models": content["references"], "credit": content["credit"], "revision": 1, "measure_names": None}


def _restored(embedding: dict[str, Any], people: dict[str, Any], **fields: Any) -> BackgroundModel:
    within = WithinClass(**people.pop("within"))
    return BackgroundModel(embedding=Embedding(**embedding), people=BetweenClass(within, **people), **fields)


def _check(model: BackgroundModel) -> None:
    """The compiled kernels do not check their indices."""
    people, within = model.people, model.people.within
    regressions = zip(model.embedding.regressions, TERMS, MEASURES, strict=True)
    positive = [within.scale, within.diagonal, people.spread]
    shapes = [
        *((regression, (terms + 1, count)) for regression, terms, count in regressions),
        *((vector, (SIZE,)) for vector in (*positive, people.centre)),
        *((factors, (min(len(factors), SIZE), SIZE)) for factors in (within.factors, people.factors)),
        (model.conditions, (2, measures.CONDITIONS)),
        (model.calibration, (2, 2)),
    ]
    if any(a.shape != shape or a.dtype.kind != "f" or not np.isfinite(a).all() for a, shape in shapes):
        raise InputError("its statistics do not fit this release's measures")
    positive += [model.conditions[1], model.calibration[:, 1], np.array(float(model.rate_hz))]
    if not (all((values > 0).all() for values in positive) and 0 <= model.pupil_share <= 1):
        raise InputError("its statistics are out of range")
