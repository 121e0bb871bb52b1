"""The gaze for a profile, gathered from the stream. It stays in memory until it is saved."""

from fernsight.identity.live.signals import Signals
from fernsight_biometrics import Gaze, Verifier
from fernsight_biometrics.progress import EnrolmentProgress

TARGET_S = 180.0
LONGEST_S = 1200.0  # of gaze or of waiting for it; an enrolment that was forgotten must not record all day
LONGEST_GAP_S = 10.0


class GazeEnrolment:
    """With a `guard`, which verifies the person by their iris, it keeps only the gaze of verified seconds."""

    def __init__(self, guard: Verifier | None = None) -> None:
        self.recorded_s = 0.0
        self._guard = guard
        self._unjudged: list[Gaze] = []
        self._kept = EnrolmentProgress()
        self._stretches: list[list[Gaze]] = []

    @property
    def usable_s(self) -> float:
        return self._kept.usable_s

    def recordings(self) -> list[Gaze]:
        return [Gaze.join(stretch) for stretch in self._stretches]

    def add(self, signals: Signals) -> None:
        parts = list(signals.gaze)
        if self._guard:
            self._unjudged += parts
            if not (events := signals.feed(self._guard)):
                return
            is_theirs = all(event.state == "verified" for event in events)
            judged_until = events[-1].timestamp
            parts = [
                part for part in self._unjudged if is_theirs and events[0].timestamp - 2 < part.t[-1] <= judged_until
            ]
            self._unjudged = [part for part in self._unjudged if 0 < part.t[-1] - judged_until < LONGEST_GAP_S]
        for gaze in parts:
            self._keep(gaze)

    def _keep(self, gaze: Gaze) -> None:
        last = self._stretches[-1][-1] if self._stretches else None
        if last is not None and (last.kind, last.pupil_unit) != (gaze.kind, gaze.pupil_unit):
            # 2D and 3D gaze do not mix in a profile.
            self._stretches, self._kept, last = [], EnrolmentProgress(), None
        if last is None or not 0 < gaze.t[0] - last.t[-1] < LONGEST_GAP_S:
            self._stretches.append([])
        self._stretches[-1].append(gaze)
        self.recorded_s += len(gaze) / gaze.rate_hz if len(gaze) > 1 else 0.0
        self._kept.add(gaze)
