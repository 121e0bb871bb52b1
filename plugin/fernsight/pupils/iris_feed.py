"""One eye's live frames in, iris samples for the identity worker out."""

import time

import numpy as np

from fernsight.formats.iris_channel import IrisOutbox, Sample, Sighting
from fernsight_detector import Detector
from fernsight_detector.iris.sampler import IrisSampler


class IrisFeed:
    """`bus` is the URL on which Pupil's processes subscribe, which tells one Pupil from another."""

    def __init__(self, bus: str, eye: int, detector: Detector | None = None) -> None:
        self.outbox = IrisOutbox(bus)
        self._eye, self._sampler = eye, IrisSampler(detector)

    def see(self, gray: np.ndarray | None, timestamp: float, from_camera: bool) -> None:
        """Without pixels, or unless samples are wanted, it tells only where the frame came from."""
        sample, is_read = None, gray is not None and self.outbox.wants_samples
        if gray is not None and is_read and (found := self._sampler.sample(gray, timestamp)):
            x, y, major, minor, angle, diameter, level, blur = map(float, (*found.pupil, *found[2:5]))
            sample = Sample(found.strip.tobytes(), (x, y, major, minor, angle), diameter, level, blur, found.alive)
        self.outbox.send(Sighting(self._eye, timestamp, from_camera, is_read, sample, time.time()))
