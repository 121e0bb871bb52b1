"""The container of profiles and populations: a header, a SHA-256, and a msgpack map that may hold arrays."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgpack
import numpy as np

from .errors import InputError

MAX_BYTES = 128 * 2**20
_DTYPES = ("<f8", "<f4", "<f2", "<i8", "|b1", "|u1")


class Format(NamedTuple):
    """It writes `version`, and reads that and every earlier one."""

    what: str
    version: int

    def pack(self, content: dict[str, Any]) -> bytes:
        body = msgpack.packb(content, default=_from_array)
        return self._name + bytes([self.version]) + hashlib.sha256(body).digest() + body

    @contextmanager
    def unpacking(self, data: bytes) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yields the version and the content. What the block trips over is the file's fault, so only read in it."""
        what, name = self.what, self._name
        if len(data) > MAX_BYTES:
            raise InputError(f"a {what} has at most {MAX_BYTES >> 20} MB; this has {len(data) >> 20} MB")
        if not data.startswith(name) or len(data) == len(name):
            raise InputError(f"this is not a Fernsight {what}")
        version, digest, body = data[len(name)], data[len(name) + 1 : len(name) + 33], data[len(name) + 33 :]
        if not 1 <= version <= self.version:
            raise InputError(f"the {what} has format version {version}, and this release reads up to {self.version}")
        if hashlib.sha256(body).digest() != digest:
            raise InputError(f"the {what} is damaged or cut short")
        try:
            yield version, msgpack.unpackb(body, object_hook=_to_array, max_array_len=4096, max_map_len=64)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise InputError(f"the {what} is malformed: {error}") from error

    @property
    def _name(self) -> bytes:
        return f"fernsight {self.what}\n".encode()


def _from_array(array: np.ndarray) -> dict[str, Any]:
    return {"dtype": array.dtype.str, "shape": array.shape, "data": array.tobytes()}


def _to_array(entry: dict[str, Any]) -> Any:
    if "dtype" not in entry:
        return entry
    if entry["dtype"] not in _DTYPES:
        raise InputError("an array has an unknown type")
    return np.frombuffer(entry["data"], entry["dtype"]).reshape(entry["shape"])
