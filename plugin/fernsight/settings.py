"""Whom the identity plugin expects. This lives in Fernsight's own file, out of the reach of Pupil's bus."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from fernsight.files import home_lock, read_limited, write_private
from fernsight.paths import home

MAX_SETTINGS_BYTES = 100_000


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    expected: str | None = None  # a profile's id
    identify: bool = False  # say who of the enrolled is wearing it, and not whether it is the expected one
    method: Literal["fernsight", "paper"] = "fernsight"
    scene: bool = False  # label what is looked at
    scene_model: str | None = None  # a name on Hugging Face, or a folder; None is the default model
    scene_map: str | None = None  # the path of an image that counts as `map`
    version: Literal[1] = 1


def settings_path() -> Path:
    return home() / "settings.json"


def load_settings() -> Settings:
    path = settings_path()
    try:
        return msgspec.json.decode(read_limited(path, MAX_SETTINGS_BYTES), type=Settings)
    except FileNotFoundError:
        return Settings()
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"{path} is damaged ({error}); mend or delete it") from error


def change_settings(**changes: Any) -> None:
    with home_lock():
        changed = msgspec.structs.replace(load_settings(), **changes)
        write_private(settings_path(), msgspec.json.format(msgspec.json.encode(changed)) + b"\n")
