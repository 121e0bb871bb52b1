"""usage: commands.py DATA    The commands that no other benchmark times, from process start, in an empty home."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fernsight.cli import COMMANDS


def run(*arguments, home):
    """Seconds, and what the command printed."""
    began = time.perf_counter()
    command, variables = [sys.executable, "-m", "fernsight", *arguments], os.environ | {"FERNSIGHT_HOME": str(home)}
    result = subprocess.run(command, env=variables, cwd=home, capture_output=True, text=True, check=True)
    return time.perf_counter() - began, result.stdout


def main(data, home):
    def best(*arguments):
        return min(run(*arguments, home=home)[0] for _ in range(3))

    print(f"--help: {best('--help'):.2f} s")
    seconds, name = max((best(name, "--help"), name) for names in COMMANDS.values() for name in names)
    print(f"the slowest command's --help ({name}): {seconds:.2f} s")
    print(f"key: {best('key'):.2f} s")
    print(f"profiles list: {best('profiles', 'list'):.2f} s")
    for name in "pupilcore-192", "meye-human":
        seconds, _ = run("evaluate", "detector", data / "eyes" / name, "-o", f"{name}.html", home=home)
        print(f"evaluate detector, {name}: {seconds:.1f} s")
    seconds, report = run("adapt", data / "videos" / "pupil-core-192-a.avi", home=home)
    print(f"adapt, pupil-core-192-a: {seconds:.0f} s", *report.splitlines()[:3], sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder))
