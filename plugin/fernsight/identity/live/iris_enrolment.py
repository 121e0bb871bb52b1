"""The iris for a profile, from a few seconds of looking around. It stays in memory until it is saved."""

import numpy as np

from fernsight.identity.live.signals import Signals
from fernsight_biometrics import Eyes

TARGET_S = 10.0
LONGEST_S = 90.0  # later, whoever puts the headset on would be enrolled under this name
_LONGEST_STEP_S = 0.15  # a longer one is a blink, and does not count
_LONGEST_ABSENCE_S = 3.0


class IrisEnrolment:
    def __init__(self) -> None:
        self.start_over()

    def start_over(self) -> None:
        self.usable_s = 0.0
        self._pieces: list[Eyes] = []

    def eyes(self) -> Eyes:
        return Eyes.join(self._pieces)

    def add(self, signals: Signals) -> None:
        if not signals.eyes:
            return
        times = signals.eyes.t
        if self._pieces and abs(times[0] - self._pieces[-1].t[-1]) > _LONGEST_ABSENCE_S:
            self.start_over()  # The headset may have changed hands.
        steps = np.diff(times, prepend=self._pieces[-1].t[-1] if self._pieces else times[0])
        self.usable_s += float(steps[np.abs(steps) <= _LONGEST_STEP_S].sum())
        self._pieces.append(signals.eyes)
