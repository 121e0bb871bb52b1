"""What the detector answers. Pixels, origin top left, pixel centres at integers."""

from typing import NamedTuple

import numpy as np

HIT_DISTANCE_PX = 5.0


class Ellipse(NamedTuple):
    """An outline. The axes are full lengths; `angle` is the major axis in degrees from +x towards +y."""

    x: float
    y: float
    major: float
    minor: float
    angle: float


class Pupil(NamedTuple):
    x: float
    """The best guess, also where nothing was found."""
    y: float
    confidence: float
    """The chance that a pupil is visible and that its centre is within 5 px."""
    found: bool
    """True only where the answer is fit for use; False on a closed eye."""
    ellipse: Ellipse | None
    """The estimated outline, or None where nothing was found."""
    outline_support: float
    """The share of the outline, 0 to 1, that was seen as an edge. The rest is inferred."""


class LabelledImage(NamedTuple):
    """A uint8 image and its pupil: None for a closed eye; axes and angle NaN where only the centre is known."""

    gray: np.ndarray
    label: Ellipse | None
