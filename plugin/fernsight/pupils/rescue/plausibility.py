"""Whether a pupil is plausible after those before it. Lengths are in pupil diameters."""

import math
from typing import NamedTuple

from fernsight_detector.pupil import Ellipse

# The pupil's speed in the fastest saccade, and the noise of two detections.
_MAX_SPEED_PER_S, _SLACK = 30.0, 0.15
_MAX_SIZE_CHANGE = 1.35
# A reflection can cut off a piece that looks like a smaller pupil. Where little of the outline is seen, the
# pupil must not be smaller than the last well-measured one by more than it can have shrunk meanwhile.
_SIZE_SLACK, _SIZE_RATE_PER_S = 0.12, 0.3
_MEASURED_SUPPORT, _MEASURED_STOCK_CONFIDENCE = 0.7, 0.9
# Lashes on a closed lid can pass for a pupil, but show little outline. That tells only beside what this eye
# usually shows: in a dark, noisy image every outline is faint.
_FAINT_SUPPORT, _SHARE_OF_USUAL_SUPPORT, _USUAL_FOR_S = 0.3, 0.6, 5.0
# After this long without a pupil, the next one does not follow from the last.
_FORGET_S = 0.04
# How long a pupil must be seen before it is believed, where it does not follow from the last. After a
# blink the lid is still rising then, and the wait gives back what rescues took off the blink's start.
_SETTLE_S = 0.03
_RECENT_S = 2.0


class _Sighting(NamedTuple):
    timestamp: float
    outline: Ellipse

    def moves_to(self, later: "_Sighting") -> bool:
        elapsed, before, after = later.timestamp - self.timestamp, self.outline, later.outline
        return (
            elapsed >= 0
            and math.dist(before[:2], after[:2]) <= before.major * (_SLACK + _MAX_SPEED_PER_S * elapsed)
            and before.major / _MAX_SIZE_CHANGE <= after.major <= before.major * _MAX_SIZE_CHANGE
        )

    def shrinks_to(self, later: "_Sighting") -> bool:
        shrinkage = math.log(self.outline.major / later.outline.major)
        return shrinkage <= _SIZE_SLACK + _SIZE_RATE_PER_S * abs(later.timestamp - self.timestamp)


class Plausibility:
    """Believes a pupil that follows from the last believed one, or that has been there for a moment."""

    def __init__(self) -> None:
        self._believed: _Sighting | None = None
        self._measured: _Sighting | None = None
        self._doubted: _Sighting | None = None
        self._doubted_since = 0.0
        self._lost_since = math.inf
        self._usual_support = 0.0

    def take_over(self, stock: Ellipse, confidence: float, support: float, timestamp: float) -> None:
        """From a frame that the stock detector handled with `confidence`, and ours saw with `support`."""
        self._usual_support = max(self._usual_support, support)
        self._believe(_Sighting(timestamp, stock))
        if confidence >= _MEASURED_STOCK_CONFIDENCE:
            self._measured = self._believed

    def recent(self, timestamp: float) -> Ellipse | None:
        """Where the pupil was last seen, if that was not long ago."""
        last = self._doubted or self._believed
        return last.outline if last and 0 <= timestamp - last.timestamp <= _RECENT_S else None

    def believes(self, outline: Ellipse | None, support: float, timestamp: float) -> bool:
        """Takes each failed frame in turn; `outline` is None where no pupil was seen."""
        seen = _Sighting(timestamp, outline) if outline else None
        is_measured = support >= _MEASURED_SUPPORT
        is_a_piece = seen and not is_measured and self._measured and not self._measured.shrinks_to(seen)
        if is_a_piece or self._is_faint(support, timestamp):
            seen = None
        self._lost_since = min(self._lost_since, timestamp)
        if not (seen and self._doubted and self._doubted.moves_to(seen)):
            self._doubted_since = timestamp
        self._doubted = seen
        if seen is None:
            return False
        last = self._believed if timestamp - self._lost_since <= _FORGET_S else None
        follows = last and last.moves_to(seen) and (is_measured or last.shrinks_to(seen))
        if not follows and timestamp - self._doubted_since < _SETTLE_S:
            return False
        self._believe(seen)
        if is_measured:
            self._measured = seen
        self._usual_support += 0.1 * (support - self._usual_support)
        return True

    def _is_faint(self, support: float, timestamp: float) -> bool:
        if self._believed is None or abs(timestamp - self._believed.timestamp) > _USUAL_FOR_S:
            self._usual_support = 0.0
        return support < min(_FAINT_SUPPORT, _SHARE_OF_USUAL_SUPPORT * self._usual_support)

    def _believe(self, seen: _Sighting) -> None:
        self._believed, self._doubted, self._lost_since = seen, None, math.inf
