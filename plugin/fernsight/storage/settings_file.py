"""Settings as a small JSON file, which users may edit."""

from pathlib import Path
from typing import TypeVar

import msgspec

from fernsight.errors import InputError
from fernsight.storage.files import read_limited, write_private

MAX_SETTINGS_BYTES = 100_000

Stored = TypeVar("Stored", bound=msgspec.Struct)


def read_settings(path: Path, kind: type[Stored]) -> Stored:
    """The defaults, where there is no file."""
    try:
        return msgspec.json.decode(read_limited(path, MAX_SETTINGS_BYTES), type=kind)
    except FileNotFoundError:
        return kind()
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({error}); mend or delete it") from error


def write_settings(path: Path, settings: msgspec.Struct) -> None:
    write_private(path, msgspec.json.format(msgspec.json.encode(settings)) + b"\n")
