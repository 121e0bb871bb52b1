"""A real eye, as it is and with its outline spoiled in stretches."""

import runpy
from itertools import islice
from pathlib import Path

import numpy as np

from fernsight.formats.eye_video import open_eye_video
from fernsight_detector import Detector

FRAMES = 1000
SPOILED = [range(480, 600), range(640, 760), range(880, 980)]
CLOSED = [*range(123, 142), *range(445, 455), *range(799, 850)]


def read_clean(shared_data):
    video = open_eye_video(shared_data / "videos" / "pupil-core-192-a.avi")
    return np.array([frame.gray for frame in islice(video.frames(), FRAMES)])


def spoil_stretches(clean):
    spoil = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "spoiling.py")["spoil"]
    detector = Detector()
    outlines = np.array([detector.detect(gray).ellipse or [np.nan] * 5 for gray in clean])
    return spoil(clean, outlines, SPOILED, kinds=("haze", "glints", "haze"))
