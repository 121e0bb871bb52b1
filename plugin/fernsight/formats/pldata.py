"""Pupil's `.pldata` files: msgpack pairs of a topic and a datum, which is itself msgpack."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack

from fernsight.errors import InputError
from fernsight.formats.messages import NESTED_DATUM

MAX_RECORD_BYTES = 16_000_000
MAX_NESTING = 4
_PAIR = b"\x92"


def read_pldata(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each record's topic and payload, in the file's order. One that a crash cut off is left out."""
    with path.open("rb") as file:
        if file.peek(1)[:1] not in (_PAIR, b""):
            raise InputError(f"{path} is not a pldata file")
        records = msgpack.Unpacker(
            file, use_list=False, max_buffer_size=MAX_RECORD_BYTES, max_array_len=2, max_map_len=0
        )
        try:
            for record in records:
                if record == 0:  # after a loss of power, the file system leaves zeros at the end
                    _expect_zeros(path, records.tell())
                    return
                topic, payload = record
                if type(topic) is not str or type(payload) is not bytes:
                    raise ValueError
                yield topic, payload
        except (ValueError, TypeError, msgpack.UnpackException) as error:
            raise InputError(f"{path} is damaged near byte {records.tell()}") from error


def _expect_zeros(path: Path, start: int) -> None:
    with path.open("rb") as file:
        file.seek(start)
        while block := file.read(1 << 20):
            if block.strip(b"\0"):
                raise ValueError


def unpack_datum(payload: bytes, nesting: int = 0) -> dict[str, Any]:
    """A datum as Pupil sends it, with the data that Player nests in it opened."""

    def nested(code: int, content: bytes) -> dict[str, Any]:
        if code != NESTED_DATUM or nesting == MAX_NESTING:
            raise InputError("unknown or too deeply nested extension")
        return unpack_datum(content, nesting + 1)

    try:
        datum = msgpack.unpackb(payload, ext_hook=nested, strict_map_key=False)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise InputError("a datum is damaged") from error
    if not isinstance(datum, dict):
        raise InputError("a datum is not a map")
    return datum
