"""Decides which of the fern detector's answers may stand in for the stock detector's."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from fernsight.pupils.alignment import Alignment
from fernsight.shims.framing import Message
from fernsight_detector import Detector, Tracker
from fernsight_detector.pupil import Ellipse, Pupil

# With this share of the outline seen as an edge, the diameter counts as measured.
VISIBLE_OUTLINE = 0.6
# With less than this, only a very sure answer is taken: lashes on a closed lid can pass for a pupil.
_FAINT_OUTLINE, _SURE_WITHOUT_OUTLINE = 0.3, 0.95
# benchmarks/fallback.py measures that 99% of such answers are within 5 px.
_CALIBRATION_CONFIDENCE, _CALIBRATION_OUTLINE = 0.95, 0.6

# The pupil's speed in the fastest saccade, and the noise of two detections, in pupil diameters.
_MAX_SPEED_PER_S, _SLACK = 30.0, 0.15
_MAX_SIZE_CHANGE = 1.35
# A reflection can cut off a piece that looks like a smaller pupil. Where little of the outline is seen, the
# size must agree with the last one that was well measured, give or take what a pupil can change meanwhile.
_SIZE_SLACK, _SIZE_RATE_PER_S = 0.12, 0.3
_SIZE_OUTLINE, _SIZE_STOCK_CONFIDENCE = 0.7, 0.9
# After this long without a pupil, the last one says nothing about the next.
_FORGET_S = 0.04
# How long a pupil must be seen before it is believed, where it does not follow from the last one. After a
# blink the lid is still rising then, and the wait gives back what rescues took off the blink's start.
_SETTLE_S = 0.03


class Rescuer:
    """Answers the requests of one eye's `Fallback`."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._shape = (0, 0)
        self._alignment, self._trail = Alignment(), _Trail()
        self._measured: _Sighting | None = None

    def answer(self, request: Message) -> Message | None:
        shape, timestamp = tuple(request["shape"]), request["timestamp"]
        roi = tuple(request["roi"]) if request["roi"] else None
        if shape != self._shape:
            self._shape, self._alignment, self._trail = shape, Alignment(), _Trail()
            self._measured = None
        stock = None
        if (healthy := request.get("healthy")) and _is_sound(healthy["outline"]):
            stock = Ellipse(*healthy["outline"])
            ours = self._tracker.update(_image(healthy, shape), healthy["timestamp"], near=stock, roi=roi)
            self._alignment.take_over(stock, healthy["confidence"], ours, healthy["timestamp"])
            self._trail = _Trail(_Sighting(healthy["timestamp"], stock))
            if healthy["confidence"] >= _SIZE_STOCK_CONFIDENCE:
                self._measured = _Sighting(healthy["timestamp"], stock)
        pupil = self._tracker.update(_image(request, shape), timestamp, near=stock, roi=roi)
        outline = _usable_outline(pupil)
        if outline and pupil.outline_support >= _SIZE_OUTLINE:
            self._measured = _Sighting(timestamp, outline)
        elif outline and self._measured and not self._measured.grows_to(_Sighting(timestamp, outline)):
            outline = None
        if not self._trail.believes(outline, timestamp) or outline is None:
            return None
        return _answer(pupil, self._alignment.align(outline, pupil.outline_support, timestamp))


class _Sighting(NamedTuple):
    timestamp: float
    outline: Ellipse

    def leads_to(self, later: "_Sighting") -> bool:
        """Whether an eye could have moved so."""
        elapsed, before, after = later.timestamp - self.timestamp, self.outline, later.outline
        return (
            elapsed >= 0
            and math.dist(before[:2], after[:2]) <= before.major * (_SLACK + _MAX_SPEED_PER_S * elapsed)
            and before.major / _MAX_SIZE_CHANGE <= after.major <= before.major * _MAX_SIZE_CHANGE
        )

    def grows_to(self, later: "_Sighting") -> bool:
        change = abs(math.log(later.outline.major / self.outline.major))
        return change <= _SIZE_SLACK + _SIZE_RATE_PER_S * abs(later.timestamp - self.timestamp)


class _Trail:
    """Believes a pupil that follows from the last believed one, or that has been there for a moment."""

    def __init__(self, believed: _Sighting | None = None) -> None:
        self._believed = believed
        self._doubted: _Sighting | None = None
        self._doubted_since = 0.0
        self._lost_since = math.inf

    def believes(self, outline: Ellipse | None, timestamp: float) -> bool:
        seen = _Sighting(timestamp, outline) if outline else None
        self._lost_since = min(self._lost_since, timestamp)
        if timestamp - self._lost_since > _FORGET_S:
            self._believed = None
        if not (seen and self._doubted and self._doubted.leads_to(seen)):
            self._doubted_since = timestamp
        self._doubted = seen
        follows = seen and self._believed and self._believed.leads_to(seen)
        if not follows and timestamp - self._doubted_since < _SETTLE_S:
            return False
        self._believed, self._doubted, self._lost_since = seen, None, math.inf
        return True


def answer_still(detector: Detector, request: Message) -> Message | None:
    """As `Rescuer.answer`, for an image that does not follow from the one before."""
    pupil = detector.detect(_image(request, request["shape"]))
    return _answer(pupil, outline) if (outline := _usable_outline(pupil)) else None


def warm_up(detector: Detector) -> None:
    """Loads or compiles every kernel that a rescue uses, so that the first real frame is not late."""
    eye = np.full((192, 192), 190, np.uint8)
    cv2.circle(eye, (96, 96), 40, (120,), -1)
    cv2.circle(eye, (96, 96), 15, (30,), -1)
    frame = {"pixels": eye.tobytes(), "shape": eye.shape, "timestamp": 0.0}
    rescuer = Rescuer(Tracker(detector))
    rescuer.answer({**frame, "roi": [0, 0, 191, 191]})
    healthy = {**frame, "confidence": 1.0, "outline": [96.0, 96.0, 30.0, 30.0, 0.0]}
    rescuer.answer({**frame, "roi": [10, 10, 180, 180], "healthy": healthy})


def _image(frame: Message, shape: tuple[int, int]) -> np.ndarray:
    return np.frombuffer(frame["pixels"], np.uint8).reshape(shape)


def _is_sound(outline: list[float]) -> bool:
    return all(map(math.isfinite, outline)) and Ellipse(*outline).minor > 0


def _usable_outline(pupil: Pupil) -> Ellipse | None:
    is_credible = pupil.outline_support >= _FAINT_OUTLINE or pupil.confidence >= _SURE_WITHOUT_OUTLINE
    return pupil.ellipse if pupil.found and is_credible else None


def _answer(pupil: Pupil, outline: Ellipse) -> Message:
    is_sure = pupil.confidence >= _CALIBRATION_CONFIDENCE and pupil.outline_support >= _CALIBRATION_OUTLINE
    return {
        "outline": [float(value) for value in outline],
        "diameter_measured": bool(pupil.outline_support >= VISIBLE_OUTLINE),
        "fit_for_calibration": bool(is_sure),
    }
