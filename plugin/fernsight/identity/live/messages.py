"""What the identity shim and its worker tell each other. The shim has no msgspec, and uses plain maps.

Each `sent` is Unix time. `who` is a profile's name or id.
"""

from typing import Any, Literal

from msgspec import Struct

Role = Literal["owner", "colleague", "wearing"]
Stage = Literal["iris", "gaze", "adding"]


class _Message(Struct, tag_field="kind"):
    pass


class HostReport(_Message, tag="host"):
    """bus: the URL to subscribe to. camera: the world's intrinsics, as Pupil stores them. clock: Pupil time."""

    bus: str
    camera: dict[str, Any] | None
    clock: float
    sent: float


class Enrol(_Message, tag="enrol"):
    who: str
    role: Role
    with_iris: bool = False


class Finish(_Message, tag="finish"):
    pass


class Cancel(_Message, tag="cancel"):
    pass


class Expect(_Message, tag="expect"):
    who: str


class Identify(_Message, tag="identify"):
    pass


class SwitchScene(_Message, tag="scene"):
    on: bool


class Delete(_Message, tag="delete"):
    who: str


Command = Enrol | Finish | Cancel | Expect | Identify | SwitchScene | Delete


class Publish(_Message, tag="event"):
    event: dict[str, Any]
    sent: float


class FrameWanted(_Message, tag="look"):
    pass


class Progress(Struct):
    name: str
    stage: Stage
    usable_s: float
    target_s: float
    recording: bool


class Status(_Message, tag="status"):
    """All that the menu shows. profiles: id and name of each. `sent` is that of the verdict."""

    profiles: list[tuple[str, str]]
    without_iris: list[str]
    expected: str | None
    identify: bool
    scene: bool
    enrolment: Progress | None
    notice: str
    state: str = "uncertain"
    user: str | None = None
    trust: float = 0.0
    explanation: str = ""
    scene_status: str = ""
    sent: float = 0.0
