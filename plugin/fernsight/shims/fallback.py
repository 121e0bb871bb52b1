"""The fallback rule: which frames go to the fern detector, and what its answer does to Pupil's datum."""

from typing import Any, Callable, Dict, Iterable, Optional, Sequence, Tuple

from .framing import Message

Datum = Dict[str, Any]
Ask = Callable[[Message], Optional[Message]]

STOCK_METHOD = "2d c++"
# At or below this, pye3d ignores a 2D ellipse.
FAILED_CONFIDENCE = 0.7
# Below the 0.8 from which a datum enters a calibration or pye3d's models. As high as that allows, because
# Pupil finds a blink by the size of the drop in confidence.
RESCUED_CONFIDENCE = 0.79
# Below the 0.98 from which pye3d fits its eye model.
CALIBRATION_CONFIDENCE = 0.9
_SURE_CONFIDENCE = 0.98
# pye3d cannot unproject an exact circle.
_MAX_AXIS_RATIO = 0.999
_REPLACED = ("confidence", "norm_pos", "diameter", "ellipse")


def find_2d(data: Iterable[Datum]) -> Optional[Datum]:
    """The datum that pye3d will take or, if there is none, that of any other 2D detector."""
    other = None
    for datum in data:
        method = datum.get("method", "")
        if method == STOCK_METHOD:
            return datum
        if other is None and "confidence" in datum and not is_3d(datum):
            other = datum
    return other


def is_3d(datum: Datum) -> bool:
    return "3d" in datum.get("method", "")


class Fallback:
    """For one eye. `ask` takes a frame to the fern detector, and returns a rescue or None.

    `has_eye_model` says whether pye3d has fitted its eye model, which it does from stock data alone.
    """

    def __init__(self, ask: Ask, has_eye_model: Callable[[], bool] = lambda: False) -> None:
        self._ask = ask
        self._has_eye_model = has_eye_model
        self._healthy: Optional[Tuple[Any, Datum]] = None
        self._last_sure: Optional[Datum] = None
        self._fit_for_calibration = False

    def rescue(self, datum: Datum, gray: Any, roi: Optional[Sequence[int]] = None) -> bool:
        """Edits a failed 2D datum in place, and says whether it did. `gray` is uint8, height x width."""
        if datum["confidence"] > FAILED_CONFIDENCE:
            self._healthy = gray, datum  # No copy: Pupil gives each frame its own pixels.
            if datum["confidence"] >= _SURE_CONFIDENCE:
                self._last_sure = datum
            return False
        request = {
            "kind": "frame",
            "pixels": gray.tobytes(),
            "shape": gray.shape,
            "timestamp": float(datum["timestamp"]),
            "roi": None if roi is None else [int(bound) for bound in roi],
        }
        if self._healthy is not None:
            # From the last healthy frame the worker learns how the two detectors differ.
            (before, healthy), self._healthy = self._healthy, None
            if before.shape == gray.shape and "ellipse" in healthy:
                request["healthy"] = {
                    "pixels": before.tobytes(),
                    "timestamp": float(healthy["timestamp"]),
                    "confidence": float(healthy["confidence"]),
                    "outline": outline_of(healthy),
                }
        if self._last_sure is not None and "ellipse" in self._last_sure:
            request["last_sure"] = outline_of(self._last_sure)
        answer = self._ask(request)
        if answer is None:
            return False
        _overwrite(datum, answer, gray.shape)
        self._fit_for_calibration = answer["fit_for_calibration"]
        if answer["outline_is_whole"] and self._has_eye_model():
            # This enters pye3d's short-term model, and so flushes out the wrong ellipses that the stock
            # detector tends to give as it fails. A partly guessed outline would do harm there.
            datum["confidence"] = CALIBRATION_CONFIDENCE
        return True

    def finish(self, rescued: Datum, data: Iterable[Datum] = ()) -> None:
        """Once pye3d has run: marks the frame's 3D data, and lets the surest rescues into calibrations.

        Each gazer calibrates from its own kind of datum, so the 2D gazer can always use such a rescue, and
        the 3D gazer only where pye3d has an eye model.
        """
        if self._fit_for_calibration:
            rescued["confidence"] = CALIBRATION_CONFIDENCE
        for datum in data:
            if is_3d(datum) and rescued["method"] == STOCK_METHOD:
                datum.update(rescued=True, diameter_measured=rescued["diameter_measured"])
                if datum["confidence"] > FAILED_CONFIDENCE and self._has_eye_model():
                    datum["confidence"] = rescued["confidence"]


def outline_of(datum: Datum) -> Tuple[float, float, float, float, float]:
    """x, y, major, minor, and the major axis's angle. Pupil's angle is that of its first axis."""
    ellipse = datum["ellipse"]
    (x, y), (first, second), angle = ellipse["center"], ellipse["axes"], ellipse["angle"]
    if first > second:
        first, second, angle = second, first, angle + 90
    return float(x), float(y), float(second), float(first), float(angle - 90) % 180


def _overwrite(datum: Datum, answer: Message, shape: Tuple[int, int]) -> None:
    x, y, major, minor, angle = answer["outline"]
    height, width = shape
    datum.update(
        stock={key: datum[key] for key in _REPLACED if key in datum},
        confidence=RESCUED_CONFIDENCE,
        norm_pos=(x / width, 1 - y / height),
        diameter=major,
        ellipse={"center": (x, y), "axes": (min(minor, _MAX_AXIS_RATIO * major), major), "angle": angle + 90},
        rescued=True,
        diameter_measured=answer["diameter_measured"],
    )
