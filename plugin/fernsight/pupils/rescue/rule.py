"""Decides which of the fern detector's answers may stand in for the stock detector's."""

import math

import numpy as np

from fernsight.errors import InputError
from fernsight.pupils.rescue.alignment import Alignment
from fernsight.pupils.rescue.messages import FailedFrame, HealthyFrame, Outline, Rescue
from fernsight.pupils.rescue.plausibility import Plausibility
from fernsight_detector import Detector, Tracker
from fernsight_detector.pupil import Ellipse, Pupil

# With this share of the outline seen as an edge, the diameter counts as measured.
VISIBLE_OUTLINE = 0.6
_WHOLE_OUTLINE = 0.85
# benchmarks/fallback.py measures that 99% of such answers are within 5 px.
_CALIBRATION_CONFIDENCE, _CALIBRATION_OUTLINE = 0.95, 0.5

# Detectors whose centres are further apart than this, in pupil diameters, see different things.
_SAME_PUPIL = 0.15


class Rescuer:
    """Answers the requests of one eye's `Fallback`."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._start_over((0, 0))

    def _start_over(self, shape: tuple[int, int]) -> None:
        self._shape, self._alignment, self._plausibility = shape, Alignment(), Plausibility()

    def answer(self, request: FailedFrame) -> Rescue | None:
        shape, timestamp, roi = request.shape, request.timestamp, request.roi
        if shape != self._shape:
            self._start_over(shape)
        if request.healthy:
            self._take_over(request.healthy, roi)
        # A washed-out pupil that a search of the whole frame would miss is still found where it last was.
        near = self._plausibility.recent(timestamp) or _sound(request.last_sure)
        pupil = self._tracker.update(_image(request, shape), timestamp, near=near, roi=roi)
        outline = pupil.ellipse if pupil.found else None
        if not self._plausibility.believes(outline, pupil.outline_support, timestamp) or outline is None:
            return None
        return _rescue(pupil, self._alignment.align(outline, pupil.outline_support, timestamp))

    def _take_over(self, healthy: HealthyFrame, roi: tuple[int, int, int, int] | None) -> None:
        """Carries on from the stock detector's last frame, unless it had latched on to something else."""
        if stock := _sound(healthy.outline):
            timestamp = healthy.timestamp
            ours = self._tracker.update(_image(healthy, self._shape), timestamp, near=stock, roi=roi)
            if ours.ellipse and math.dist(ours[:2], stock[:2]) <= _SAME_PUPIL * stock.major:
                self._alignment.take_over(stock, healthy.confidence, ours.ellipse, timestamp)
                self._plausibility.take_over(stock, healthy.confidence, ours.outline_support, timestamp)


def answer_still(detector: Detector, request: FailedFrame) -> Rescue | None:
    """As `Rescuer.answer`, for an image that does not follow from the one before."""
    pupil = detector.detect(_image(request, request.shape))
    return _rescue(pupil, pupil.ellipse) if pupil.found and pupil.ellipse else None


def require_outlines(detector: Detector) -> None:
    if not detector.model.networks:
        raise InputError("a model of the paper's recipe finds no outline, so it cannot rescue")


def _image(frame: FailedFrame | HealthyFrame, shape: tuple[int, int]) -> np.ndarray:
    return np.frombuffer(frame.pixels, np.uint8).reshape(shape)


def _sound(outline: Outline | None) -> Ellipse | None:
    ellipse = Ellipse(*outline) if outline else None
    return ellipse if ellipse and all(map(math.isfinite, ellipse)) and ellipse.minor > 0 else None


def _rescue(pupil: Pupil, outline: Ellipse) -> Rescue:
    is_sure = pupil.confidence >= _CALIBRATION_CONFIDENCE and pupil.outline_support >= _CALIBRATION_OUTLINE
    return Rescue(
        outline=outline[:],
        diameter_measured=pupil.outline_support >= VISIBLE_OUTLINE,
        fit_for_calibration=is_sure,
        outline_is_whole=is_sure and pupil.outline_support >= _WHOLE_OUTLINE,
    )
