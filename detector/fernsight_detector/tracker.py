"""The detector on video."""

import math

import numpy as np

from fernsight_detector.detector import Detector
from fernsight_detector.frames import Roi
from fernsight_detector.jitter import damped
from fernsight_detector.pupil import Ellipse, Pupil

_MEMORY_S = 0.25
_STEADYING_S = 0.05
_LEAST_STEP = 0.3
"""The share of even the smallest movement that is followed, so that slow drift is not held back."""
_JITTER_RADII = (0.012, 0.06)
"""The size of frame-to-frame noise with the whole outline visible, and with none of it."""


class Tracker:
    """Follows one eye. It looks where the pupil last was, and searches the same frame whole if in doubt."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._last: Ellipse | None = None
        self._last_time = -math.inf

    def update(self, gray: np.ndarray, timestamp: float, near: Ellipse | None = None, roi: Roi | None = None) -> Pupil:
        """The pupil at `timestamp` (seconds). `near` is a recent outline, such as another detector's."""
        age = timestamp - self._last_time
        last = self._last if 0 < age <= _MEMORY_S else None
        pupil = self._detector.detect_near(gray, near or last, roi)
        if last and age <= _STEADYING_S:
            pupil = _steadied(pupil, last)
        self._last, self._last_time = pupil.ellipse, timestamp
        return pupil


def _steadied(pupil: Pupil, last: Ellipse) -> Pupil:
    """Damps movements of the size of the noise, and lets larger ones through at once."""
    if pupil.ellipse is None:
        return pupil
    clear, hidden = _JITTER_RADII
    jitter = last.major / 2 * (hidden + (clear - hidden) * pupil.outline_support)
    centre = damped(complex(pupil.x, pupil.y), complex(last.x, last.y), jitter, 1 - _LEAST_STEP)
    x, y = centre.real, centre.imag
    return Pupil(x, y, pupil.confidence, True, Ellipse(x, y, *pupil.ellipse[2:]), pupil.outline_support)
