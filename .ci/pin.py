"""Writes constraints.txt anew, with the newest allowed versions that have wheels everywhere. It needs `uv`.

Then run `.ci/versions.py pinned intel-mac`, and `python install.py --test` on each Python.
"""

import os
import subprocess
import tempfile
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADER = "# The versions that install.py installs, for Python 3.11 to 3.14 on all systems. Written by .ci/pin.py."
INTEL_MAC = 'sys_platform == "darwin" and platform_machine == "x86_64"'
ELSEWHERE = 'sys_platform != "darwin" or platform_machine != "x86_64"'
# The system with the fewest wheels comes first, and the others must do with its versions.
SYSTEMS = ("aarch64-apple-darwin", "x86_64-pc-windows-msvc", "x86_64-manylinux_2_28", "aarch64-manylinux_2_28")
STOCK_DETECTOR = {"cysignals": "1.12.5", "pupil-detectors": "2.0.2"}


def resolve(pythons: list[str], systems: tuple[str, ...], oldest_macos: str) -> dict[str, str]:
    """One version of each package that serves all of these."""
    pins: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        chosen = Path(folder, "chosen.txt")
        for python, system in product(pythons, systems):
            chosen.write_text("".join(f"{name}=={version}\n" for name, version in pins.items()))
            command = ["uv", "pip", "compile", "pyproject.toml", "--extra=test", "--only-binary=:all:", "--quiet"]
            command += [f"--python-version={python}", f"--python-platform={system}", f"--constraints={chosen}"]
            variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": oldest_macos}
            listing = subprocess.check_output([*command, "--no-header", "--no-annotate"], cwd=ROOT, env=variables)
            pins |= dict(line.split("==") for line in listing.decode().split())
    return pins


if __name__ == "__main__":
    usual = resolve(["3.11", "3.12", "3.13", "3.14"], SYSTEMS, "14.0") | STOCK_DETECTOR
    intel = resolve(["3.11", "3.12", "3.13"], ("x86_64-apple-darwin",), "12.0")
    lines = [HEADER]
    for name, version in sorted((intel | usual).items()):
        if intel.get(name, version) == version:
            lines.append(f"{name}=={version}")
        else:
            lines += [f"{name}=={version}; {ELSEWHERE}", f"{name}=={intel[name]}; {INTEL_MAC}"]
    (ROOT / "constraints.txt").write_text("\n".join(lines) + "\n")
