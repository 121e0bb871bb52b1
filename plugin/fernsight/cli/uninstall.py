from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    pupil_source: Annotated[
        Path | None, Option(help="A checkout to clear too, if it was moved since the install.")
    ] = None,
) -> None:
    """Take both plugins out of Pupil. Profiles, settings and the key stay."""
    from fernsight.storage.paths import home
    from fernsight.storage.plugin_folders import uninstall

    folders = uninstall(pupil_source)
    print("\n".join(f"Removed the plugins from {folder}" for folder in folders) or "No plugins were installed.")
    if home().is_dir():
        print(f"Profiles, settings and the key stay in {home()}")
