"""Draws docs/picture.png, for the README: simulated eyes on which Pupil's detector gives up. Needs the peers extra."""

import itertools
from pathlib import Path

import cv2
import numpy as np

from fernsight.pupils.stock import stock_detector
from fernsight.shims.fallback import FAILED_CONFIDENCE
from fernsight_detector import Detector
from fernsight_detector.rendering import render_eye

TILES, SIDE, GREEN = 6, 200, (80, 255, 80)


def rescues(detector):
    for gray, label in map(render_eye, itertools.count(1000)):
        legible = label and gray.shape[0] == gray.shape[1] and label.major > 0.14 * len(gray) and gray.std() > 35
        if legible and stock_detector()(gray, 0.0)["confidence"] <= FAILED_CONFIDENCE:
            gray = cv2.resize(gray, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
            if outline := detector.detect(gray).ellipse:
                tile = cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR)
                cv2.ellipse(tile, (outline[:2], outline[2:4], outline.angle), GREEN, 1, cv2.LINE_AA)
                yield cv2.copyMakeBorder(tile, 0, 0, 2, 2, cv2.BORDER_CONSTANT, value=(255, 255, 255))


cv2.imwrite(str(Path(__file__).with_suffix(".png")), np.hstack(list(itertools.islice(rescues(Detector()), TILES))))
