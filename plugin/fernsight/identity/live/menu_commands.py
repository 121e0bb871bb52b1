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
from fernsight.identity.live.signals import Signals
from fernsight.identity.profiles import Entry, ProfileStore
from fernsight.identity.settings import Settings, change_settings, load_settings


class MenuCommands:
    """Keeps the heartbeat's verifier in step with the profiles and settings, whoever changes them."""

    def __init__(self, heartbeat: Heartbeat) -> None:
        self.settings = Settings()
        self._heartbeat = heartbeat
        self._store = ProfileStore()
        self._stamp: Any = None
        self._entries: list[Entry] = []
        self._without_iris: list[str] = []
        self._enrolment: Enrolment | None = None
        self._notice = self._problem = ""

    @property
    def reads_eyes(self) -> bool:
        return self._enrolment is not None and self._enrolment.recording and self._enrolment.stage != "gaze"

    @property
    def is_guiding(self) -> bool:
        return self._enrolment is not None and self._enrolment.stage == "iris"

    @property
    def _is_recording_anyone(self) -> bool:
        """Until an iris is saved, nothing shows whose signal this is, and verification stands by."""
        return self._enrolment is not None and self._enrolment.stage != "adding"

    def status(self) -> Status:
        """What the menu shows of profiles."""
        enrolment = self._enrolment
        return Status(
            profiles=[(entry.id, entry.name) for entry in self._entries],
            without_iris=self._without_iris,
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
                case Enrol(who, role, with_iris) if not self._is_recording_anyone:
                    name = self._store.find(who).name if role == "wearing" else self._store.free_name(who)
                    self._finish()  # the gaze that was being added to another profile
                    if self._enrolment is None:
                        self._enrolment, self._notice = Enrolment(name, role, with_iris, now), ""
                        self._heartbeat.stand_by("enrolling", needs_eyes=with_iris)
                case Finish():
                    self._finish()
                case Cancel():
                    self._end_enrolment(
                        f"Cancelled. {'Nothing' if self._is_recording_anyone else 'No gaze'} was saved."
                    )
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

    def record(self, signals: Signals, now: float) -> None:
        enrolment = self._enrolment
        if not (enrolment and enrolment.recording):
            return
        enrolment.add(signals)
        if enrolment.is_overdue(now) and enrolment.stage == "iris":
            cause = self._notice.removeprefix("Trying again, as ") or "no camera showed an open eye for long enough."
            self._end_enrolment(f"Nothing was saved, as {cause}")
        elif enrolment.is_overdue(now):
            enrolment.recording = False
            self._notice = "Recording has stopped: it took too long. Save it only if one person wore the headset."
        elif enrolment.is_complete:
            enrolment.recording = False
            self._finish()

    def follow_store(self) -> None:
        if self._is_recording_anyone or (stamp := self._store.stamp()) == self._stamp:
            return
        self._stamp, self._problem = stamp, ""
        try:
            self._entries = self._store.entries()
            if self._enrolment and self._enrolment.name not in (entry.name for entry in self._entries):
                self._enrolment = None  # Its profile has been deleted.
            self.settings, profiles = load_settings(), self._store.profiles()
            self._without_iris = [profile.id for profile in profiles if not profile.irises]
            expected = None if self.settings.identify else self.settings.expected
            if expected or (self.settings.identify and self._entries):
                self._heartbeat.begin(self._store.verifier(expected, self.settings.method, profiles), expected)
            else:
                self._heartbeat.stand_by("nobody_expected" if self._entries else "not_enrolled")
        except bad_input(OSError) as error:
            self._problem = f"Cannot verify: {error}."
            self._heartbeat.stand_by("profile_unreadable", self.settings.expected)

    def _finish(self) -> None:
        if enrolment := self._enrolment:
            try:
                self._notice = enrolment.save(self._store)
            except bad_input(OSError) as error:
                self._notice = f"Not saved: {error}. The recording is kept until you save or cancel it."
            else:
                self._enrolment, self._stamp = None if enrolment.is_over else enrolment, None
                self.follow_store()

    def _end_enrolment(self, notice: str) -> None:
        self._enrolment, self._stamp, self._notice = None, None, notice
        self.follow_store()
