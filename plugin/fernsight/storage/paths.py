"""Where Fernsight keeps what belongs to the user."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """The folder of profiles, keys, settings and adapted models. FERNSIGHT_HOME moves it."""
    return Path(os.environ.get("FERNSIGHT_HOME") or user_data_path("fernsight", appauthor=False))


def models_folder() -> Path:
    """The detector models that the eye window's menu offers beside the shipped one."""
    return home() / "models"
