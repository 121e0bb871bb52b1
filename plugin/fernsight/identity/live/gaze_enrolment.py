"""One recording for a profile, begun from the menu. It stays in memory until it is saved."""

from dataclasses import dataclass, field

from fernsight.identity.live.messages import Progress, Role
from fernsight.identity.profiles import ProfileStore
from fernsight.identity.settings import change_settings, load_settings
from fernsight.storage.files import home_lock
from fernsight_biometrics import Gaze, assess
from fernsight_biometrics.progress import EnrolmentProgress

TARGET_S = 180.0
LONGEST_S = 1200.0  # of gaze or of waiting for it; an enrolment that was forgotten must not record all day
LONGEST_GAP_S = 10.0


@dataclass
class Enrolment:
    """An "owner" becomes the expected person, and a "wearing" is a profile's next."""

    name: str
    role: Role
    began: float
    recording: bool = True
    _recorded_s: float = 0.0
    _kept: EnrolmentProgress = field(default_factory=EnrolmentProgress)
    _stretches: list[list[Gaze]] = field(default_factory=list)

    def add(self, gaze: Gaze) -> None:
        last = self._stretches[-1][-1] if self._stretches else None
        if last is not None and (last.kind, last.pupil_unit) != (gaze.kind, gaze.pupil_unit):
            # 2D and 3D gaze do not mix in a profile.
            self._stretches, self._kept, last = [], EnrolmentProgress(), None
        if last is None or not 0 < gaze.t[0] - last.t[-1] < LONGEST_GAP_S:
            self._stretches.append([])
        self._stretches[-1].append(gaze)
        self._recorded_s += len(gaze) / gaze.rate_hz if len(gaze) > 1 else 0.0
        self._kept.add(gaze)

    @property
    def is_complete(self) -> bool:
        return self._kept.usable_s >= TARGET_S

    def progress(self) -> Progress:
        return Progress(self.name, self._kept.usable_s, TARGET_S, self.recording)

    def overdue(self, now: float) -> bool:
        return max(now - self.began, self._recorded_s) > LONGEST_S

    def save(self, store: ProfileStore) -> str:
        """Returns a report for the menu. InputError for too little gaze, OSError where it cannot be stored."""
        gazes = [Gaze.join(stretch) for stretch in self._stretches]
        with home_lock():
            expected = load_settings().expected
            entry, profile = store.enroll(self.name, gazes, add=self.role == "wearing")
            if self.role == "owner":
                expected = entry.id
            if load_settings().expected != expected:
                change_settings(expected=expected)
        advice = assess(profile, store.profiles()).advice
        return f"Saved {entry.name}, with {profile.usable_s:.0f} s of usable gaze. {advice}"
