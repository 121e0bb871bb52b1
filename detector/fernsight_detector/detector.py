"""The detector as callers see it."""

import math
from pathlib import Path

import numpy as np

from fernsight_detector.cascade import Cascade, compiled_locate
from fernsight_detector.confidence import chance_of_hit
from fernsight_detector.frames import Roi, prepare
from fernsight_detector.model import SHIPPED_MODEL, Model
from fernsight_detector.pupil import Ellipse, Pupil
from fernsight_detector.vote_search import search_by_votes

FOUND_CONFIDENCE = 0.7


class Detector:
    """Finds the pupil in single near-infrared images, upright or upside down. It keeps no state.

    `model` is a file from `fernsight train` or `fernsight adapt`; the default is the shipped one.
    """

    def __init__(self, model: str | Path | Model | None = None) -> None:
        self.model = model if isinstance(model, Model) else Model.load(model or SHIPPED_MODEL)
        self._searches = [search.ready() for search in self.model.searches]
        self._cascade = Cascade.of(self.model) if self.model.networks else None
        if self._cascade:
            self._locate = compiled_locate(self._cascade)

    def detect(self, gray: np.ndarray, roi: Roi | None = None) -> Pupil:
        """The pupil in a grey or colour image of uint8 or uint16. Only pixels inside `roi` are read."""
        return self.detect_near(gray, None, roi)

    def detect_near(self, gray: np.ndarray, near: Ellipse | None, roi: Roi | None = None) -> Pupil:
        """As `detect`, but looks first where `near` lies, which is several times faster if the pupil is there."""
        gray, left, top = prepare(gray, roi)
        if self._cascade is None:
            x, y, clues = search_by_votes(gray, self._searches)
            confidence = chance_of_hit(self.model.calibration, clues)
            return Pupil(x + left, y + top, confidence, confidence >= FOUND_CONFIDENCE, None, 0.0)
        start = (0.0, 0.0, 0.0)
        if near and near.minor > 1 and near.major > 1 and abs(near.x) + abs(near.y) + near.major + near.minor < 1e6:
            start = (float(near.x - left), float(near.y - top), math.sqrt(near.major * near.minor) / 2)
        x, y, major, minor, angle, confidence, support = self._locate(gray, self._cascade, *start)
        x, y = x + left, y + top
        if confidence < FOUND_CONFIDENCE:
            return Pupil(x, y, confidence, False, None, 0.0)
        return Pupil(x, y, confidence, True, Ellipse(x, y, major, minor, angle), support)
