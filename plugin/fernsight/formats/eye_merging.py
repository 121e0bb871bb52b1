"""One signal from Pupil's mixture of binocular, left-eye and right-eye gaze."""

from math import hypot, nan

import numpy as np

from fernsight.formats.camera import Camera, direction_degrees
from fernsight_biometrics.gaze import Gaze

MIN_CONFIDENCE = 0.6  # Pupil's own threshold for fixations and binocular mapping
PUPIL_RANGE_MM = (1.0, 10.0)  # outside it, pye3d's eye model is wrong
MIN_INTERVAL_S = 0.0004  # anything faster is a repeat or a flood
MAX_INTERVAL_S = 0.05  # anything slower is a gap
PATIENCE_FRAMES = 2.5  # how long a source may be missing before a lesser one takes over
MAX_EYE_OFFSET_DEG = 5.0

# Sources, as a bit for each eye.
_BOTH_EYES = 3


class EyeMerger:
    """Follows the best source there is: both eyes, else one eye, else lost samples.

    Pupil pairs each camera frame with two frames of the other eye. Only one pairing is kept, so the rate is
    the eye camera's whether one eye is tracked or two. One eye alone is shifted to where both left off, since
    the step between two calibrations would look like a saccade. The result does not depend on the chunks.
    """

    def __init__(self) -> None:
        self._time = -np.inf
        self._interval = MAX_INTERVAL_S / PATIENCE_FRAMES
        self._source = 0
        self._usable = False
        self._frames = (nan, nan)
        self._last = (nan, nan, nan)
        self._offsets = [(0.0, 0.0)] * 4
        self._pupil_scales = [1.0] * 4

    def merge(self, readings: np.ndarray, camera: Camera) -> Gaze:
        """`readings`: rows of `Reading` in order of time, all of them 2D or all of them 3D."""
        t, confidence, right, down, forward, frame0, frame1, pupil, rescued = readings.T
        is_2d = bool(np.isnan(forward[0]))
        with np.errstate(all="ignore"):
            if is_2d:
                x, y = camera.degrees(right, down)
                pupil = np.where((pupil > 0) & (pupil < 1e4), pupil, nan)
            else:
                x, y = direction_degrees(np.where(forward != 0, right, nan), down, forward)
                pupil = np.where((pupil >= PUPIL_RANGE_MM[0]) & (pupil <= PUPIL_RANGE_MM[1]), pupil, nan)
            usable = (confidence >= MIN_CONFIDENCE) & np.isfinite(x + y)
        source = np.isfinite(frame0) + 2 * np.isfinite(frame1)
        columns = (t, x, y, pupil, rescued, usable, source, frame0, frame1)
        samples = list(filter(None, map(self._sample, *(column.tolist() for column in columns))))
        t, x, y, pupil, rescued = np.array(samples).reshape(-1, 5).T.copy()
        unit, kind = ("px", "2d") if is_2d else ("mm", "3d")
        return Gaze(t, x, y, pupil, pupil_unit=unit, rescued=rescued > 0, kind=kind)

    def _sample(
        self,
        t: float,
        x: float,
        y: float,
        pupil: float,
        rescued: float,
        usable: bool,
        source: int,
        frame0: float,
        frame1: float,
    ) -> tuple[float, ...] | None:
        elapsed = t - self._time
        if elapsed < MIN_INTERVAL_S:
            return None
        same_source = source == self._source
        if same_source and (frame0 == self._frames[0] or frame1 == self._frames[1]):
            return None
        if not same_source:
            better = usable and (source == _BOTH_EYES or not self._usable)
            if not better and elapsed < PATIENCE_FRAMES * self._interval:
                return None
        elif elapsed < MAX_INTERVAL_S:
            self._interval += 0.05 * (elapsed - self._interval)
        hand_over = not same_source and usable and self._usable and elapsed < 3 * MAX_INTERVAL_S
        self._time, self._source, self._usable, self._frames = t, source, usable, (frame0, frame1)
        if not usable:
            return t, nan, nan, nan, 0.0
        if hand_over and source != _BOTH_EYES:
            self._continue_from_last(source, x, y, pupil)
        offset_x, offset_y = self._offsets[source]
        self._last = (x + offset_x, y + offset_y, pupil * self._pupil_scales[source])
        if hand_over:  # no speed may be measured across two sources
            return t, nan, nan, nan, 0.0
        return t, *self._last, rescued

    def _continue_from_last(self, source: int, x: float, y: float, pupil: float) -> None:
        last_x, last_y, last_pupil = self._last
        if hypot(last_x - x, last_y - y) < MAX_EYE_OFFSET_DEG:
            self._offsets[source] = (last_x - x, last_y - y)
        if 0.5 < last_pupil / pupil < 2:
            self._pupil_scales[source] = last_pupil / pupil
