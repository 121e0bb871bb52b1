"""Pupil's own 2D detector, outside Pupil."""

import platform
import sys
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

from fernsight.errors import InputError
from fernsight.shims.fallback import STOCK_METHOD, Datum, outline_of
from fernsight_detector.pupil import Ellipse

StockDetector = Callable[[np.ndarray, float], Datum]


def stock_is_installed() -> bool:
    return all(find_spec(package.replace("-", "_")) for package in _packages())


def how_to_install_stock() -> str:
    if sys.version_info >= (3, 12) or platform.machine().lower() not in ("x86_64", "amd64"):
        return "Pupil Labs builds it only for Python 3.11 on x86-64, so install Fernsight with such a Python"
    # With its dependencies, a second OpenCV would overwrite ours.
    return f'run  "{sys.executable}" -m pip install --no-deps {" ".join(_packages())}'


def _packages() -> list[str]:
    return ["pupil-detectors"] if sys.platform == "win32" else ["pupil-detectors", "cysignals"]


def stock_detector(**properties: int) -> StockDetector:
    """Gray image and timestamp in, 2D datum out. As in Pupil, it remembers the last frame."""
    if not stock_is_installed():
        raise InputError(f"this needs Pupil's 2D detector, pupil-detectors: {how_to_install_stock()}")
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
