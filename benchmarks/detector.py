"""usage: detector.py DATA [MODEL ...]    The shipped model beside others, on real labelled eyes and at any size."""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

from fernsight.formats.labelled import read_labelled
from fernsight_detector import Detector
from fernsight_detector.model import SHIPPED_MODEL

SETS = ("inp-itmo", "itu-iaml", "jlnkls", "meye-human", "teyed-dikablis")


def timed(detector, frames):
    """The answers, and each one's microseconds."""
    answers, spent = [], []
    for gray in frames:
        began = time.perf_counter()
        answers.append(detector.detect(gray))
        spent.append(1e6 * (time.perf_counter() - began))
    return answers, np.array(spent)


def main(data, *models):
    sets = {name: [i for found in read_labelled(data / "eyes" / name) for i in found.images()] for name in SETS}
    for model in (SHIPPED_MODEL, *models):
        detector, rates, open_us, closed_us = Detector(model), [], [], []
        for images in sets.values():
            pupils, spent = timed(detector, [image.gray for image in images])
            centres = np.array([image.label[:2] if image.label else (np.nan, np.nan) for image in images])
            errors = np.hypot(*(np.array([pupil[:2] for pupil in pupils]) - centres).T)
            is_open = np.isfinite(errors)
            rates.append((errors[is_open] <= 5).mean())
            open_us += list(spent[is_open])
            closed_us += list(spent[~is_open])
        by_set = ", ".join(f"{name} {rate:.3f}" for name, rate in zip(SETS, rates, strict=True))
        print(f"{model.name}, {model.stat().st_size / 1e6:.1f} MB: hit rate {np.mean(rates):.3f} ({by_set})")
        median, slow = np.percentile(open_us, (50, 99))
        print(f"  open eyes {median:.0f} us, 99th percentile {slow:.0f} us; closed eyes {np.median(closed_us):.0f} us")

    eyes = [image.gray for image in sets["teyed-dikablis"] if image.label][:60]
    for size in (96, 72), (384, 288), (1280, 960), (3840, 2880):
        _, spent = timed(Detector(), [cv2.resize(gray, size) for gray in eyes])
        print(f"shipped model at {size[0]}x{size[1]}: {np.median(spent):.0f} us")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
