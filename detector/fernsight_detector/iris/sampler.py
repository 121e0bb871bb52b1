"""Iris samples from one eye's video."""

import math
from typing import NamedTuple

import numpy as np

from fernsight_detector.detector import Detector
from fernsight_detector.frames import prepare
from fernsight_detector.iris.dilation import dilation, edge_radii
from fernsight_detector.iris.liveness import misfit_of_zoom, relative_motion, thumbnail
from fernsight_detector.iris.reader import IrisReader, IrisSample
from fernsight_detector.pupil import Ellipse
from fernsight_detector.tracker import Tracker

INTERVAL_S = 0.045
"""Frames closer than this to the last one add little, so about 20 a second are read."""
_CHECK_EVERY_S, _LOOK_BACK_S, _LONGEST_BLINK_S = 0.19, 0.65, 1.5
# The longer ago, the further a hand may have tilted a picture, and the more motion it takes to be alive.
_AGES_S, _LEAST_MOTIONS = (0.2, 0.6, 1.2), (0.048, 0.05, 0.12)
_LEAST_DILATION, _LEAST_MISFIT_OF_ZOOM = 0.08, 0.1
_SAME_EXPOSURE = 0.03


class _Check(NamedTuple):
    timestamp: float
    thumbnail: np.ndarray
    radius: float
    pupil: Ellipse
    edge: np.ndarray
    brightness: float
    is_alive: bool


class IrisSampler:
    """Takes the frames of one eye in turn. No later frame changes a sample."""

    def __init__(self, detector: Detector | None = None, reader: IrisReader | None = None) -> None:
        self._tracker, self._reader = Tracker(detector or Detector()), reader or IrisReader()
        self._last_time, self._radius = -math.inf, 0.0
        self._checks: list[_Check] = []

    def sample(self, gray: np.ndarray, timestamp: float) -> IrisSample | None:
        """None where the frame is not due, or shows no pupil."""
        if 0 <= timestamp - self._last_time < INTERVAL_S:
            return None
        gray, self._last_time = prepare(gray, None)[0], timestamp
        pupil = self._tracker.update(gray, timestamp).ellipse
        if pupil is None:
            return None
        sample = self._reader.read(gray, pupil)
        return sample._replace(alive=self._has_moved(gray, timestamp, pupil, sample.diameter / 2))

    def _has_moved(self, gray: np.ndarray, timestamp: float, pupil: Ellipse, radius: float) -> bool:
        checks = [check for check in self._checks if 0 < timestamp - check.timestamp <= _LONGEST_BLINK_S]
        # A scale that jumped with each estimate would look like movement.
        self._radius += (radius - self._radius) * (0.05 if checks else 1)
        if checks and timestamp - checks[-1].timestamp < _CHECK_EVERY_S:
            return False
        # Eyes often move in a blink, so the last check counts even from before one.
        checks = [check for check in checks if timestamp - check.timestamp <= _LOOK_BACK_S] or checks[-1:]
        # The oldest shows slower movements, and is needed only while there has been no other sign.
        compared = checks[-1:] + checks[:-1][:1] * (not any(check.is_alive for check in checks))
        brightness = math.log(gray[::8, ::8].mean() + 1)
        picture = thumbnail(gray, pupil.x, pupil.y, self._radius)
        now = _Check(timestamp, picture, self._radius, pupil, edge_radii(gray, pupil), brightness, is_alive=False)
        is_alive = any(_has_turned(check, now) or _has_dilated(check, now, gray) for check in compared)
        self._checks = [*checks, now._replace(is_alive=is_alive)]
        return is_alive


def _has_turned(before: _Check, now: _Check) -> bool:
    motion = relative_motion(before.thumbnail, now.thumbnail, math.dist(before.pupil[:2], now.pupil[:2]) / now.radius)
    least = np.interp(now.timestamp - before.timestamp, _AGES_S, _LEAST_MOTIONS)
    return bool(motion > least + _exposure_doubt(before, now))


def _has_dilated(before: _Check, now: _Check, gray: np.ndarray) -> bool:
    growth = dilation(before.edge, edge_radii(gray, before.pupil._replace(x=now.pupil.x, y=now.pupil.y)))
    if abs(growth) < _LEAST_DILATION + _exposure_doubt(before, now):
        return False
    still = math.log(before.radius / now.radius)
    return misfit_of_zoom(before.thumbnail, now.thumbnail, still, growth) > _LEAST_MISFIT_OF_ZOOM


def _exposure_doubt(before: _Check, now: _Check) -> float:
    """Another exposure moves the edges of what is washed out, in a picture too."""
    return max(abs(now.brightness - before.brightness) - _SAME_EXPOSURE, 0.0) / 2


def load_kernels() -> None:
    """For a live stream, whose first eye must not wait for the compiler."""
    gray = prepare(np.zeros((64, 64), np.uint8), None)[0]
    pupil, picture = Ellipse(32.0, 32.0, 10.0, 10.0, 0.0), thumbnail(gray, 32.0, 32.0, 10.0)
    IrisReader().read(gray, pupil)
    relative_motion(picture, picture, 0.0)
    misfit_of_zoom(picture, picture, 0.0, dilation(*[edge_radii(gray, pupil)] * 2))
