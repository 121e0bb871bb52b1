"""Decides which of the fern detector's answers may stand in for the stock detector's."""

import math

import cv2
import numpy as np

from fernsight.pupils.alignment import Alignment
from fernsight.pupils.trail import Trail
from fernsight.shims.framing import Message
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
        self._shape, self._alignment, self._trail = shape, Alignment(), Trail()

    def answer(self, request: Message) -> Message | None:
        shape, timestamp = tuple(request["shape"]), request["timestamp"]
        roi = tuple(request["roi"]) if request["roi"] else None
        if shape != self._shape:
            self._start_over(shape)
        if "healthy" in request:
            self._take_over(request["healthy"], roi)
        # A washed-out pupil that a search of the whole frame would miss is still found where it last was.
        near = self._trail.recent(timestamp) or _sound(request.get("last_sure"))
        pupil = self._tracker.update(_image(request, shape), timestamp, near=near, roi=roi)
        outline = pupil.ellipse if pupil.found else None
        if not self._trail.believes(outline, pupil.outline_support, timestamp) or outline is None:
            return None
        return _answer(pupil, self._alignment.align(outline, pupil.outline_support, timestamp))

    def _take_over(self, healthy: Message, roi: tuple[int, int, int, int] | None) -> None:
        """Carries on from the stock detector's last frame, unless it had latched on to something else."""
        if stock := _sound(healthy["outline"]):
            timestamp = healthy["timestamp"]
            ours = self._tracker.update(_image(healthy, self._shape), timestamp, near=stock, roi=roi)
            if ours.ellipse and math.dist(ours[:2], stock[:2]) <= _SAME_PUPIL * stock.major:
                self._alignment.take_over(stock, healthy["confidence"], ours.ellipse, timestamp)
                self._trail.take_over(stock, healthy["confidence"], ours.outline_support, timestamp)


def answer_still(detector: Detector, request: Message) -> Message | None:
    """As `Rescuer.answer`, for an image that does not follow from the one before."""
    pupil = detector.detect(_image(request, request["shape"]))
    return _answer(pupil, pupil.ellipse) if pupil.found and pupil.ellipse else None


def require_outlines(detector: Detector) -> None:
    if not detector.model.networks:
        raise ValueError("a model of the paper's recipe finds no outline, so it cannot rescue")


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


def _sound(outline: list[float] | None) -> Ellipse | None:
    ellipse = Ellipse(*outline) if outline else None
    return ellipse if ellipse and all(map(math.isfinite, ellipse)) and ellipse.minor > 0 else None


def _answer(pupil: Pupil, outline: Ellipse) -> Message:
    is_sure = pupil.confidence >= _CALIBRATION_CONFIDENCE and pupil.outline_support >= _CALIBRATION_OUTLINE
    return {
        "outline": [float(value) for value in outline],
        "diameter_measured": bool(pupil.outline_support >= VISIBLE_OUTLINE),
        "fit_for_calibration": bool(is_sure),
        "outline_is_whole": bool(is_sure and pupil.outline_support >= _WHOLE_OUTLINE),
    }
