"""What the identity worker and the scene worker tell each other."""

from msgspec import Struct


class ModelChoice(Struct, tag_field="kind", tag="model"):
    """model: None for the default. map: the path of an image that counts as `map`."""

    model: str | None = None
    map: str | None = None


class WorldFrame(Struct, tag_field="kind", tag="frame"):
    """As the identity shim sends it; `norm_pos` is added where a fixation is to be labelled."""

    timestamp: float
    shape: tuple[int, int, int]
    bgr: bytes
    norm_pos: tuple[float, float] | None = None


class Seen(Struct, tag_field="kind", tag="seen"):
    label: int | None
    shares: list[float]


class Problem(Struct, tag_field="kind", tag="problem"):
    problem: str
