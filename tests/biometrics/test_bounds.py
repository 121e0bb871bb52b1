import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_no_kernel_reads_out_of_bounds(tmp_path):
    # A cache of its own, since numba would otherwise load the kernels that were compiled without the checks.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = [
        HERE / "test_hostile_gaze.py",
        HERE / "movement" / "measures",
        HERE / "decision" / "test_eye_repetition.py",
    ]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
