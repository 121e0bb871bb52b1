"""Between the typed messages of workers and the plain maps that cross a pipe."""

from typing import Any

import msgspec

from fernsight.shims.framing import Message


def plain(message: msgspec.Struct) -> Message:
    return msgspec.to_builtins(message, builtin_types=(bytes,))


def typed(message: Message, kinds: Any) -> Any:
    """`kinds` is a message's class, or a union of them."""
    return msgspec.convert(message, kinds)
