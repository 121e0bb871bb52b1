"""Turns the verifier's events, which follow Pupil's clock, into verdicts that follow the wall clock.

The verifier cannot tell that its input has stopped or crawls. This can, and then withdraws `verified`.
"""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from fernsight.identity.live.signals import Signals
from fernsight_biometrics import Event, Reason, Verifier

HEARTBEAT_S = 1.0
SILENT_AFTER_S = 1.0
STALE_AFTER_S = 2.0
ABSENT_AFTER_S = 4.0
MIN_TRACKING_RATIO = 0.5

# The reasons that only the live plugin can have.
EXPLANATIONS = {
    "no_gaze_yet": "There is no gaze yet. Calibrate, or enrol with the iris.",
    "no_camera": "No eye images arrive. Start the eye cameras, or run `fernsight doctor`.",
    "untrusted_source": "An eye shows a video file or a stream, and not a camera.",
    "not_enrolled": "Nobody is enrolled yet.",
    "nobody_expected": "Choose who is expected, or identification.",
    "profile_unreadable": "A profile or the settings cannot be read. Run `fernsight doctor`.",
    "host_paused": "Pupil's main window is holding up the gaze. The eyes are still seen.",
    "enrolling": "Recording for a profile.",
}


class Verdict(NamedTuple):
    state: str
    reason: str
    user: str | None = None
    trust: float = 0.0
    quality: Mapping[str, float] = {}
    score: float | None = None
    evidence: tuple[str, ...] = ()

    @property
    def explanation(self) -> str:
        return EXPLANATIONS.get(self.reason) or Reason(self.reason).explanation


class Heartbeat:
    """Each `now` is monotonic time in seconds."""

    def __init__(self, now: float) -> None:
        self._verifier: Verifier | None = None
        self._expected: str | None = None
        self._latest = Verdict("uncertain", "not_enrolled")
        self._published = Verdict("", "")
        self._signal_time: float | None = None
        self._usable_at = self._judged_at = now
        self._sample_at = self._frame_at = self._heartbeat_at = self._excused_until = -inf
        self._is_foreign = self._needs_eyes = False

    @property
    def reads_eyes(self) -> bool:
        return self._verifier is not None and self._verifier.reads_eyes

    def begin(self, verifier: Verifier, expected: str | None) -> None:
        self._verifier, self._expected = verifier, expected
        self._latest = Verdict("uncertain", Reason.COLLECTING.value, expected)
        # Gaze can be forged, so where the expected person has an iris, only the cameras show that anyone is there.
        self._needs_eyes = verifier.reads_eyes and expected is not None

    def stand_by(self, reason: str, expected: str | None = None, needs_eyes: bool = False) -> None:
        """Goes on without a verifier, for one of the reasons in EXPLANATIONS."""
        self._verifier, self._expected, self._needs_eyes = None, expected, needs_eyes
        self._latest = Verdict("uncertain", reason, expected)

    def withdraw_trust(self) -> None:
        if self._verifier and self._latest.state == "verified":
            self._verifier.interrupt()
            self.begin(self._verifier, self._expected)

    def excuse_silence(self, eyes_seen_at: float) -> None:
        """The host has stopped making gaze, though the headset was worn at that time: that is no absence."""
        self._excused_until = eyes_seen_at + ABSENT_AFTER_S

    def signal_time(self, now: float) -> float | None:
        """The newest sample's timestamp, while gaze or eye frames are flowing."""
        return self._signal_time if now - self._sample_at <= SILENT_AFTER_S else None

    def step(self, signals: Signals, now: float) -> list[Verdict]:
        """Takes what is new, if anything. Returns what is due: each change, and the heartbeat."""
        self._note_arrivals(signals, now)
        due = []
        for event in self._feed(signals, now):
            self._judged_at = now
            self._latest = Verdict(
                event.state, event.reason.value, event.user, event.trust, event.quality, event.score, event.evidence
            )
            due += self._if_due(now)
        return due + self._if_due(now)

    def _note_arrivals(self, signals: Signals, now: float) -> None:
        self._is_foreign = signals.is_foreign
        if signals.is_foreign:
            self.withdraw_trust()
        for gaze in signals.gaze:
            self._signal_time, self._sample_at = float(gaze.t[-1]), now
            if gaze.tracking_ratio >= MIN_TRACKING_RATIO and not self._needs_eyes:
                self._usable_at = now
        if signals.clock is not None:
            self._signal_time, self._sample_at, self._frame_at = signals.clock, now, now
        if signals.eyes:
            self._usable_at = now

    def _feed(self, signals: Signals, now: float) -> list[Event]:
        if self._verifier is None:
            return []
        events, silence = signals.feed(self._verifier), now - self._sample_at
        if self._signal_time is not None and silence > SILENT_AFTER_S:
            events += self._verifier.wait(self._signal_time + silence)
        return events

    def _if_due(self, now: float) -> list[Verdict]:
        verdict = self._verdict(now)
        is_excused = now < self._excused_until and self._published.state in ("verified", "uncertain")
        if verdict.state == "absent" and is_excused and not (self._needs_eyes or self._is_foreign):
            verdict = Verdict("uncertain", "host_paused", self._expected)
        changed = verdict[:3] != self._published[:3]
        if not changed and now < self._heartbeat_at:
            return []
        on_time = not changed and now - self._heartbeat_at < HEARTBEAT_S / 2
        self._heartbeat_at = (self._heartbeat_at if on_time else now) + HEARTBEAT_S
        self._published = verdict
        return [verdict]

    def _verdict(self, now: float) -> Verdict:
        gone = now - self._usable_at > ABSENT_AFTER_S
        if gone:
            self.withdraw_trust()
        if (missing := self._missing(now)) and (gone or self._latest.state != "rejected"):
            return Verdict("absent" if gone else "uncertain", missing, self._expected)
        if gone and self._latest.state != "absent":
            return Verdict("absent", (Reason.NO_EYE if self._needs_eyes else Reason.NO_GAZE).value, self._expected)
        if self._latest.state == "verified" and now - self._judged_at > STALE_AFTER_S:
            return Verdict("uncertain", Reason.POOR_SIGNAL.value, self._expected)
        return self._latest

    def _missing(self, now: float) -> str | None:
        """Why there is nothing to judge, if there is not."""
        if self._is_foreign:
            return "untrusted_source"
        if self._needs_eyes:
            return "no_camera" if now - self._frame_at > STALE_AFTER_S else None
        return "no_gaze_yet" if self._signal_time is None else None
