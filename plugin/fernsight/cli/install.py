from pathlib import Path
from typing import Annotated

from typer import Exit, Option

NEXT_STEPS = """
Start Pupil Capture, or restart it.
  The fallback is on by itself: see "Fernsight Fallback" in each eye window.
  For identity, open the world window's Plugin Manager and switch on "Fernsight Identity".
  Then open its ID menu, type a name and press "Enrol the owner".
If anything seems wrong, run `fernsight doctor` while Pupil is open."""


def command(
    pupil_source: Annotated[
        Path | None, Option(help="A checkout of Pupil to install into.", show_default="the downloaded apps")
    ] = None,
) -> None:
    """Put both plugins into Pupil Capture, Player and Service, or upgrade them there."""
    from fernsight.doctor.findings import report
    from fernsight.doctor.setup import check_shims, check_workers
    from fernsight.storage.plugin_folders import install, this_installation

    install(pupil_source)
    healthy = report(check_shims())
    print("Starting the workers. The first time, this compiles their kernels.", flush=True)
    if not (report(check_workers(this_installation())) and healthy):
        raise Exit(1)
    print(NEXT_STEPS)
