"""One recording for a profile, begun from the menu. It stays in memory until it is saved."""

from dataclasses import dataclass, field

from fernsight.files import home_lock
from fernsight.profiles import ProfileStore
from fernsight.settings import change_settings, load_settings
from fernsight_biometrics import Gaze, assess

TARGET_S = 180.0
LONGEST_S = 1200.0  # of gaze or of waiting for it; an enrolment that was forgotten must not record all day
LONGEST_GAP_S = 10.0


@dataclass
class Enrolment:
    """`role` is "owner", who becomes the expected person, "colleague", or "wearing" for a profile's next."""

    name: str
    role: str
    began: float
    usable_s: float = 0.0
    recording: bool = True
    _recorded_s: float = 0.0
    _stretches: list[list[Gaze]] = field(default_factory=list)

    def add(self, gaze: Gaze) -> None:
        last = self._stretches[-1][-1] if self._stretches else None
        if last is not None and (last.kind, last.pupil_unit) != (gaze.kind, gaze.pupil_unit):
            self._stretches, self.usable_s, last = [], 0.0, None  # 2D and 3D gaze do not mix in a profile
        if last is None or not 0 < gaze.t[0] - last.t[-1] < LONGEST_GAP_S:
            self._stretches.append([])
        self._stretches[-1].append(gaze)
        seconds = len(gaze) / gaze.rate_hz if len(gaze) > 1 else 0.0
        self._recorded_s += seconds
        self.usable_s += seconds * gaze.tracking_ratio

    def overdue(self, now: float) -> bool:
        return max(now - self.began, self._recorded_s) > LONGEST_S

    def save(self, store: ProfileStore) -> str:
        """Returns a report for the menu. ValueError for too little gaze, OSError where it cannot be stored."""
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
