"""The iris's cost, on real eye videos: `python benchmarks/iris.py DATA`."""

import sys
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from fernsight import read_eyes
from fernsight.formats.eye_video import open_eye_video
from fernsight_biometrics import Eyes, Gaze, Profile, Verifier, enroll
from fernsight_detector import Detector
from fernsight_detector.iris.reader import IrisReader
from fernsight_detector.iris.sampler import IrisSampler


def timed(action):
    began = time.perf_counter()
    result = action()
    return time.perf_counter() - began, result


def reading(video, side):
    frames = [(f.timestamp, cv2.resize(f.gray, (side, side))) for f in islice(open_eye_video(video).frames(), 600)]
    detector, reader, sampler = Detector(), IrisReader(), IrisSampler()
    found = [(gray, pupil) for _, gray in frames if (pupil := detector.detect(gray).ellipse)]
    alone = np.median([timed(lambda pair=pair: reader.read(*pair))[0] for pair in found])
    whole = [timed(lambda frame=frame: sampler.sample(frame[1], frame[0])) for frame in frames]
    mean = np.mean([seconds for seconds, sample in whole if sample][20:])
    print(f"{side}x{side}: a sample {1e3 * alone:.2f} ms; with its pupil and signs of life {1e3 * mean:.2f} ms")


def deciding(folder, profiles):
    def both(eye):
        return Eyes.join([eye, Eyes(**vars(eye) | {"eye": 1 - eye.eye})])

    enrolment, probe = (both(read_eyes(folder / name)) for name in ("core-1", "core-2"))
    enrolling, profile = timed(lambda: enroll([], eyes=[enrolment.between(0, 10)]))
    stored = profile.to_bytes()
    loading, verifier = timed(
        lambda: Verifier(
            None, [Profile(f"{n:032x}", (), irises=Profile.from_bytes(stored).irises) for n in range(profiles)]
        )
    )
    verifier.feed(Gaze.empty(), eyes=probe.between(0, 3))
    seconds, _ = timed(lambda: [verifier.feed(Gaze.empty(), eyes=probe.between(s, s + 1)) for s in range(3, 30)])
    print(
        f"{profiles} profiles of {len(stored) / 1e6:.1f} MB: enrolling {enrolling:.2f} s, loading {loading:.2f} s, "
        f"two eyes {seconds / 27:.1%} of a core"
    )


if __name__ == "__main__":
    wearers = Path(sys.argv[1], "wearers", "pupil")
    for side in (192, 400):
        reading(wearers / "core-1" / "eye0.mp4", side)
    for profiles in (1, 50):
        deciding(wearers, profiles)
