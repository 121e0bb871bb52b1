"""What the fallback shim and the detector worker tell each other. The shim has no msgspec, and uses plain maps."""

from collections.abc import Callable

import msgspec
from msgspec import UNSET, Struct, UnsetType

from fernsight.shims.fallback import Ask
from fernsight.shims.framing import Message

Outline = tuple[float, float, float, float, float]
"""The fields of an `Ellipse`."""


class HealthyFrame(Struct):
    """The last frame that the stock detector handled, with its answer."""

    pixels: bytes
    timestamp: float
    confidence: float
    outline: Outline


class FailedFrame(Struct, tag_field="kind", tag="frame"):
    pixels: bytes
    shape: tuple[int, int]
    timestamp: float
    roi: tuple[int, int, int, int] | None
    number: int = 0
    healthy: HealthyFrame | None = None
    last_sure: Outline | None = None


class Rescue(Struct):
    outline: Outline
    diameter_measured: bool
    fit_for_calibration: bool
    outline_is_whole: bool


class Answer(Struct, tag_field="kind", tag="answer"):
    number: int
    answer: Rescue | None


class Choices(Struct, tag_field="kind", tag="settings"):
    """What the menu has changed, if anything."""

    eye: int
    rescuing: bool | UnsetType = UNSET
    model: str | UnsetType = UNSET


class MenuState(Struct, tag_field="kind", tag="settings"):
    after: Choices
    rescuing: bool
    model: str
    models: list[str]
    problem: str


class Sight(Struct, tag_field="kind", tag="sight"):
    """A frame for identity, with pixels only while those are wanted. `bus` is the URL to subscribe to."""

    bus: str
    eye: int
    timestamp: float
    from_camera: bool
    pixels: bytes | None = None
    shape: tuple[int, int] = (0, 0)


class Demand(Struct, tag_field="kind", tag="demand"):
    """How often identity wants pixels, if at all."""

    every_s: float | None


Request = FailedFrame | Choices | Sight


def without_worker(answer: Callable[[FailedFrame], Rescue | None]) -> Ask:
    """Lets a `Fallback` ask in its own process."""

    def ask(request: Message) -> Message | None:
        rescue = answer(msgspec.convert(request, FailedFrame))
        return None if rescue is None else msgspec.structs.asdict(rescue)

    return ask
