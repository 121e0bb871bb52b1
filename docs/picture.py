"""Draws docs/picture.png, for the README: simulated eyes that Pupil's detector gives up on and ours gets right."""

import itertools
from pathlib import Path

import cv2
import numpy as np

from fernsight.pupils.stock import stock_detector
from fernsight.shims.fallback import FAILED_CONFIDENCE
from fernsight_detector import Detector
from fernsight_detector.rendering import render_clip

TILES, GREEN = 5, (80, 255, 80)


def rescues(detector):
    for seed in itertools.count(20):
        ((gray, label),) = render_clip(seed, frames=1, size=(240, 200), reflections=range(seed % 2))
        outline = detector.detect(gray).ellipse
        is_right = outline and abs(outline.major - label.major) < 3
        if is_right and stock_detector()(gray, 0.0)["confidence"] <= FAILED_CONFIDENCE:
            tile = cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR)
            cv2.ellipse(tile, (outline[:2], outline[2:4], outline.angle), GREEN, 1, cv2.LINE_AA)
            yield cv2.copyMakeBorder(tile, 0, 0, 2, 2, cv2.BORDER_CONSTANT, value=(255, 255, 255))


cv2.imwrite(str(Path(__file__).with_suffix(".png")), np.hstack(list(itertools.islice(rescues(Detector()), TILES))))
