"""Whom the identity plugin expects. This lives in Fernsight's own file, out of the reach of Pupil's bus."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from fernsight.storage.files import home_lock
from fernsight.storage.paths import home
from fernsight.storage.settings_file import read_settings, write_settings


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    expected: str | None = None  # a profile's id
    identify: bool = False  # say who of the enrolled is wearing it, and not whether it is the expected one
    method: Literal["fernsight", "paper"] = "fernsight"
    scene: bool = False  # label what is looked at
    scene_model: str | None = None  # a name on Hugging Face, or a folder; None is the default model
    scene_map: str | None = None  # the path of an image that counts as `map`
    trust_any_eye_source: bool = False  # also a video file or a stream, which anyone on the bus can start
    version: Literal[1] = 1


def settings_path() -> Path:
    return home() / "settings.json"


def load_settings() -> Settings:
    return read_settings(settings_path(), Settings)


def change_settings(**changes: Any) -> None:
    with home_lock():
        write_settings(settings_path(), msgspec.structs.replace(load_settings(), **changes))
