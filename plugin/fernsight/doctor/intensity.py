"""Whether Pupil's detector would do better with another `intensity_range`, tried on a copy of it here."""

from typing import Any

import cv2
import numpy as np

from fernsight.doctor.findings import Finding
from fernsight.pupils.stock import ellipse_of, how_to_install_stock, stock_detector, stock_is_installed
from fernsight.shims.fallback import FAILED_CONFIDENCE
from fernsight_detector import Detector, Pupil

CANDIDATES = range(5, 61, 5)  # the span of Pupil's slider
FRAMES_TRIED, FEWEST_FRAMES = 40, 10
AGREEMENT_PX = 5.0
WORTHWHILE_GAIN = 0.15


def decode_frame(frame: dict[str, Any]) -> np.ndarray | None:
    """The gray image in a `frame.eye.*` message of any of Pupil's formats, or None."""
    try:
        pixels, height, width = np.frombuffer(frame["raw"][0], np.uint8), frame["height"], frame["width"]
        if frame["format"] == "jpeg":
            return cv2.imdecode(pixels, cv2.IMREAD_GRAYSCALE)
        if frame["format"] == "bgr":
            return cv2.cvtColor(pixels.reshape(height, width, 3), cv2.COLOR_BGR2GRAY)
        return pixels[: height * width].reshape(height, width)  # gray, or the first plane of yuv
    except (LookupError, ValueError, TypeError, cv2.error):
        return None


def check_intensity_range(eye: int, frames: list[np.ndarray], properties: dict[str, Any]) -> Finding:
    """`properties` are those of the running 2D detector."""
    if not stock_is_installed():
        mend = f"That needs Pupil's 2D detector: {how_to_install_stock()}"
        return Finding("note", f"Eye {eye}: intensity_range was not checked.", mend)
    detector = Detector()
    tried = [(gray, detector.detect(gray)) for gray in frames[:: len(frames) // FRAMES_TRIED + 1]]
    visible = [(gray, pupil) for gray, pupil in tried if pupil.found]
    if len(visible) < FEWEST_FRAMES:
        return Finding("note", f"Eye {eye}: too few frames show a pupil to check intensity_range.")
    current = properties["intensity_range"]
    hits = {value: _hit_rate(visible, {**properties, "intensity_range": value}) for value in {current, *CANDIDATES}}
    # The middle of the good values leaves room for a change of light.
    good = [value for value in sorted(hits) if hits[value] >= max(hits.values()) - 0.05]
    best = good[len(good) // 2]
    if hits[best] - hits[current] < WORTHWHILE_GAIN:
        return Finding("ok", f"Eye {eye}: no intensity_range does clearly better than the present {current}.")
    return Finding(
        "FAULT",
        f"Eye {eye}: with intensity_range {current}, Pupil's detector finds {hits[current]:.0%} of visible pupils; "
        f"with {best}, {hits[best]:.0%}.",
        f'In that eye\'s window, open "Pupil Detector 2D" and set "Pupil intensity range" to {best}.',
    )


def _hit_rate(visible: list[tuple[np.ndarray, Pupil]], properties: dict[str, Any]) -> float:
    hits = 0
    for gray, pupil in visible:
        datum = stock_detector(**properties)(gray, 0.0)  # a new one, or its memory would hide the setting
        found = ellipse_of(datum)
        near = np.hypot(found.x - pupil.x, found.y - pupil.y) <= AGREEMENT_PX
        hits += bool(datum["confidence"] > FAILED_CONFIDENCE and near)
    return hits / len(visible)
