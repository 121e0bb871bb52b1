"""No compiled kernel outlives any code that it contains, and none needs a folder that can be written."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
KERNELS = [ROOT / name / f"fernsight_{name}" / "kernels.py" for name in ("detector", "biometrics")]
WITHOUT_CACHES = shutil.ignore_patterns("__pycache__")


def run(*command, **variables):
    inherited = {name: value for name, value in os.environ.items() if name not in ("NUMBA_CACHE_DIR", "PYTHONPATH")}
    done = subprocess.run(command, env=inherited | {"NUMBA_OPT": "0"} | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_both_libraries_cache_alike():
    assert KERNELS[0].read_bytes() == KERNELS[1].read_bytes()


def test_an_upgrade_with_pip_that_changes_only_a_called_kernel_gives_the_new_answer(tmp_path):
    release, environment = tmp_path / "release", tmp_path / "environment"
    for name in ("detector", "biometrics", "plugin"):
        shutil.copytree(ROOT / name, release / name, ignore=WITHOUT_CACHES)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, release)
    venv.create(environment, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": str(environment)})
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python = Path(paths["scripts"], Path(sys.executable).name)

    def install_and_detect():
        run(python, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", release)
        detect = (
            "import numpy, fernsight_detector as f; print(f.Detector().detect(numpy.eye(64, dtype='u1')).confidence)"
        )
        return float(run(python, "-P", "-c", detect).stdout)

    assert install_and_detect() < 0.5
    callee = release / "detector" / "fernsight_detector" / "confidence.py"
    callee.write_text(callee.read_text().replace("return chance", "return 0.625"))
    assert install_and_detect() == 0.625


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "library"
    folder.mkdir()
    shutil.copy(KERNELS[0], folder)
    (folder / "__init__.py").touch()
    (folder / "limits.py").write_text("LIMIT = 1")
    kernel = "from .kernels import kernel\nfrom .limits import LIMIT\nanswer = kernel()(lambda: LIMIT)"
    (folder / "caller.py").write_text(kernel)
    return folder


def answer(package, **variables):
    program = "from library.caller import answer; print(answer())"
    return run(sys.executable, "-B", "-c", program, PYTHONPATH=str(package.parent), **variables)


def test_a_kernel_is_compiled_once_says_so_and_follows_a_constant_of_another_file(package):
    first, second = answer(package), answer(package)
    assert (first.stdout, second.stdout) == ("1\n", "1\n")
    assert "Compiling library" in first.stderr
    assert second.stderr == ""
    old = set((package / "__pycache__").iterdir())
    (package / "limits.py").write_text("LIMIT = 2")
    assert answer(package).stdout == "2\n"
    assert not old & set((package / "__pycache__").iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="the user's cache folder cannot be moved there")
def test_with_nowhere_to_write_it_compiles_all_the_same_and_says_what_to_do(package):
    # Files in the folders' places stop root too.
    (blocked := package / "__pycache__").touch()
    done = answer(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert done.stdout == "1\n"
    assert "NUMBA_CACHE_DIR" in done.stderr
