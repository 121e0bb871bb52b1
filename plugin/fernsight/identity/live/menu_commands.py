"""What the menu can ask for: enrolling, choosing who is expected, deleting. Only the shim's pipe leads here."""

from typing import Any

from fernsight.errors import bad_input
from fernsight.identity.live.enrolment import Enrolment
from fernsight.identity.live.heartbeat import Heartbeat
from fernsight.identity.live.messages import (
    Cancel,
    Command,
    Delete,
    Enrol,
    Expect,
    Finish,
    Identify,
    Status,
    SwitchScene,
)
from fernsight.identity.profiles import Entry, ProfileStore
from fernsight.identity.settings import Settings, change_settings, load_settings
from fernsight_biometrics import Gaze


class MenuCommands:
    """Keeps the heartbeat's verifier in step with the profiles and settings, whoever changes them."""

    def __init__(self, heartbeat: Heartbeat) -> None:
        self.settings = Settings()
        self._heartbeat = heartbeat
        self._store = ProfileStore()
        self._stamp: Any = None
        self._entries: list[Entry] = []
        self._enrolment: Enrolment | None = None
        self._notice = self._problem = ""

    def status(self) -> Status:
        """What the menu shows of profiles."""
        enrolment = self._enrolment
        return Status(
            profiles=[(entry.id, entry.name) for entry in self._entries],
            expected=self.settings.expected,
            identify=self.settings.identify,
            scene=self.settings.scene,
            enrolment=enrolment.progress() if enrolment else None,
            notice=f"{self._notice} {self._problem}".strip(),
        )

    def obey(self, command: Command, now: float) -> None:
        self._notice = ""
        try:
            match command:
                case Enrol(who, role) if self._enrolment is None:
                    name = self._store.find(who).name if role == "wearing" else self._store.free_name(who)
                    self._enrolment = Enrolment(name, role, now)
                    self._heartbeat.stand_by("enrolling")
                case Finish():
                    self._finish()
                case Cancel():
                    self._end_enrolment("Cancelled. Nothing was saved.")
                case Expect(who):
                    change_settings(expected=self._store.find(who).id, identify=False)
                case Identify():
                    change_settings(identify=True)
                case SwitchScene(on):
                    change_settings(scene=on)
                case Delete(who):
                    name = self._store.find(who).name
                    self._store.delete(who)
                    self._notice = f"Deleted {name}."
        except bad_input(OSError) as error:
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
            elif enrolment.is_complete:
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
                self._heartbeat.begin(self._store.verifier(expected, self.settings.method), expected)
            else:
                self._heartbeat.stand_by("nobody_expected" if self._entries else "not_enrolled")
        except bad_input(OSError) as error:
            self._problem = f"Cannot verify: {error}."
            self._heartbeat.stand_by("profile_unreadable", self.settings.expected)

    def _finish(self) -> None:
        if self._enrolment:
            try:
                self._end_enrolment(self._enrolment.save(self._store))
            except bad_input(OSError) as error:
                self._notice = f"Not saved: {error}. The recording is kept until you save or cancel it."

    def _end_enrolment(self, notice: str) -> None:
        self._enrolment, self._stamp, self._notice = None, None, notice
        self.follow_store()
