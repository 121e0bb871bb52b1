from itertools import chain
from typing import Annotated

from typer import Exit, Option


def command(
    port: Annotated[int, Option(min=1, max=65535, help="Pupil Remote's port on this machine.")] = 50020,
    start: Annotated[
        bool, Option("--start", help="Switch the identity plugin on if it is off. Service has no menu for it.")
    ] = False,
) -> None:
    """Check the install, the workers, the profiles and a running Pupil, and say how to mend what is wrong."""
    from fernsight.doctor.findings import report
    from fernsight.doctor.running import check_pupil
    from fernsight.doctor.setup import check_profiles, check_shims, check_workers, installation_in_use

    checks = check_shims(), check_workers(installation_in_use()), check_profiles(), check_pupil(port, start)
    if not report(chain(*checks)):
        raise Exit(1)
