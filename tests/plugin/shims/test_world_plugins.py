import os
import subprocess
import sys
from pathlib import Path

from fernsight.storage.plugin_folders import install_shims


def test_the_installed_identity_and_export_plugins_work_in_a_bundle(tmp_path):
    """On the bundles' Python 3.6 where FERNSIGHT_PYTHON36 names one, and otherwise on ours."""
    python = os.environ.get("FERNSIGHT_PYTHON36", sys.executable)
    install_shims(tmp_path / "plugins")
    command = [python, "-I", Path(__file__).with_name("world_process.py"), tmp_path / "plugins", tmp_path / "recording"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout.strip() == "checked", result.stderr
