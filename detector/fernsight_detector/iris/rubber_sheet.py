"""Where the columns of a strip lie: from the pupil's edge to the limbus, after Daugman's rubber sheet.

Off axis, refraction shifts the pupil within the limbus, and a ray from its centre crosses other fibres than from the
front. So a column ends nearer to its own angle about the limbus's centre.
"""

import numpy as np

from fernsight_detector.iris import rays
from fernsight_detector.kernels import kernel

# Neither the limbus's centre nor the pupil's flatness is measured exactly, so each is believed in part.
_SHARE_OF_OFFSET, _DOUBT_OF_FLATNESS = 0.35, 0.3


@kernel(fastmath=True, error_model="numpy")
def columns(frame: np.ndarray, limbus: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Starts and spans (2, columns) in the pupil's frame, and the turns from `basis` at both ends, in radians."""
    flat_cos, flat_sin = (frame[2] - frame[4]) / (frame[2] + frame[4]), 2 * frame[3] / (frame[2] + frame[4])
    turns, turned = np.empty((2, basis.shape[1])), np.ones((2, *basis.shape))
    for column in range(basis.shape[1]):
        _, cos, sin, cos_2, sin_2 = basis[:, column]
        turns[0, column] = _DOUBT_OF_FLATNESS * (flat_cos * sin_2 - flat_sin * cos_2)
        turns[1, column] = turns[0, column] + _SHARE_OF_OFFSET * (limbus[2] * cos - limbus[1] * sin)
        for end in range(2):
            length = np.sqrt(1 + turns[end, column] ** 2)  # The turns are small.
            x, y = (cos - turns[end, column] * sin) / length, (sin + turns[end, column] * cos) / length
            turned[end, 1, column], turned[end, 2, column] = x, y
            turned[end, 3, column], turned[end, 4, column] = x * x - y * y, 2 * x * y
    starts = turned[0, 1:3]
    return starts, turned[1, 1:3] * rays.limbus_radii(limbus, turned[1]) - starts, turns
