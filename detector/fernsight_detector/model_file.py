"""The container of models: a format's name and version, a checksum, and msgpack of plain arrays."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
import numpy as np

from fernsight_detector.errors import InputError

MAX_FILE_BYTES = 64 * 2**20
_LONGEST_LIST = 8


class Format(NamedTuple):
    name: str
    version: int

    def pack(self, model: tuple[Any, ...]) -> bytes:
        body = msgpack.packb(model, default=_pack_array)
        envelope = {"format": self.name, "version": self.version, "crc32": zlib.crc32(body), "body": body}
        return bytes(msgpack.packb(envelope))

    @contextmanager
    def unpacking(self, path: Path) -> Iterator[list[Any]]:
        """Yields the model's fields. What the block trips over is the file's fault, so only read in it."""
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        try:
            require(len(content) <= MAX_FILE_BYTES, f"it is larger than {MAX_FILE_BYTES // 2**20} MB")
            require(self.name.encode() in content[:32], "it is another kind of file")
            envelope = msgpack.unpackb(content, max_array_len=0, max_map_len=8)
            require(envelope["version"] == self.version, f"its format is not version {self.version}; upgrade Fernsight")
            require(zlib.crc32(envelope["body"]) == envelope["crc32"], "its checksum is wrong")
            yield msgpack.unpackb(envelope["body"], max_array_len=_LONGEST_LIST, max_map_len=3)
        except (ValueError, TypeError, KeyError, msgpack.UnpackException) as error:
            raise InputError(f"{path} is not a usable Fernsight model: {str(error) or 'it is damaged'}") from error


def require(holds: object, cause: str) -> None:
    if not holds:
        raise InputError(cause)


def array(packed: dict[str, Any], dtype: str, shape: tuple[int, ...]) -> np.ndarray:
    require(packed["type"] == dtype and tuple(packed["shape"]) == shape, "an array has the wrong type or shape")
    values = np.frombuffer(packed["data"], dtype).reshape(shape).copy()
    require(dtype != "<f4" or (np.abs(values) < 1e6).all(), "an array holds numbers that are out of range")
    return values


def _pack_array(values: np.ndarray) -> dict[str, Any]:
    little_endian = values.dtype.newbyteorder("<")
    return {"type": little_endian.str, "shape": values.shape, "data": values.astype(little_endian).tobytes()}
