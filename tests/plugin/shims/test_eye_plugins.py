import os
import subprocess
import sys
from pathlib import Path

from fernsight.storage.plugin_folders import PACKAGE, install_shims
from fernsight_detector.rendering import render_clip


def test_the_installed_plugins_rescue_through_the_real_worker(tmp_path):
    """On the bundles' Python 3.6 where FERNSIGHT_PYTHON36 names one, and otherwise on ours."""
    python = os.environ.get("FERNSIGHT_PYTHON36", sys.executable)
    install_shims(tmp_path / "plugins")
    ((gray, label),) = render_clip(1, 1)
    script = Path(__file__).with_name("eye_process.py")
    command = [python, "-I", script, tmp_path / "plugins" / PACKAGE, str(label.x), str(label.y)]
    result = subprocess.run(command, input=gray.tobytes(), capture_output=True)
    assert result.stdout.strip() == b"checked", result.stderr.decode()
