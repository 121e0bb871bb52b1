"""What the verifier says."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

State = Literal["verified", "uncertain", "rejected", "absent"]
IRIS, GAZE = "iris", "gaze"


class Reason(StrEnum):
    """A fixed code. Each belongs to one state, and has a sentence for people."""

    state: State
    explanation: str

    def __new__(cls, code: str, state: State = "uncertain", explanation: str = "") -> "Reason":
        reason = str.__new__(cls, code)
        reason._value_, reason.state, reason.explanation = code, state, explanation
        return reason

    MATCH = "match", "verified", "The wearer matches the profile."
    MISMATCH = "mismatch", "rejected", "The wearer is someone else."
    WEARER_CHANGED = "wearer_changed", "rejected", "The signal has changed hands."
    NOBODY_KNOWN = "nobody_known", "rejected", "The wearer matches none of the profiles."
    NO_GAZE = "no_gaze", "absent", "There is no usable gaze. Is the headset worn and calibrated?"
    COLLECTING = "collecting", "uncertain", "More evidence is needed."
    INCONCLUSIVE = "inconclusive", "uncertain", "The evidence is not clear either way."
    NEEDS_COLLEAGUES = "needs_colleagues", "uncertain", "Record at least three other people on this device."
    UNLIKE_COLLEAGUES = (
        "unlike_colleagues",
        "uncertain",
        "The colleagues differ too plainly to be mistaken. Record them on this headset, at the owner's activity.",
    )
    NEEDS_WEARING = (
        "needs_wearing",
        "uncertain",
        "The gaze is unlike the one enrolled wearing. If this is the owner, add a wearing.",
    )
    POOR_SIGNAL = "poor_signal", "uncertain", "The signal shows too few natural eye movements."
    RATE_MISMATCH = (
        "rate_mismatch",
        "uncertain",
        "The gaze arrives at a rate at which the profile cannot be compared. Is the computer overloaded?",
    )
    KIND_MISMATCH = "kind_mismatch", "uncertain", "The gaze is mapped in another way than the profile's."
    REPLAYED = "replayed", "uncertain", "The signal repeats an enrolment recording, or itself."
    NO_EYE = "no_eye", "absent", "The eye cameras show no open eye."
    NEEDS_IRIS = "needs_iris", "uncertain", "Only the iris verifies this profile, and no eye images arrive."
    IRIS_UNREADABLE = "iris_unreadable", "uncertain", "Too little of the iris is in view. Aim the eye camera."
    IRIS_UNCLEAR = (
        "iris_unclear",
        "uncertain",
        "The iris shows little texture. Check focus and exposure, or try 400x400.",
    )
    EYE_STILL = "eye_still", "uncertain", "The eye has not moved as a living one does. Look around."
    GAZE_CONFLICT = "gaze_conflict", "uncertain", "The gaze does not move with the eye in the image. Calibrate again."


class Finding(NamedTuple):
    """What one kind of evidence says of a second. `candidate` is the id of the likeliest profile."""

    reason: Reason
    candidate: str
    trust: float = 0.0
    score: float | None = None
    evidence: tuple[str, ...] = ()
    quality: Mapping[str, float] = {}


@dataclass(frozen=True)
class Event:
    """timestamp: seconds on the gaze's clock. user: a profile's id, or None where nobody is expected or
    known.

    trust: 0 to 1. score: as `Verifier.score`, of the last seconds. evidence: what that rests on, "iris" or "gaze".
    quality: `usable` and `rescued`, shares of the last seconds, and `rate_hz`, where the profile holds gaze.
    """

    timestamp: float
    reason: Reason
    user: str | None
    trust: float
    score: float | None
    quality: dict[str, float]
    evidence: tuple[str, ...] = ()

    @property
    def state(self) -> State:
        return self.reason.state
