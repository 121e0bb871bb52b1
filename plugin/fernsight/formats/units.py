"""The units of a plain table of gaze."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Units:
    """What the user states about a plain table whose header does not."""

    time: str | None = None  # s, ms, us or ns
    gaze: str | None = None  # deg or rad (y up); px (y down); norm (0 to 1, y up)
    pixels_per_degree: float | None = None
