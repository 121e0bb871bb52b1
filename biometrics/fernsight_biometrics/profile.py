"""A person's enrolment. It keeps the signal, and the template is made from that whenever it is needed."""

import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

from . import storage
from .errors import InputError
from .eyes import Eyes
from .gaze import COLUMNS, Gaze, Semantics
from .iris.pool import Pool
from .iris.template import IrisWearing, templates_of
from .movement.population import Population
from .recording import LEAST_SAMPLES_FOR_RATE, RATES_HZ, Amount, Recording, same_kind, same_rate

FORMAT = storage.Format("profile", version=2)
MIN_ENROLMENT_S = 30.0
_LEAST_SACCADES = 20
_MOST_IRIS_WEARINGS = 30
_MOST_SECONDS, _MOST_SAMPLES, _MOST_RECORDINGS = 3 * 3600, 3_000_000, 1000


@dataclass(frozen=True, eq=False)
class Profile:
    """id: random and opaque. wearings: each sitting's gaze, if any. population: None for the shipped one.

    stale_population: the bytes of one that this release cannot use. They are kept, and the shipped one serves.
    irises: each sitting's iris, if any.
    """

    id: str
    wearings: tuple[tuple[Gaze, ...], ...] = field(repr=False)
    population: Population | None = field(default=None, repr=False)
    stale_population: bytes | None = field(default=None, repr=False)
    irises: tuple[IrisWearing, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch("[0-9a-f]{32}", self.id):
            raise InputError("a profile's id is 32 hexadecimal digits")
        if not (self.wearings or self.irises) or not all(self.wearings):
            raise InputError("there is no gaze to enrol, and no eye video")
        if len(self.irises) > _MOST_IRIS_WEARINGS:
            raise InputError(f"a profile holds the iris of at most {_MOST_IRIS_WEARINGS} wearings")
        if self.wearings:
            self._check_signal()

    @property
    def recordings(self) -> tuple[Gaze, ...]:
        return tuple(gaze for wearing in self.wearings for gaze in wearing)

    @cached_property
    def rate_hz(self) -> float:
        """0 without gaze."""
        return max(self.wearings[0], key=len).rate_hz if self.wearings else 0.0

    @cached_property
    def kind(self) -> str:
        return next((gaze.kind for gaze in self.recordings if gaze.kind), "")

    @cached_property
    def analysed_wearings(self) -> tuple[tuple[Recording, ...], ...]:
        return tuple(tuple(Recording.analyse(gaze, self.rate_hz) for gaze in wearing) for wearing in self.wearings)

    @property
    def analysed(self) -> tuple[Recording, ...]:
        return tuple(recording for wearing in self.analysed_wearings for recording in wearing)

    @cached_property
    def _amount(self) -> Amount:
        return reduce(Amount.plus, (recording.amount() for recording in self.analysed), Amount())

    @cached_property
    def iris_templates(self) -> dict[int, Pool]:
        return templates_of(self.irises)

    @property
    def usable_s(self) -> float:
        return self._amount.kept_s

    @property
    def has_gaze(self) -> bool:
        """Enough to judge by. A stored profile opens even where a later release finds too little in it."""
        return self.usable_s >= MIN_ENROLMENT_S and self._amount.saccades >= _LEAST_SACCADES

    def checked(self) -> "Profile":
        if not (self.has_gaze or self.irises):
            raise InputError(
                f"too little to enrol: {self.usable_s:.0f} s of usable gaze with {self._amount.saccades} saccades, "
                f"where {MIN_ENROLMENT_S:.0f} s and {_LEAST_SACCADES} are the least; "
                "record three minutes of ordinary activity"
            )
        return self

    def is_comparable(self, other: "Profile") -> bool:
        return same_rate(self.rate_hz, other.rate_hz) and same_kind(self.kind, other.kind)

    def colleagues_among(self, cohort: Iterable["Profile"]) -> list["Profile"]:
        """Each other person who can stand in for an impostor, once."""
        others = {other.id: other for other in cohort if other.id != self.id}
        return [other for other in others.values() if self.is_comparable(other) and other.has_gaze]

    def thinned(self, rate_hz: float) -> "Profile":
        """As it would be had only so many frames a second arrived. InputError if that is too few."""
        wearings = (tuple(gaze.thinned(rate_hz) for gaze in wearing) for wearing in self.wearings)
        return replace(self, wearings=tuple(filter(None, (_long_enough(wearing) for wearing in wearings))))

    def with_wearing(self, recordings: Iterable[Gaze], eyes: Iterable[Eyes] = ()) -> "Profile":
        """The same person's profile with another sitting. Nothing checks that it is the same person."""
        wearings, irises = _sitting(recordings, eyes)
        return replace(self, wearings=self.wearings + wearings, irises=self.irises + irises).checked()

    def to_bytes(self) -> bytes:
        wearings = [[_stored(gaze) for gaze in wearing] for wearing in self.wearings]
        population = self.population.to_bytes() if self.population else self.stale_population
        irises = [{"samples": vars(wearing.samples), "track": wearing.track} for wearing in self.irises]
        return FORMAT.pack({"id": self.id, "wearings": wearings, "population": population, "irises": irises})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Profile":
        with FORMAT.unpacking(data) as (_, content):  # Version 1 lacks only irises and the gaze's `reliability`.
            wearings = tuple(tuple(map(_restored, wearing)) for wearing in content["wearings"])
            irises = tuple(IrisWearing(Eyes(**one["samples"]), one["track"]) for one in content.get("irises", ()))
            profile, stored = cls(content["id"], wearings, irises=irises), content["population"]
            if stored is None:
                return profile
            with suppress(InputError):  # The signal must load whatever has become of the measures.
                if not (population := Population.from_bytes(stored)).is_stale:
                    return replace(profile, population=population)
            return replace(profile, stale_population=stored)

    def _check_signal(self) -> None:
        recordings = self.recordings
        if not RATES_HZ[0] <= self.rate_hz <= RATES_HZ[1]:
            raise InputError(
                f"the gaze has {self.rate_hz:.3g} samples a second, and {RATES_HZ[0]:.0f} to "
                f"{RATES_HZ[1]:.0f} are needed; are its times in seconds?"
            )
        samples = sum(map(len, recordings))
        if samples > min(_MOST_SAMPLES, _MOST_SECONDS * self.rate_hz) or len(recordings) > _MOST_RECORDINGS:
            raise InputError(
                f"a profile holds at most {_MOST_SECONDS // 3600} hours, {_MOST_SAMPLES:,} samples "
                f"and {_MOST_RECORDINGS} recordings; enrol on a part"
            )
        for gaze in recordings:
            if not same_rate(gaze.rate_hz, self.rate_hz):
                raise InputError(f"one profile cannot mix gaze at {self.rate_hz:.0f} Hz and at {gaze.rate_hz:.0f} Hz")
            if not same_kind(gaze.kind, self.kind):
                raise InputError(f"one profile cannot mix {self.kind!r} gaze and {gaze.kind!r} gaze")


def enroll(recordings: Iterable[Gaze], population: Population | None = None, eyes: Iterable[Eyes] = ()) -> Profile:
    """A new profile from one sitting's gaze, eyes or both. InputError where they hold too little, or do not agree."""
    if population:
        population.require_current()
    wearings, irises = _sitting(recordings, eyes)
    return Profile(secrets.token_hex(16), wearings, population, irises=irises).checked()


def _sitting(
    recordings: Iterable[Gaze], eyes: Iterable[Eyes]
) -> tuple[tuple[tuple[Gaze, ...], ...], tuple[IrisWearing, ...]]:
    """What it adds to a profile's wearings and irises."""
    wearing, videos = _long_enough(recordings), list(eyes)
    return (wearing,) if wearing or not videos else (), (IrisWearing.of(videos),) if videos else ()


def _long_enough(recordings: Iterable[Gaze]) -> tuple[Gaze, ...]:
    return tuple(gaze for gaze in recordings if len(gaze) >= LEAST_SAMPLES_FOR_RATE)


def _stored(gaze: Gaze) -> dict[str, Any]:
    fields = {name: getattr(gaze, name) for name in (*COLUMNS, "pupil_unit", "kind")}
    return fields | {"semantics": gaze.semantics and vars(gaze.semantics)}


def _restored(fields: dict[str, Any]) -> Gaze:
    semantics = None if fields["semantics"] is None else Semantics(**fields["semantics"])
    fields.update(semantics=semantics, kind=str(fields["kind"]))
    return Gaze(**fields)
