"""A person's enrolment. It keeps the signal, and the template is made from that whenever it is needed."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from . import storage
from .gaze import COLUMNS, Gaze, Semantics
from .population import Population
from .recording import LEAST_SAMPLES_FOR_RATE, RATES_HZ, Recording, same_kind, same_rate

MAX_BYTES = storage.MAX_BYTES
MIN_ENROLMENT_S = 30.0
_LEAST_SACCADES = 20
_MOST_SECONDS, _MOST_SAMPLES, _MOST_RECORDINGS = 3 * 3600, 3_000_000, 1000


@dataclass(frozen=True, eq=False)
class Profile:
    """id: random and opaque. wearings: each sitting's recordings. population: None for the shipped one."""

    id: str
    wearings: tuple[tuple[Gaze, ...], ...] = field(repr=False)
    population: Population | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch("[0-9a-f]{32}", self.id):
            raise ValueError("a profile's id is 32 hexadecimal digits")
        if not self.wearings or not all(self.wearings):
            raise ValueError("there is no gaze to enrol")
        self._check_signal()
        saccades = sum(len(recording.tables.saccades) for recording in self.analysed)
        seconds = sum(len(recording.tables.seconds) for recording in self.analysed)
        if min(self.usable_s, seconds) < MIN_ENROLMENT_S or saccades < _LEAST_SACCADES:
            raise ValueError(
                f"too little to enrol: {self.usable_s:.0f} s of usable gaze with {saccades} saccades, "
                f"where {MIN_ENROLMENT_S:.0f} s and {_LEAST_SACCADES} are the least; "
                "record three minutes of ordinary activity"
            )

    @property
    def recordings(self) -> tuple[Gaze, ...]:
        return tuple(gaze for wearing in self.wearings for gaze in wearing)

    @cached_property
    def rate_hz(self) -> float:
        return max(self.wearings[0], key=len).rate_hz

    @cached_property
    def kind(self) -> str:
        return next((gaze.kind for gaze in self.recordings if gaze.kind), "")

    @cached_property
    def analysed(self) -> tuple[Recording, ...]:
        return tuple(Recording.analyse(gaze, self.rate_hz) for gaze in self.recordings)

    @property
    def usable_s(self) -> float:
        return sum(recording.usable_s for recording in self.analysed)

    def is_comparable(self, other: "Profile") -> bool:
        return same_rate(self.rate_hz, other.rate_hz) and same_kind(self.kind, other.kind)

    def with_wearing(self, recordings: Iterable[Gaze]) -> "Profile":
        """The same person's profile with another sitting. The caller vouches that it is the same person."""
        return Profile(self.id, (*self.wearings, _wearing(recordings)), self.population)

    def to_bytes(self) -> bytes:
        wearings = [[_stored(gaze) for gaze in wearing] for wearing in self.wearings]
        population = self.population and self.population.to_bytes()
        return storage.pack("profile", {"id": self.id, "wearings": wearings, "population": population})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Profile":
        def build(content: dict[str, Any]) -> "Profile":
            wearings = tuple(tuple(map(_restored, wearing)) for wearing in content["wearings"])
            population = content["population"]
            return cls(content["id"], wearings, None if population is None else Population.from_bytes(population))

        return storage.unpack("profile", data, build)

    def _check_signal(self) -> None:
        recordings = self.recordings
        if not RATES_HZ[0] <= self.rate_hz <= RATES_HZ[1]:
            raise ValueError(
                f"the gaze has {self.rate_hz:.3g} samples a second, and {RATES_HZ[0]:.0f} to "
                f"{RATES_HZ[1]:.0f} are needed; are its times in seconds?"
            )
        samples = sum(map(len, recordings))
        if samples > min(_MOST_SAMPLES, _MOST_SECONDS * self.rate_hz) or len(recordings) > _MOST_RECORDINGS:
            raise ValueError(
                f"a profile holds at most {_MOST_SECONDS // 3600} hours, {_MOST_SAMPLES:,} samples "
                f"and {_MOST_RECORDINGS} recordings; enrol on a part"
            )
        for gaze in recordings:
            if not same_rate(gaze.rate_hz, self.rate_hz):
                raise ValueError(f"one profile cannot mix gaze at {self.rate_hz:.0f} Hz and at {gaze.rate_hz:.0f} Hz")
            if not same_kind(gaze.kind, self.kind):
                raise ValueError(f"one profile cannot mix {self.kind!r} gaze and {gaze.kind!r} gaze")


def enroll(recordings: Iterable[Gaze], population: Population | None = None) -> Profile:
    """A new profile from one person's recordings. ValueError where they hold too little, or do not agree."""
    return Profile(secrets.token_hex(16), (_wearing(recordings),), population)


def _wearing(recordings: Iterable[Gaze]) -> tuple[Gaze, ...]:
    return tuple(gaze for gaze in recordings if len(gaze) >= LEAST_SAMPLES_FOR_RATE)


def _stored(gaze: Gaze) -> dict[str, Any]:
    fields = {name: getattr(gaze, name) for name in (*COLUMNS, "pupil_unit", "kind")}
    return fields | {"semantics": gaze.semantics and vars(gaze.semantics)}


def _restored(fields: dict[str, Any]) -> Gaze:
    semantics = None if fields["semantics"] is None else Semantics(**fields["semantics"])
    fields.update(semantics=semantics, kind=str(fields["kind"]))
    return Gaze(**fields)
