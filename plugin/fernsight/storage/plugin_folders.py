"""Puts the shims where Pupil's apps look for plugins, and takes them away again."""

import contextlib
import os
import shutil
import sys
from pathlib import Path

import msgspec

from fernsight.errors import InputError
from fernsight.shims.installation import FILE_NAME, Installation
from fernsight.storage.files import partial_beside, write_private
from fernsight.storage.paths import home

APPS = ("capture", "player", "service")
PACKAGE = "fernsight_shims"
SHIMS = Path(__file__).parents[1] / "shims"


class _Record(msgspec.Struct):
    plugin_folders: list[str]
    version: int = 1


def this_installation() -> Installation:
    return Installation(sys.executable, str(home().absolute()))


def plugin_folders(pupil_source: Path | None) -> list[Path]:
    """Those of Pupil's downloadable apps, or those of a checkout."""
    if pupil_source is None:
        return [Path.home() / f"pupil_{app}_settings" / "plugins" for app in APPS]
    if not (pupil_source / "pupil_src" / "main.py").is_file():
        raise InputError(f"{pupil_source} is not a checkout of Pupil: it has no pupil_src/main.py")
    return [pupil_source.absolute() / f"{app}_settings" / "plugins" for app in APPS]


def installed_folders() -> list[Path]:
    """The plugins folders that hold shims now."""
    record = home() / "installed.json"
    try:
        recorded = msgspec.json.decode(record.read_bytes(), type=_Record).plugin_folders
    except FileNotFoundError:
        recorded = []
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{record} is damaged; delete it, and install again") from error
    candidates = dict.fromkeys([*map(Path, recorded), *plugin_folders(None)])
    return [plugins for plugins in candidates if (plugins / PACKAGE).is_dir()]


def install(pupil_source: Path | None) -> list[Path]:
    """Also upgrades the shims of earlier installs, which share the workers. Returns all the folders."""
    if sys.platform != "win32" and os.geteuid() == 0 and os.environ.get("SUDO_UID", "0") != "0":
        raise InputError("install without sudo, even if Capture runs with it, or root will own your profiles")
    folders = list(dict.fromkeys(plugin_folders(pupil_source) + installed_folders()))
    write_private(home() / "installed.json", msgspec.json.encode(_Record(list(map(str, folders)))))
    for plugins in folders:
        try:
            install_shims(plugins)
        except PermissionError as error:
            raise PermissionError(_not_ours(plugins)) from error
    return folders


def install_shims(plugins: Path) -> None:
    """Copies the shims into one plugins folder, in place of any older ones."""
    plugins.mkdir(parents=True, exist_ok=True)
    # Not inside `plugins`, of which Pupil imports every entry.
    staging = partial_beside(plugins.resolve())
    try:
        staged = staging / PACKAGE
        staged.mkdir(parents=True)
        for module in SHIMS.glob("*.py"):
            shutil.copyfile(module, staged / module.name)
        (staged / FILE_NAME).write_text(this_installation().to_json(), encoding="utf-8")
        (staged / "__pycache__").mkdir()  # If Capture made it, under sudo, the user could not empty it.
        if (plugins / PACKAGE).exists():
            (plugins / PACKAGE).rename(staging / "replaced")
        staged.rename(plugins / PACKAGE)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def uninstall(pupil_source: Path | None) -> list[Path]:
    """Removes the shims from everywhere, and keeps profiles, settings and the key. Returns the folders."""
    candidates = dict.fromkeys(installed_folders() + plugin_folders(pupil_source))
    folders = [plugins for plugins in candidates if (plugins / PACKAGE).is_dir()]
    for plugins in folders:
        try:
            shutil.rmtree(plugins / PACKAGE)
        except PermissionError as error:
            raise PermissionError(_not_ours(plugins)) from error
        with contextlib.suppress(OSError):  # These go only if they are empty: Pupil has never run here.
            if list(plugins.parent.iterdir()) == [plugins]:
                plugins.rmdir()
                plugins.parent.rmdir()
    (home() / "installed.json").unlink(missing_ok=True)
    return folders


def _not_ours(plugins: Path) -> str:
    mend = f'If Pupil made it under sudo, run: sudo chown -R "$USER" "{plugins.parent}"'
    return f"cannot change {plugins}. {'Close Pupil, and try again' if sys.platform == 'win32' else mend}"
