"""All that knows Pupil, ZeroMQ, vendors' files or the terminal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fernsight.identity.events.subscriber import subscribe
    from fernsight.pupils.iris_samples import read_eyes

__all__ = ["read_eyes", "subscribe"]
_MODULES = {"read_eyes": "fernsight.pupils.iris_samples", "subscribe": "fernsight.identity.events.subscriber"}


def __getattr__(name: str) -> Any:
    # On first use, so that the command and the workers start without the libraries of either.
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
