"""The detector as callers see it."""

from pathlib import Path

import numpy as np

from fernsight_detector.cascade import Cascade, locate
from fernsight_detector.frames import Roi, prepare
from fernsight_detector.model import SHIPPED_MODEL, Model
from fernsight_detector.pupil import Ellipse, Pupil

FOUND_CONFIDENCE = 0.6


class Detector:
    """Finds the pupil in single near-infrared images, upright or upside down. It keeps no state.

    `model` is a file from `fernsight train` or `fernsight adapt`; the default is the shipped one.
    """

    def __init__(self, model: str | Path | Model | None = None) -> None:
        self.model = model if isinstance(model, Model) else Model.load(model or SHIPPED_MODEL)
        stages = [stage.ready() for stage in (*self.model.searches, *self.model.networks)]
        self._cascade = Cascade(*stages, self.model.calibration)

    def detect(self, gray: np.ndarray, roi: Roi | None = None) -> Pupil:
        """The pupil in a grey or colour image of uint8 or uint16. Only pixels inside `roi` are read."""
        return self.detect_near(gray, None, roi)

    def detect_near(self, gray: np.ndarray, near: Ellipse | None, roi: Roi | None = None) -> Pupil:
        """As `detect`, but looks only within about a radius of `near`, which is several times faster."""
        gray, left, top = prepare(gray, roi)
        start = (
            (near.x - left, near.y - top, (near.major * near.minor) ** 0.5 / 2) if near else (0.0, 0.0, 0.0)
        )
        x, y, major, minor, angle, confidence, support, _ = locate(gray, self._cascade, *start)
        x, y = x + left, y + top
        if confidence < FOUND_CONFIDENCE:
            return Pupil(x, y, confidence, False, None, 0.0)
        return Pupil(x, y, confidence, True, Ellipse(x, y, major, minor, angle), support)
