"""All that knows Pupil, ZeroMQ, vendors' files or the terminal."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fernsight.identity.events.subscriber import subscribe

__all__ = ["subscribe"]


def __getattr__(name: str) -> Any:
    # On first use, so that the command and the workers start without ZeroMQ and cryptography.
    if name == "subscribe":
        from fernsight.identity.events.subscriber import subscribe

        return subscribe
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
