"""What the eye window's menu sets. Each eye has its own file, out of the reach of Pupil's bus."""

from pathlib import Path
from typing import Literal

import msgspec

from fernsight.files import read_limited, write_private
from fernsight.paths import home, models_folder
from fernsight.settings import MAX_SETTINGS_BYTES


class FallbackSettings(msgspec.Struct, frozen=True):
    rescuing: bool = True
    model: str = ""  # the name of a file in the models folder; empty for the shipped model
    version: Literal[1] = 1


def load_fallback_settings(eye_id: int) -> FallbackSettings:
    path = _path(eye_id)
    try:
        return msgspec.json.decode(read_limited(path, MAX_SETTINGS_BYTES), type=FallbackSettings)
    except FileNotFoundError:
        return FallbackSettings()
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"{path.name} is damaged ({error})") from error


def save_fallback_settings(eye_id: int, settings: FallbackSettings) -> None:
    write_private(_path(eye_id), msgspec.json.format(msgspec.json.encode(settings)) + b"\n")


def adapted_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(models_folder().glob("[!.]*.ferns"))}


def _path(eye_id: int) -> Path:
    return home() / f"fallback-eye{eye_id:d}.json"
