import os
import subprocess
import sys
from pathlib import Path


def test_no_kernel_reads_out_of_bounds(tmp_path):
    # A cache of its own, since numba would otherwise load the kernels that were compiled without the checks.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    probe = Path(__file__).with_name("bounds_probe.py")
    result = subprocess.run([sys.executable, probe], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
