import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path

from fernsight.formats.iris_channel import IrisInbox
from fernsight.storage.plugin_folders import PACKAGE, install_shims
from fernsight_detector.rendering import render_clip


def test_the_installed_plugins_rescue_and_read_the_iris_through_the_real_worker(tmp_path):
    """On the bundles' Python 3.6 where FERNSIGHT_PYTHON36 names one, and otherwise on ours."""
    python = os.environ.get("FERNSIGHT_PYTHON36", sys.executable)
    install_shims(tmp_path / "plugins")
    ((gray, label),) = render_clip(1, 1)
    script = Path(__file__).with_name("eye_process.py")
    command = [python, "-I", script, tmp_path / "plugins" / PACKAGE, str(label.x), str(label.y)]
    sightings = []
    with closing(IrisInbox("the test's bus")) as inbox, ThreadPoolExecutor() as pool:
        running = pool.submit(subprocess.run, command, input=gray.tobytes(), capture_output=True)
        while not wait([running], 0.05).done:
            inbox.invite(wants_samples=True)
            sightings += inbox.receive()
    assert running.result().stdout.strip() == b"checked", running.result().stderr.decode()
    for start, from_camera in (1000, True), (2000, False):  # half a second each, at 60 Hz
        stretch = [sighting for sighting in sightings if start < sighting.timestamp < start + 1]
        assert [(sighting.from_camera, sighting.sample is not None) for sighting in stretch] == [
            (from_camera, True)
        ] * 10
