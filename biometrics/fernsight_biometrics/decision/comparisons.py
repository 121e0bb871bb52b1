"""The profiles and their scorers at the rate that is arriving. Profiles keep their signal, so they can be thinned."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..gaze import Gaze
from ..profile import Profile
from ..recording import RATES_HZ, Recording
from ..scorer import Scorer

ScorersFor = Callable[[Sequence[Profile]], Sequence[Scorer]]

_FRAMES_A_SAMPLE = np.array([1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 80, 100])
_LOWEST_HZ = 1.02 * RATES_HZ[0]
_HYSTERESIS = 1.15


class Comparison:
    """At one rate. The first scorer says who it is, and each of them must allow `verified`."""

    def __init__(self, profiles: Sequence[Profile], scorers: Sequence[Scorer], arriving_hz: float) -> None:
        self.profiles, self.scorers, self.arriving_hz = profiles, scorers, arriving_hz
        self.claims = scorers[0].claims._replace(may_verify=all(scorer.claims.may_verify for scorer in scorers))

    def suits(self, arriving_hz: float) -> bool:
        return 1 / _HYSTERESIS < arriving_hz / self.arriving_hz < _HYSTERESIS

    def analyse(self, gaze: Gaze) -> Recording:
        first = self.profiles[0]
        if gaze.arriving_hz > _HYSTERESIS * self.arriving_hz:
            gaze = gaze.thinned(self.arriving_hz)
        if gaze.pupil_unit != first.recordings[0].pupil_unit:
            gaze = replace(gaze, pupil=np.full(len(gaze), np.nan))
        return Recording.analyse(gaze, first.rate_hz)


class Comparisons:
    """A ladder of rates, from the enrolled one down. A rung is built when it is first needed."""

    def __init__(self, profiles: Sequence[Profile], scorers_for: ScorersFor, identifies: bool) -> None:
        self._scorers_for, self._identifies = scorers_for, identifies
        self.enrolled = Comparison(profiles, scorers_for(profiles), max(profiles[0].wearings[0], key=len).arriving_hz)
        self._rates_hz = np.maximum(self.enrolled.arriving_hz / _FRAMES_A_SAMPLE, _LOWEST_HZ)
        self._rates_hz[0] = self.enrolled.arriving_hz
        self._built: dict[float, Comparison | None] = {self.enrolled.arriving_hz: self.enrolled}

    @property
    def built(self) -> list[Comparison]:
        return [comparison for comparison in self._built.values() if comparison]

    def rung(self, arriving_hz: float) -> float | None:
        """The nearest rate. None for gaze that is too slow to show saccades, or too fast to be a tracker's."""
        if not RATES_HZ[0] / _HYSTERESIS <= arriving_hz <= RATES_HZ[1]:
            return None
        return float(self._rates_hz[np.abs(np.log(self._rates_hz / arriving_hz)).argmin()])

    def at(self, rung: float | None) -> Comparison | None:
        """None where too little of the profiles is left at that rate."""
        if rung is not None and rung not in self._built:
            self._built[rung] = self._build(rung)
        return None if rung is None else self._built[rung]

    def _build(self, rate_hz: float) -> Comparison | None:
        try:
            thinned = [profile.thinned(rate_hz) for profile in self.enrolled.profiles]
            if not all(profile.has_gaze for profile in (thinned if self._identifies else thinned[:1])):
                return None
            profiles = [profile for profile in thinned if profile.has_gaze]
            return Comparison(profiles, self._scorers_for(profiles), rate_hz)
        except InputError:
            return None
