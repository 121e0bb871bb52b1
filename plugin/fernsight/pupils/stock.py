"""Pupil's own 2D detector, outside Pupil."""

from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

from fernsight.shims.fallback import STOCK_METHOD, Datum, outline_of
from fernsight_detector.pupil import Ellipse

StockDetector = Callable[[np.ndarray, float], Datum]


def stock_is_installed() -> bool:
    return find_spec("pupil_detectors") is not None


def stock_detector(**properties: int) -> StockDetector:
    """Gray image and timestamp in, 2D datum out. As in Pupil, it remembers the last frame."""
    if not stock_is_installed():
        raise ValueError("this needs Pupil's 2D detector in Fernsight's environment: pip install pupil-detectors")
    from pupil_detectors import Detector2D

    detector = Detector2D(properties)

    def detect(gray: np.ndarray, timestamp: float) -> Datum:
        result = detector.detect(np.require(gray, requirements=["C", "W"]))
        (x, y), (height, width) = result["location"], gray.shape
        return {
            "method": STOCK_METHOD,
            "timestamp": timestamp,
            "confidence": result["confidence"],
            "norm_pos": (x / width, 1 - y / height),
            "diameter": result["diameter"],
            "ellipse": result["ellipse"],
        }

    return detect


def ellipse_of(datum: Datum) -> Ellipse:
    return Ellipse(*outline_of(datum))
