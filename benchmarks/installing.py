"""Every way of setting Fernsight up, from the last commit, in an empty home: `python benchmarks/installing.py DATA`.

It stops at the first step that fails. Times include pip's downloads, from its cache where it has one.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]


def main(data, scratch):
    pip_cache = subprocess.check_output([sys.executable, "-m", "pip", "cache", "dir"], text=True).strip()
    dropped = ("FERNSIGHT_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "PYTHONDONTWRITEBYTECODE")
    variables = {name: value for name, value in os.environ.items() if name not in dropped}
    variables.update(HOME=str(scratch), PIP_CACHE_DIR=pip_cache)

    def run(label, *command):
        began = time.monotonic()
        result = subprocess.run(command, cwd=scratch, env=variables, capture_output=True, text=True)
        if result.returncode:
            sys.exit(f"{command} failed:\n{result.stdout}{result.stderr}")
        if label:
            print(f"{label}: {time.monotonic() - began:.1f} s", flush=True)

    clone = scratch / "clone"
    run("", "git", "clone", REPOSITORY, clone)
    script = (sys.executable, clone / "install.py")
    run("install.py, first time", *script)
    run("install.py, again", *script)
    run("fernsight doctor, no Pupil running", scratch / ".local" / "bin" / "fernsight", "doctor")
    run("install.py --uninstall", *script, "--uninstall")
    run("install.py --demo, first time", *script, "--demo")
    run("install.py --demo, again", *script, "--demo")

    run("", sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", scratch, clone)
    for name, requirement in (("wheel", next(scratch.glob("*.whl"))), ("git URL", f"git+{clone.as_uri()}")):
        programs = scratch / name / "bin"
        run("", sys.executable, "-m", "venv", programs.parent)
        run(f"{name}: pip install", programs / "python", "-m", "pip", "install", requirement)
        run(f"{name}: fernsight demo, compiling", programs / "fernsight", "demo")
        video, table = data / "videos" / "deepvog.mp4", programs.parent / "pupils.csv"
        run(f"{name}: fernsight detect", programs / "fernsight", "detect", video, "-o", table)
        print(f"{name}: rows written: {len(table.read_text().splitlines()) - 1}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder))
