"""What can be checked without Pupil: the shims, the workers and the profiles."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from fernsight.doctor.findings import Finding
from fernsight.errors import bad_input
from fernsight.shims.detector_client import WORKER
from fernsight.shims.identity_link import IdentityLink
from fernsight.shims.installation import Installation, read_installation
from fernsight.shims.supervisor import Supervisor
from fernsight.storage.plugin_folders import PACKAGE, SHIMS, installed_folders, this_installation

REINSTALL = "Run `python install.py` again, and restart Pupil."
NO_BUS = "inproc://none"


def check_shims() -> Iterator[Finding]:
    folders = installed_folders()
    if not folders:
        mend = "Run `python install.py`, with `--pupil-source DIR` if you run Pupil from a checkout."
        yield Finding("FAULT", "The plugins are not installed in Pupil.", mend)
    for plugins in folders:
        yield _check_folder(plugins)


def _check_folder(plugins: Path) -> Finding:
    package, here = plugins / PACKAGE, this_installation()
    try:
        recorded = read_installation(package)
        same = all(module.read_bytes() == (package / module.name).read_bytes() for module in SHIMS.glob("*.py"))
    except (OSError, ValueError) as error:
        return Finding("FAULT", f"The plugins in {plugins} are incomplete: {error}", REINSTALL)
    if not same:
        return Finding("FAULT", f"The plugins in {plugins} are from another release, or edited.", REINSTALL)
    if not Path(recorded.python).is_file():
        return Finding("FAULT", f"The plugins in {plugins} need {recorded.python}, which is gone.", REINSTALL)
    if recorded.home != here.home:
        what = f"The plugins in {plugins} keep profiles in {recorded.home}, and this command in {here.home}."
        return Finding("FAULT", what, "Set FERNSIGHT_HOME as it was at the install, or install again.")
    return Finding("ok", f"The plugins are in {plugins}")


def installation_in_use() -> Installation:
    """The one from which Pupil would start the workers, and failing that, this one."""
    for plugins in installed_folders():
        with contextlib.suppress(OSError, ValueError):
            return read_installation(plugins / PACKAGE)
    return this_installation()


def check_workers(installation: Installation) -> Iterator[Finding]:
    """Starts both as Pupil would. Neither is ready before it has run its kernels."""
    began = time.monotonic()
    waiting = {
        "detector": Supervisor(WORKER, locate=lambda: installation),
        "identity": IdentityLink(NO_BUS, NO_BUS, time.monotonic, lambda: None, lambda: installation).worker,
    }
    while waiting:
        time.sleep(0.02)
        for name, worker in list(waiting.items()):
            if worker.ready:
                yield Finding("ok", f"The {name} worker was ready in {time.monotonic() - began:.1f} s.")
            elif worker.problem:
                yield Finding("FAULT", f"The {name} worker does not start: {worker.problem}", REINSTALL)
            else:
                continue
            waiting.pop(name).close()


def check_profiles() -> Iterator[Finding]:
    from fernsight.identity.profiles import ProfileStore
    from fernsight.identity.settings import load_settings
    from fernsight_biometrics import assess

    store = ProfileStore()
    yield from (Finding("FAULT", f"The {problem}.") for problem in store.damaged())
    try:
        settings = load_settings()
        if not store.entries():
            yield Finding("note", "Nobody is enrolled.", "Use the world window's ID menu, or `fernsight enroll`.")
        elif settings.identify:
            yield Finding("ok", f"Identification is on, among {len(store.entries())} people.")
        elif settings.expected is None:
            yield Finding("FAULT", "Nobody is expected.", "Choose in the ID menu, or with `fernsight profiles`.")
        else:
            name = store.find(settings.expected).name
            assessment = assess(store.load(settings.expected), store.profiles())
            if assessment.can_verify:
                yield Finding("ok", f"{name!r} is expected, and can be verified.")
            else:
                yield Finding("note", f"{name!r} is expected, but cannot be verified yet.", assessment.advice)
    except bad_input() as error:
        yield Finding("FAULT", f"Identity cannot work: {error}.")
