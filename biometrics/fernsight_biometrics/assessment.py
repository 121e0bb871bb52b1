"""What an enrolment is good for, and what to record next."""

from collections.abc import Iterable
from dataclasses import dataclass

from .profile import Profile


@dataclass(frozen=True)
class Assessment:
    usable_s: float
    wearings: int
    colleagues: int
    separation: float | None
    can_verify: bool
    advice: str


def assess(profile: Profile, cohort: Iterable[Profile] = ()) -> Assessment:
    colleagues = sum(other.id != profile.id and profile.is_comparable(other) for other in cohort)
    advice = (
        "Add a second wearing." if colleagues >= 3 else f"Record {3 - colleagues} more people on this device."
    )
    return Assessment(profile.usable_s, len(profile.wearings), colleagues, None, colleagues >= 3, advice)
