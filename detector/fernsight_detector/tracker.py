"""The detector on video."""

import math

import numpy as np

from fernsight_detector.detector import Detector
from fernsight_detector.frames import Roi
from fernsight_detector.pupil import Ellipse, Pupil

_MEMORY_S = 0.25
_SURE_CONFIDENCE = 0.9


class Tracker:
    """Follows one eye. It looks where the pupil last was, and searches the same frame whole if in doubt."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._last: Ellipse | None = None
        self._last_time = -math.inf

    def update(
        self, gray: np.ndarray, timestamp: float, near: Ellipse | None = None, roi: Roi | None = None
    ) -> Pupil:
        """The pupil at `timestamp` (seconds). `near` is a recent outline, such as another detector's."""
        last = self._last if 0 <= timestamp - self._last_time <= _MEMORY_S else None
        pupil = self._detector.detect_near(gray, near or last, roi)
        if (near or last) and pupil.confidence < _SURE_CONFIDENCE:
            pupil = max(pupil, self._detector.detect(gray, roi), key=lambda answer: answer.confidence)
        self._last, self._last_time = pupil.ellipse, timestamp
        return pupil
