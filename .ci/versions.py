"""Installs the last commit with pip, outside the checkout, at the lowest and at the newest versions that are allowed.

Each is installed from a wheel and from a git URL, and runs the demo and `detect`; the wheel also runs the tests.
The lowest versions have wheels for Python 3.11 only, and some of the newest need a later one.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CHOICES = ("lowest", "newest", "pinned", "intel-mac")
IMAGE = ROOT / "docs" / "picture.png"


def constraints(choice: str) -> list[str]:
    if choice == "newest":
        return []
    if choice == "lowest":
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
        ranges = project["dependencies"] + project["optional-dependencies"]["scene"]
        return [re.sub(r">=([^,]+).*", r"==\1", line) for line in ranges]
    # The pins of an Intel Mac are run on whatever machine this is.
    other = "!=" if choice == "intel-mac" else "=="
    pins = (ROOT / "constraints.txt").read_text("utf-8").splitlines()[1:]
    return [line.partition(";")[0] for line in pins if f"sys_platform {other}" not in line]


def check(choice: str, python: str, video: Path, extras: str, scratch: Path) -> None:
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "NUMBA"))}
    variables["FERNSIGHT_HOME"] = str(scratch / "home")

    def run(*command: object, cwd: Path = scratch) -> str:
        words = list(map(str, command))
        done = subprocess.run(
            words, cwd=cwd, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        if done.returncode:
            sys.exit(f"{done.stdout}\n{choice}: this failed: {' '.join(words)}")
        return (done.stdout.splitlines() or [""])[-1]

    clone, limits = scratch / "clone", scratch / "limits.txt"
    limits.write_text("\n".join(constraints(choice)))
    run("git", "clone", ROOT, clone)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", clone)
    sources = {"wheel": f"{next(scratch.glob('*.whl'))}[{extras}]", "git": f"git+{clone.as_uri()}"}
    for source, requirement in sources.items():
        programs = scratch / source / ("Scripts" if sys.platform == "win32" else "bin")
        run(python, "-m", "venv", programs.parent)
        run(programs / "python", "-m", "pip", "install", "--no-compile", "--constraint", limits, requirement)
        run(programs / "fernsight", "demo")
        found = run(programs / "fernsight", "detect", video, "-o", scratch / f"{source}.csv")
        print(f"{choice}, {run(programs / 'python', '-V')}, {source}: the demo ran; {found}", flush=True)
        if source == "wheel":
            tests = run(programs / "python", "-m", "pytest", "-q", "-nauto", "--dist=loadfile", cwd=clone)
            print(f"{choice}, tests: {tests}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "choices", nargs="*", metavar="VERSIONS", help=f"of {', '.join(CHOICES)}; the first two if none"
    )
    parser.add_argument("--newest-python", default=sys.executable, help="the Python for the newest versions")
    parser.add_argument("--video", type=Path, default=IMAGE, help="an eye video for `detect`")
    parser.add_argument("--scene", action="store_true", help="with the scene extra, which takes several GB")
    options = parser.parse_args()
    if unknown := set(options.choices) - set(CHOICES):
        parser.error(f"{min(unknown)} is not one of {', '.join(CHOICES)}")
    for choice in options.choices or CHOICES[:2]:
        with tempfile.TemporaryDirectory() as folder:
            python = options.newest_python if choice == "newest" else sys.executable
            check(choice, python, options.video.resolve(), "test,scene" if options.scene else "test", Path(folder))
