"""Sets Fernsight up with nothing but Python. Without options: installs into Pupil, or upgrades."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
# Pupil starts its workers from the first, so the checkout can move, and a demo or a test never alters them.
INSTALLED = Path.home() / ".fernsight" / "environment"
DEVELOPMENT = CHECKOUT / ".venv"
PINS = CHECKOUT / "constraints.txt"
COMMAND_LINK = Path.home() / ".local" / "bin" / "fernsight"
WINDOWS = sys.platform == "win32"


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def run(environment: Path, *arguments: object, quiet: bool = False, cwd: "Path | None" = None) -> int:
    """Runs the environment's Python, and returns its exit code."""
    output = subprocess.DEVNULL if quiet else None
    # These would hide from pip what the environment lacks, slow every start, and on macOS lead to another Python.
    dropped = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "__PYVENV_LAUNCHER__")
    variables = {name: value for name, value in os.environ.items() if name not in dropped}
    command = [str(program(environment, "python")), *map(str, arguments)]
    return subprocess.call(command, stdout=output, stderr=output, cwd=cwd, env=variables)


def is_usable(environment: Path) -> bool:
    """Whether it still starts, which an upgrade of the system can end, and has the Python that runs this script."""
    build = "sys.version_info[:2], sysconfig.get_platform()"
    check = f"import pip, sys, sysconfig; sys.exit(({build}) != {sys.version_info[:2], sysconfig.get_platform()})"
    return program(environment, "python").exists() and not run(environment, "-c", check, quiet=True)


def prepare(environment: Path, *requirement: object) -> None:
    print(f"Setting up {environment} ...", flush=True)
    if not is_usable(environment):
        try:
            venv.create(environment, clear=True, symlinks=not WINDOWS, with_pip=True)
        except subprocess.CalledProcessError:
            sys.exit("This Python cannot make an environment. On Debian or Ubuntu: apt install python3-venv")
    pip: tuple[str, ...] = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile")
    pip += ("--only-binary=:all:", "--constraint", str(PINS))
    if run(environment, *pip, *requirement):
        sys.exit(
            "pip could not install Fernsight; its message above says why. For older systems see docs/installing.md."
        )
    # Pupil's own detector. It asks for a second OpenCV, which would overwrite ours, and has few wheels.
    stock = ["pupil-detectors"] if WINDOWS else ["pupil-detectors", "cysignals"]
    if run(environment, *pip, "--no-deps", *stock, quiet=True):
        print("Left out pupil-detectors, which is built only for Python 3.11 on x86-64. The plugins work without it.")


def link_command() -> None:
    command = program(INSTALLED, "fernsight")
    if not WINDOWS and not os.path.lexists(COMMAND_LINK):
        COMMAND_LINK.parent.mkdir(parents=True, exist_ok=True)
        COMMAND_LINK.symlink_to(command)
    if Path(shutil.which("fernsight") or "").resolve() != command.resolve():
        print(f"The `fernsight` command is not on your PATH. It is {command}")


def install(source_option: "list[str]") -> int:
    prepare(INSTALLED, CHECKOUT)
    run(INSTALLED, "-m", "compileall", "-j0", "-x", r"[/\\]tests[/\\]", INSTALLED, quiet=True)  # pip would use one core
    code = run(INSTALLED, "-P", "-m", "fernsight", "install", *source_option)
    if code == 0:
        link_command()
    return code


def uninstall(source_option: "list[str]") -> int:
    if not INSTALLED.exists():
        print(f"There is no {INSTALLED}. After an install with pip, run `fernsight uninstall`.")
        return 0
    if not program(INSTALLED, "python").exists() or run(INSTALLED, "-m", "fernsight", "--help", quiet=True):
        prepare(INSTALLED, CHECKOUT)
    if code := run(INSTALLED, "-P", "-m", "fernsight", "uninstall", *source_option):
        return code
    if COMMAND_LINK.is_symlink() and COMMAND_LINK.resolve() == program(INSTALLED, "fernsight").resolve():
        COMMAND_LINK.unlink()
    shutil.rmtree(INSTALLED)
    if not any(INSTALLED.parent.iterdir()):
        INSTALLED.parent.rmdir()
    print(f"Removed {INSTALLED}")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    job = parser.add_mutually_exclusive_group()
    job.add_argument("--demo", action="store_true", help="show both plugins on simulated data, without Pupil")
    job.add_argument("--test", action="store_true", help="run the tests")
    job.add_argument("--uninstall", action="store_true", help="remove what was installed; profiles stay")
    parser.add_argument("--pupil-source", type=Path, metavar="DIR", help="a checkout of Pupil to install into")
    options = parser.parse_args()
    newest = 13 if sys.platform == "darwin" and platform.machine() == "x86_64" else 14  # numba has left Intel Macs
    if not (3, 11) <= sys.version_info[:2] <= (3, newest):
        parser.error(f"Fernsight needs Python 3.11 to 3.{newest} here, and this is {platform.python_version()}")
    if options.pupil_source and (options.demo or options.test):
        parser.error("--demo and --test touch no Pupil folder, so they take no --pupil-source")
    if options.demo:
        prepare(DEVELOPMENT, "--editable", CHECKOUT)
        return run(DEVELOPMENT, "-P", "-m", "fernsight", "demo")
    if options.test:
        prepare(DEVELOPMENT, "--editable", f"{CHECKOUT}[test]")
        return run(
            DEVELOPMENT, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", cwd=CHECKOUT
        )
    # Both are checked again by `fernsight install`; here they save a wait, and files that root would own.
    if sys.platform != "win32" and os.geteuid() == 0 and os.environ.get("SUDO_UID", "0") != "0":
        parser.error("run this without sudo, even if Capture runs with it")
    if options.pupil_source and not (options.pupil_source / "pupil_src" / "main.py").is_file():
        parser.error(f"{options.pupil_source} is not a checkout of Pupil: it has no pupil_src/main.py")
    source_option = [f"--pupil-source={options.pupil_source}"] if options.pupil_source else []
    return uninstall(source_option) if options.uninstall else install(source_option)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"install.py: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
