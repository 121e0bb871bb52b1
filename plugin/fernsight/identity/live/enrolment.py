"""One enrolment, begun from the menu: the iris first, unless it is declined, and then the gaze as it comes."""

from fernsight.errors import bad_input
from fernsight.identity.live import gaze_enrolment, iris_enrolment
from fernsight.identity.live.gaze_enrolment import GazeEnrolment
from fernsight.identity.live.iris_enrolment import IrisEnrolment
from fernsight.identity.live.messages import Progress, Role, Stage
from fernsight.identity.live.signals import Signals
from fernsight.identity.profiles import Entry, ProfileStore
from fernsight.identity.settings import change_settings, load_settings
from fernsight.storage.files import home_lock
from fernsight_biometrics import Profile, Verifier, assess
from fernsight_biometrics.profile import MIN_ENROLMENT_S


class Enrolment:
    """An "owner" becomes the expected person, and a "wearing" is a profile's next.

    `stage` is "iris", "gaze" where there is to be no iris, or "adding" for the gaze that follows a saved iris.
    """

    def __init__(self, name: str, role: Role, with_iris: bool, now: float) -> None:
        self.name, self.role, self.recording = name, role, True
        self.stage: Stage = "iris" if with_iris else "gaze"
        self.is_over = False
        self._who, self._began = name, now
        self._iris, self._gaze = IrisEnrolment(), GazeEnrolment()

    def progress(self) -> Progress:
        if self.stage == "iris":
            return Progress(self.name, self.stage, self._iris.usable_s, iris_enrolment.TARGET_S, self.recording)
        return Progress(self.name, self.stage, self._gaze.usable_s, gaze_enrolment.TARGET_S, self.recording)

    def add(self, signals: Signals) -> None:
        (self._iris if self.stage == "iris" else self._gaze).add(signals)

    @property
    def is_complete(self) -> bool:
        progress = self.progress()
        is_full = self.stage == "adding" and self._gaze.recorded_s > gaze_enrolment.LONGEST_S
        return progress.usable_s >= progress.target_s or is_full

    def is_overdue(self, now: float) -> bool:
        """By then the headset may have changed hands. While gaze is being added, the iris would show that."""
        if self.stage == "iris":
            return now - self._began > iris_enrolment.LONGEST_S
        return self.stage == "gaze" and max(now - self._began, self._gaze.recorded_s) > gaze_enrolment.LONGEST_S

    def save(self, store: ProfileStore) -> str:
        """Ends a stage, with a report for the menu. InputError for too little gaze, OSError if it cannot be stored."""
        if self.stage == "iris":
            return self._save_iris(store)
        if self.stage == "adding" and self._gaze.usable_s < MIN_ENROLMENT_S:
            self.is_over = True
            return f"No gaze was added to {self.name}, who is verified by the iris alone."
        entry, profile = self._store(store)
        self.is_over = True
        advice = assess(profile, store.profiles()).advice
        return f"Saved {entry.name}, with {profile.usable_s:.0f} s of usable gaze. {advice}"

    def _save_iris(self, store: ProfileStore) -> str:
        try:
            entry, profile = self._store(store)
        except bad_input() as error:
            self._iris.start_over()
            self.recording = True
            return f"Trying again, as {error}."
        iris_alone = Profile(profile.id, (), irises=profile.irises)
        self._who, self.role, self.stage, self.recording = entry.id, "wearing", "adding", True
        self._iris, self._gaze = IrisEnrolment(), GazeEnrolment(Verifier(iris_alone))
        return f"Saved the iris of {entry.name}. {assess(iris_alone).advice}"

    def _store(self, store: ProfileStore) -> tuple[Entry, Profile]:
        eyes = [self._iris.eyes()] if self.stage == "iris" else []
        with home_lock():
            expected = load_settings().expected
            entry, profile = store.enroll(self._who, self._gaze.recordings(), self.role == "wearing", eyes)
            if self.role == "owner":
                expected = entry.id
            if load_settings().expected != expected:
                change_settings(expected=expected)
        return entry, profile
