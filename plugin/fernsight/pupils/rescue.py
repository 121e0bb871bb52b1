"""Decides which of the fern detector's answers may stand in for the stock detector's, and aligns them."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from fernsight.shims.framing import Message
from fernsight_detector import Detector, Tracker
from fernsight_detector.pupil import Ellipse, Pupil

# The pupil's speed in the fastest saccade, and the noise of two detections, in pupil diameters.
_MAX_SPEED_PER_S, _SLACK = 30.0, 0.15
_MAX_SIZE_CHANGE = 1.35
# After this long without a pupil, the last one says nothing about the next.
_FORGET_S = 0.04
# How long a pupil must be seen before it is believed, where it does not follow from the last one. The lid
# is still rising then, and the wait gives back what rescues take off the start of a blink.
_SETTLE_S = 0.03
# Detectors that differ by more than this, in pupil diameters, are not looking at the same outline.
_MAX_OFFSET = 0.2
VISIBLE_OUTLINE = 0.6
CALIBRATION_MIN_CONFIDENCE = 0.95


class _Sighting(NamedTuple):
    timestamp: float
    outline: Ellipse

    def leads_to(self, later: "_Sighting") -> bool:
        """Whether an eye could have moved so."""
        elapsed, before, after = later.timestamp - self.timestamp, self.outline, later.outline
        reach = before.major * (_SLACK + _MAX_SPEED_PER_S * elapsed)
        return (
            elapsed >= 0
            and math.hypot(after.x - before.x, after.y - before.y) <= reach
            and before.major / _MAX_SIZE_CHANGE <= after.major <= before.major * _MAX_SIZE_CHANGE
        )


class Rescuer:
    """Answers the requests of one eye's `Fallback`."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._shape = (0, 0)
        self._offset = (0.0, 0.0, 1.0)  # stock less ours in x and y, and stock over ours in size
        self._believed: _Sighting | None = None
        self._doubted: _Sighting | None = None
        self._doubted_since = 0.0
        self._lost_since: float | None = None

    def answer(self, request: Message) -> Message | None:
        shape, timestamp = tuple(request["shape"]), request["timestamp"]
        roi = tuple(request["roi"]) if request["roi"] else None
        if shape != self._shape:
            self._shape, self._offset, self._believed, self._doubted = shape, (0.0, 0.0, 1.0), None, None
        near = self._take_over(request["healthy"], roi) if "healthy" in request else None
        pupil = self._tracker.update(self._image(request), timestamp, near=near, roi=roi)
        if not pupil.found or pupil.ellipse is None:
            self._doubted = None
            if self._lost_since is None:
                self._lost_since = timestamp
            return None
        right, down, scale = self._offset
        _, _, major, minor, angle = pupil.ellipse
        outline = Ellipse(pupil.x + right, pupil.y + down, major * scale, minor * scale, angle)
        if not self._believe(_Sighting(timestamp, outline)):
            return None
        return _answer(pupil, outline)

    def _image(self, frame: Message) -> np.ndarray:
        return np.frombuffer(frame["pixels"], np.uint8).reshape(self._shape)

    def _take_over(self, healthy: Message, roi: tuple[int, int, int, int] | None) -> Ellipse | None:
        """Looks at the stock detector's last good frame, so that the next answer carries on from it."""
        stock = Ellipse(*healthy["outline"])
        if not (all(map(math.isfinite, stock)) and stock.minor > 0):
            return None
        self._believed, self._doubted, self._lost_since = _Sighting(healthy["timestamp"], stock), None, None
        ours = self._tracker.update(self._image(healthy), healthy["timestamp"], near=stock, roi=roi)
        if ours.ellipse is not None:
            right, down, scale = stock.x - ours.x, stock.y - ours.y, stock.major / ours.ellipse.major
            if math.hypot(right, down) <= _MAX_OFFSET * stock.major and abs(scale - 1) <= _MAX_OFFSET:
                self._offset = (right, down, scale)
        return stock

    def _believe(self, seen: _Sighting) -> bool:
        lost_s = 0.0 if self._lost_since is None else seen.timestamp - self._lost_since
        if not (self._believed and lost_s <= _FORGET_S and self._believed.leads_to(seen)):
            if not (self._doubted and self._doubted.leads_to(seen)):
                self._doubted_since = seen.timestamp
            self._doubted = seen
            if seen.timestamp - self._doubted_since < _SETTLE_S:
                if self._lost_since is None:
                    self._lost_since = seen.timestamp
                return False
        self._believed, self._doubted, self._lost_since = seen, None, None
        return True


def answer_still(detector: Detector, request: Message) -> Message | None:
    """As `Rescuer.answer`, for an image that does not follow from the one before."""
    pupil = detector.detect(np.frombuffer(request["pixels"], np.uint8).reshape(request["shape"]))
    return _answer(pupil, pupil.ellipse) if pupil.found and pupil.ellipse else None


def _answer(pupil: Pupil, outline: Ellipse) -> Message:
    is_visible = bool(pupil.outline_support >= VISIBLE_OUTLINE)
    return {
        "outline": [float(value) for value in outline],
        "diameter_measured": is_visible,
        "fit_for_calibration": is_visible and bool(pupil.confidence >= CALIBRATION_MIN_CONFIDENCE),
    }


def warm_up(detector: Detector) -> None:
    """Loads or compiles every kernel that a rescue uses, so that the first real frame is not late."""
    eye = np.full((192, 192), 190, np.uint8)
    cv2.circle(eye, (96, 96), 40, (120,), -1)
    cv2.circle(eye, (96, 96), 15, (30,), -1)
    frame = {"pixels": cv2.blur(eye, (3, 3)).tobytes(), "shape": eye.shape, "roi": [0, 0, 191, 191]}
    rescuer = Rescuer(Tracker(detector))
    rescuer.answer({**frame, "timestamp": 0.0})
    healthy = {**frame, "timestamp": 0.01, "outline": [96.0, 96.0, 30.0, 30.0, 0.0]}
    rescuer.answer({**frame, "timestamp": 0.02, "healthy": healthy})
