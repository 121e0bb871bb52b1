"""How people differ, and how one person varies: for each rate, a background model or a headset model."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .. import storage
from ..errors import InputError
from ..gaze import Gaze
from ..recording import RATES_HZ, Recording, same_rate
from . import measures
from .background import LEAST_PEOPLE, BackgroundModel, BetweenClass
from .embedding import MEASURES, SIZE, TERMS, Embedding
from .headsets import HeadsetModel
from .whitening import WithinClass

SHIPPED = Path(__file__).with_name("shipped.population")
FORMAT = storage.Format("population", version=3)
_LEAST_RECORDING_S, _LEAST_PERSON_S, _LEAST_SACCADES = 8, 40, 5
_Model = TypeVar("_Model", BackgroundModel, HeadsetModel)


@dataclass(frozen=True, eq=False)
class Population:
    """revision, measure_names: of the measures that it was fitted on. Version 1 of the file did not name them.

    headsets: for signals that none of the `models` covers. Without any, the shipped population's serve.
    """

    models: Sequence[BackgroundModel]
    credit: str
    revision: int
    measure_names: tuple[str, ...] | None
    headsets: Sequence[HeadsetModel] = ()

    @classmethod
    def of(
        cls, models: Sequence[BackgroundModel], credit: str = "", headsets: Sequence[HeadsetModel] = ()
    ) -> "Population":
        """From models that this release has fitted."""
        return cls(models, credit, measures.REVISION, measures.NAMES, headsets)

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

    def background(self, rate_hz: float) -> BackgroundModel | None:
        """One that was measured at that rate."""
        self.require_current()
        measured = [model for model in self.models if model.measured and same_rate(model.rate_hz, rate_hz)]
        return _nearest(measured, rate_hz) if measured else None

    def headset(self, rate_hz: float) -> HeadsetModel:
        self.require_current()
        return _nearest(self.headsets or Population.shipped().headsets, rate_hz)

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
                [_restored_headset(**fields) for fields in content.get("headsets", ())],
            )
            if not (population.models or population.headsets):
                raise InputError("it is empty")
            if not population.is_stale:
                for model in population.models:
                    _check(model)
                for headset in population.headsets:
                    _check_statistics(headset, headset.within, headset.spread)
        return population


def _nearest(models: Sequence[_Model], rate_hz: float) -> _Model:
    return min(models, key=lambda model: abs(np.log(model.rate_hz / rate_hz)))


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    for model in content["references"]:
        model["people"] = model.pop("crowd")
        model["people"]["within"] = model["people"].pop("variation")
    return {"models": content["references"], "credit": content["credit"], "revision": 1, "measure_names": None}


def _restored(embedding: dict[str, Any], people: dict[str, Any], **fields: Any) -> BackgroundModel:
    within = WithinClass(**people.pop("within"))
    return BackgroundModel(embedding=Embedding(**embedding), people=BetweenClass(within, **people), **fields)


def _restored_headset(embedding: dict[str, Any], within: dict[str, Any], **fields: Any) -> HeadsetModel:
    return HeadsetModel(embedding=Embedding(**embedding), within=WithinClass(**within), **fields)


def _check(model: BackgroundModel) -> None:
    people = model.people
    _check_statistics(model, people.within, people.spread)
    _check_shapes((people.factors, (min(len(people.factors), SIZE), SIZE)))
    _check_shapes((people.centre, (SIZE,)), (model.conditions, (2, measures.CONDITIONS)), (model.calibration, (2, 2)))
    _check_positive(model.conditions[1], model.calibration[:, 1], np.array(0 <= model.pupil_share <= 1))


def _check_statistics(model: BackgroundModel | HeadsetModel, within: WithinClass, spread: np.ndarray) -> None:
    """The compiled kernels do not check their indices."""
    regressions = zip(model.embedding.regressions, TERMS, MEASURES, strict=True)
    _check_shapes(
        *((regression, (terms + 1, count)) for regression, terms, count in regressions),
        *((vector, (SIZE,)) for vector in (within.scale, within.diagonal, spread)),
        (within.factors, (min(len(within.factors), SIZE), SIZE)),
    )
    _check_positive(within.scale, within.diagonal, spread, np.array(float(model.rate_hz)))


def _check_shapes(*expected: tuple[np.ndarray, tuple[int, ...]]) -> None:
    if any(a.shape != shape or a.dtype.kind != "f" or not np.isfinite(a).all() for a, shape in expected):
        raise InputError("its statistics do not fit this release's measures")


def _check_positive(*arrays: np.ndarray) -> None:
    if not all((values > 0).all() for values in arrays):
        raise InputError("its statistics are out of range")
