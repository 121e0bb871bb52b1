"""Makes rescued outlines carry on from the stock detector's, so that no hand-over looks like a saccade.

Points are complex numbers, x + iy, in pixels.
"""

import math

from fernsight_detector.jitter import damped
from fernsight_detector.pupil import Ellipse

_MAX_SIZE_DIFFERENCE = 0.15
# Just before it fails, the stock detector is often a little off itself. What was learnt then soon fades.
_SURE_STOCK, _FADE_S = 0.95, 0.15
# With this share of the outline seen, an answer is as steady as the stock detector's and is left as it is.
_STEADY_SUPPORT = 0.9
# With none of it seen, steps up to this many diameters are taken for noise, and are followed this slowly.
_NOISE, _FOLLOW_S = 0.12, 0.5
_MAX_GAP_S = 0.05


class Alignment:
    def __init__(self) -> None:
        self._lasting, self._scale = 0j, 1.0
        self._fading, self._learnt_at = 0j, 0.0
        self._centre, self._timestamp = 0j, -math.inf

    def take_over(self, stock: Ellipse, stock_confidence: float, ours: Ellipse, timestamp: float) -> None:
        """Learns from a frame that both detectors saw."""
        self._centre, self._timestamp = complex(stock.x, stock.y), timestamp
        offset, scale = self._centre - complex(ours.x, ours.y), stock.major / ours.major
        if stock_confidence >= _SURE_STOCK and abs(scale - 1) <= _MAX_SIZE_DIFFERENCE:
            self._lasting, self._scale = offset, scale
        self._fading, self._learnt_at = offset - self._lasting, timestamp

    def align(self, outline: Ellipse, support: float, timestamp: float) -> Ellipse:
        """The outline as the stock detector would have given it. A saccade passes with no delay."""
        fading = self._fading * math.exp(-abs(timestamp - self._learnt_at) / _FADE_S)
        centre = complex(outline.x, outline.y) + self._lasting + fading
        elapsed, hidden = timestamp - self._timestamp, 1 - support / _STEADY_SUPPORT
        if 0 < elapsed <= _MAX_GAP_S and hidden > 0:
            hold = math.exp(-elapsed / (hidden * _FOLLOW_S))
            centre = damped(centre, self._centre, hidden * _NOISE * outline.major, hold)
        self._centre, self._timestamp = centre, timestamp
        return Ellipse(
            centre.real, centre.imag, outline.major * self._scale, outline.minor * self._scale, outline.angle
        )
