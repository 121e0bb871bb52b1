"""What the eye window's menu sets. Each eye has its own file, out of the reach of Pupil's bus."""

from pathlib import Path
from typing import Literal

import msgspec

from fernsight.storage.paths import home, models_folder
from fernsight.storage.settings_file import read_settings, write_settings


class FallbackSettings(msgspec.Struct, frozen=True):
    rescuing: bool = True
    model: str = ""  # the name of a file in the models folder; empty for the shipped model
    version: Literal[1] = 1


def load_fallback_settings(eye_id: int) -> FallbackSettings:
    return read_settings(_path(eye_id), FallbackSettings)


def save_fallback_settings(eye_id: int, settings: FallbackSettings) -> None:
    write_settings(_path(eye_id), settings)


def adapted_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(models_folder().glob("[!.]*.ferns"))}


def _path(eye_id: int) -> Path:
    return home() / f"fallback-eye{eye_id:d}.json"
