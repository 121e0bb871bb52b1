"""What the verifier says."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

State = Literal["verified", "uncertain", "rejected", "absent"]


class Reason(StrEnum):
    """A fixed code. Each belongs to one state, and has a sentence for people."""

    state: State
    explanation: str

    def __new__(cls, code: str, state: State = "uncertain", explanation: str = "") -> "Reason":
        reason = str.__new__(cls, code)
        reason._value_, reason.state, reason.explanation = code, state, explanation
        return reason

    MATCH = "match", "verified", "The eye movements match the profile."
    MISMATCH = "mismatch", "rejected", "The eye movements are someone else's."
    WEARER_CHANGED = "wearer_changed", "rejected", "The signal has changed hands."
    NOBODY_KNOWN = "nobody_known", "rejected", "The eye movements match none of the profiles."
    NO_GAZE = "no_gaze", "absent", "There is no usable gaze. Is the headset worn and calibrated?"
    COLLECTING = "collecting", "uncertain", "More eye movements are needed."
    INCONCLUSIVE = "inconclusive", "uncertain", "The evidence is not clear either way."
    NEEDS_COLLEAGUES = "needs_colleagues", "uncertain", "Record at least three other people on this device."
    POOR_SIGNAL = "poor_signal", "uncertain", "The signal shows too few natural eye movements."
    RATE_MISMATCH = (
        "rate_mismatch",
        "uncertain",
        "The gaze has another rate than the profile. Is an eye lost?",
    )
    KIND_MISMATCH = "kind_mismatch", "uncertain", "The gaze is mapped in another way than the profile's."
    REPLAYED = "replayed", "uncertain", "The gaze repeats an enrolment recording, or itself."


@dataclass(frozen=True)
class Event:
    """timestamp: seconds on the gaze's clock. user: a profile's id, or None where nobody is expected or
    known.

    trust: 0 to 1. score: as `Verifier.score`, of the recent gaze.
    quality: `usable` and `rescued`, shares of the last seconds, and `rate_hz`.
    """

    timestamp: float
    reason: Reason
    user: str | None
    trust: float
    score: float | None
    quality: dict[str, float]

    @property
    def state(self) -> State:
        return self.reason.state
