"""Messages between a shim and its worker: a four-byte length, then a msgpack map."""

import struct
from typing import IO, Any, Dict, Optional

import msgpack

Message = Dict[str, Any]

MAX_MESSAGE_BYTES = 32 * 1024 * 1024
# The supervisor asks with this and the worker's loop echoes it, which shows that the loop is turning.
PING = {"kind": "ping"}

_LENGTH = struct.Struct("<I")


def encode(message: Message) -> bytes:
    body = msgpack.packb(message, use_bin_type=True)
    _check_length(len(body))
    return _LENGTH.pack(len(body)) + body


def write(stream: IO[bytes], encoded: bytes) -> None:
    """Writes all of an encoded message to an unbuffered stream, which may take only a part at a time."""
    rest = memoryview(encoded)
    while rest:
        rest = rest[stream.write(rest) :]


def read(stream: IO[bytes]) -> Optional[Message]:
    """Waits for the next message. None at the end of the stream; ValueError on anything else."""
    header = _read_exactly(stream, _LENGTH.size)
    if header is None:
        return None
    (length,) = _LENGTH.unpack(header)
    _check_length(length)
    body = _read_exactly(stream, length)
    if body is None:
        return None
    try:
        message = msgpack.unpackb(body, raw=False)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise ValueError("a message is not valid msgpack") from error
    if not isinstance(message, dict):
        raise ValueError("a message is not a map")
    return message


def _check_length(length: int) -> None:
    if length > MAX_MESSAGE_BYTES:
        raise ValueError(f"a message of {length} bytes is over the limit of {MAX_MESSAGE_BYTES}")


def _read_exactly(stream: IO[bytes], count: int) -> Optional[bytes]:
    parts = []
    while count:
        part = stream.read(count)
        if not part:
            return None
        parts.append(part)
        count -= len(part)
    return b"".join(parts)
