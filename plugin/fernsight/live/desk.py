"""What the menu can ask for: enrolling, choosing who is expected, deleting. Only the shim's pipe leads here."""

from typing import Any

from fernsight.live.enrolment import TARGET_S, Enrolment
from fernsight.live.watch import Watch
from fernsight.profiles import Entry, ProfileStore
from fernsight.settings import Settings, change_settings, load_settings
from fernsight.shims.framing import Message
from fernsight_biometrics import Gaze


class Desk:
    """Keeps the watch's verifier in step with the profiles and settings, whoever changes them."""

    def __init__(self, watch: Watch) -> None:
        self.settings = Settings()
        self._watch = watch
        self._store = ProfileStore()
        self._stamp: Any = None
        self._entries: list[Entry] = []
        self._enrolment: Enrolment | None = None
        self._notice = self._problem = ""

    def status(self) -> Message:
        """All that the menu shows of profiles."""
        enrolment = self._enrolment and {
            "name": self._enrolment.name,
            "usable_s": self._enrolment.usable_s,
            "target_s": TARGET_S,
            "recording": self._enrolment.recording,
        }
        return {
            "profiles": [[entry.id, entry.name] for entry in self._entries],
            "expected": self.settings.expected,
            "identify": self.settings.identify,
            "scene": self.settings.scene,
            "enrolment": enrolment,
            "notice": f"{self._notice} {self._problem}".strip(),
        }

    def obey(self, command: Message, now: float) -> None:
        self._notice = ""
        try:
            match command:
                case {"kind": "enrol", "who": who, "role": role} if self._enrolment is None:
                    name = self._store.find(who).name if role == "wearing" else self._store.free_name(who)
                    self._enrolment = Enrolment(name, role, now)
                    self._watch.stand_by("enrolling")
                case {"kind": "finish"}:
                    self._finish()
                case {"kind": "cancel"}:
                    self._end_enrolment("Cancelled. Nothing was saved.")
                case {"kind": "expect", "who": who}:
                    change_settings(expected=self._store.find(who).id, identify=False)
                case {"kind": "identify"}:
                    change_settings(identify=True)
                case {"kind": "scene", "on": bool(on)}:
                    change_settings(scene=on)
                case {"kind": "delete", "who": who}:
                    name = self._store.find(who).name
                    self._store.delete(who)
                    self._notice = f"Deleted {name}."
        except (ValueError, OSError) as error:
            self._notice = f"Not done: {error}."
        self.follow_store()

    def record(self, parts: list[Gaze], now: float) -> None:
        enrolment = self._enrolment
        if enrolment and enrolment.recording:
            for gaze in parts:
                enrolment.add(gaze)
            if enrolment.overdue(now):  # By now the headset may have changed hands.
                enrolment.recording = False
                self._notice = "Recording has stopped: it took too long. Save it only if one person wore the headset."
            elif enrolment.usable_s >= TARGET_S:
                enrolment.recording = False
                self._finish()

    def follow_store(self) -> None:
        if self._enrolment or (stamp := self._store.stamp()) == self._stamp:
            return
        self._stamp, self._problem = stamp, ""
        try:
            self._entries = self._store.entries()
            self.settings = load_settings()
            expected = None if self.settings.identify else self.settings.expected
            if expected or (self.settings.identify and self._entries):
                self._watch.begin(self._store.verifier(expected, self.settings.method), expected)
            else:
                self._watch.stand_by("nobody_expected" if self._entries else "not_enrolled")
        except (ValueError, OSError) as error:
            self._problem = f"Cannot verify: {error}."
            self._watch.stand_by("profile_unreadable", self.settings.expected)

    def _finish(self) -> None:
        if self._enrolment:
            try:
                self._end_enrolment(self._enrolment.save(self._store))
            except (ValueError, OSError) as error:
                self._notice = f"Not saved: {error}. The recording is kept until you save or cancel it."

    def _end_enrolment(self, notice: str) -> None:
        self._enrolment, self._stamp, self._notice = None, None, notice
        self.follow_store()
