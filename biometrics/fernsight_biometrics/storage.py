"""The container of profiles and populations: a header, a SHA-256, and a msgpack map that may hold arrays."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

import msgpack
import numpy as np

MAX_BYTES = 128 * 2**20
_VERSION = 1
_DTYPES = ("<f8", "<f4", "<f2", "<i8", "|b1")

Stored = TypeVar("Stored")


def pack(what: str, content: dict[str, Any]) -> bytes:
    body = msgpack.packb(content, default=_from_array)
    return _name(what) + bytes([_VERSION]) + hashlib.sha256(body).digest() + body


def unpack(what: str, data: bytes, build: Callable[[dict[str, Any]], Stored]) -> Stored:
    """Whatever is wrong with the bytes, or with what `build` finds in them, is a ValueError that says so."""
    name = _name(what)
    if len(data) > MAX_BYTES:
        raise ValueError(f"a {what} has at most {MAX_BYTES >> 20} MB; this has {len(data) >> 20} MB")
    if not data.startswith(name) or len(data) == len(name):
        raise ValueError(f"this is not a Fernsight {what}")
    version, digest, body = data[len(name)], data[len(name) + 1 : len(name) + 33], data[len(name) + 33 :]
    if version != _VERSION:
        raise ValueError(f"the {what} has format version {version}, and this release reads {_VERSION}")
    if hashlib.sha256(body).digest() != digest:
        raise ValueError(f"the {what} is damaged or cut short")
    try:
        return build(msgpack.unpackb(body, object_hook=_to_array, max_array_len=4096, max_map_len=64))
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise ValueError(f"the {what} is malformed: {error}") from error


def _name(what: str) -> bytes:
    return f"fernsight {what}\n".encode()


def _from_array(array: np.ndarray) -> dict[str, Any]:
    return {"dtype": array.dtype.str, "shape": array.shape, "data": array.tobytes()}


def _to_array(entry: dict[str, Any]) -> Any:
    if "dtype" not in entry:
        return entry
    if entry["dtype"] not in _DTYPES:
        raise ValueError("an array has an unknown type")
    return np.frombuffer(entry["data"], entry["dtype"]).reshape(entry["shape"])
