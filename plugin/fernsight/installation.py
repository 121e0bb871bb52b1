"""Puts the shims where Pupil's apps look for plugins, and takes them away again."""

import shutil
import sys
import tempfile
from pathlib import Path

from fernsight.paths import home
from fernsight.shims.installation import FILE_NAME, Installation

APPS = ("capture", "player", "service")
PACKAGE = "fernsight_shims"
SHIMS = Path(__file__).with_name("shims")


def install_shims(plugins: Path) -> None:
    """Copies the shims into one plugins folder, in place of any older ones."""
    plugins.mkdir(parents=True, exist_ok=True)
    record = Installation(sys.executable, str(home().absolute()))
    with tempfile.TemporaryDirectory(dir=plugins.parent) as staging:
        staged = Path(staging, PACKAGE)
        shutil.copytree(SHIMS, staged, ignore=shutil.ignore_patterns("__pycache__"))
        (staged / FILE_NAME).write_text(record.to_json(), encoding="utf-8")
        if (plugins / PACKAGE).exists():
            shutil.rmtree(plugins / PACKAGE)
        staged.rename(plugins / PACKAGE)
