"""Joins the gaze from Pupil's bus with what the eye cameras saw, on one clock."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from fernsight.formats.iris_channel import Sample, Sighting
from fernsight_biometrics import Event, Eyes, Gaze, Verifier
from fernsight_biometrics.eyes import COLUMNS, ROWS

_HEARD_FOR_S = 2.0
_APART_S = 0.4  # further apart, the two eyes would pass for a jump of the clock
_GAZE_LAG_S = (-0.5, 5.0)


class Signals(NamedTuple):
    """What came in one step.

    eyes: None unless frames are being read. clock: the newest one's timestamp, if one came.
    is_foreign: an eye shows a file or a stream, which anyone on the bus can start. All else is then withheld.
    """

    gaze: Sequence[Gaze] = ()
    eyes: Eyes | None = None
    clock: float | None = None
    is_foreign: bool = False

    def feed(self, verifier: Verifier) -> list[Event]:
        if self.eyes is None or not verifier.reads_eyes:
            return [event for gaze in self.gaze for event in verifier.feed(gaze)]
        *earlier, last = self.gaze or [Gaze.empty()]
        events = [event for gaze in earlier for event in verifier.feed(gaze)]
        return events + verifier.feed(last, self.clock, self.eyes)


class SignalMerger:
    """Each `now` is monotonic time in seconds."""

    def __init__(self) -> None:
        self._foreign_at = -inf
        self._read_at = {0: -inf}
        self._clock = self._second_eye_shift = 0.0

    def merge(self, gaze: Sequence[Gaze], sightings: Iterable[Sighting], trusts_any: bool, now: float) -> Signals:
        timed, clock = [], None
        for sighting in sightings:
            if not (sighting.from_camera or trusts_any):
                self._foreign_at = now
            elif sighting.was_read:
                timestamp, clock = self._time_of(sighting, now), self._clock
                if sighting.sample:
                    timed.append((timestamp, sighting.eye, sighting.sample))
        if now - self._foreign_at <= _HEARD_FOR_S:
            return Signals(is_foreign=True)
        if now - max(self._read_at.values()) > _HEARD_FOR_S:
            return Signals(gaze)
        # Gaze of another time is not of these eyes, and must not set the clock.
        timely = [part for part in gaze if _GAZE_LAG_S[0] <= self._clock - part.t[-1] <= _GAZE_LAG_S[1]]
        return Signals(timely, _as_eyes(timed), clock)

    def _time_of(self, sighting: Sighting, now: float) -> float:
        """Eye 0 sets the clock. Eye 1 is moved onto it where its worker, or its video file, has fallen behind."""
        self._read_at[sighting.eye], timestamp = now, sighting.timestamp
        if sighting.eye != 1 or now - self._read_at[0] > _APART_S:
            self._clock = timestamp + self._second_eye_shift * (sighting.eye == 1)
            return self._clock
        if abs(timestamp - self._clock) <= _APART_S:
            self._second_eye_shift = 0.0
        elif abs(timestamp + self._second_eye_shift - self._clock) > _APART_S:
            self._second_eye_shift = self._clock - timestamp
        return timestamp + self._second_eye_shift


def _as_eyes(timed: Sequence[tuple[float, int, Sample]]) -> Eyes:
    if not timed:
        return Eyes.empty()
    times, sides, samples = zip(*timed, strict=True)
    columns = {name: np.array([getattr(sample, name) for sample in samples]) for name in Sample.__struct_fields__[1:]}
    strips = np.frombuffer(b"".join(sample.strip for sample in samples), np.uint8).reshape(-1, ROWS, COLUMNS)
    return Eyes(t=np.array(times), eye=np.array(sides), strip=strips, **columns)
