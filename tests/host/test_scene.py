"""Labelling what is looked at, in the real Capture, with the real detection model."""

import subprocess
import time
from itertools import count

import cv2
import numpy as np
import pytest

from fernsight.identity.profiles import ProfileStore
from fernsight.identity.settings import change_settings, load_settings
from fernsight_biometrics.gaze import SCENE_CLASSES

from .harness import wait_for
from .recordings import write_video
from .test_identity_menu import NAME, OWNER, SAVE, X
from .wearer import Wearer, events

pytestmark = [pytest.mark.host, pytest.mark.scene]

SWITCH = 1275, 301  # its place on the screen while nobody is enrolled
ON_THE_VAN = [0.83, 0.42]


def test_labels_reach_an_enrolment_while_the_heartbeat_goes_on(pupil, shared_data, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # this network namespace leads nowhere
    hub = pytest.importorskip("huggingface_hub", reason="needs the scene extra")
    if not isinstance(hub.try_to_load_from_cache("facebook/detr-resnet-50", "model.safetensors"), str):
        pytest.skip("`pytest -m scene` downloads the model")
    monkeypatch.setenv("HF_HUB_CACHE", hub.constants.HF_HUB_CACHE)  # Capture gets a home folder of its own
    change_settings(scene_model="facebook/detr-resnet-50")
    photo = cv2.imread(str(shared_data / "formats/street-camvid/test/Seq05VD_f05100.png"), cv2.IMREAD_GRAYSCALE)
    video = write_video(tmp_path / "world.mp4", [cv2.resize(photo, (1280, 720))] * 20, rate_hz=4)
    capture = pupil(visible=True).start()
    capture.notify("start_plugin", name="File_Source", args={"source_path": str(video), "loop": True})
    capture.notify("start_plugin", name="Fernsight_Identity")
    capture.wait("identity.", timeout=200)
    capture.calibrate()
    wearer = Wearer(capture)
    wearer.wear(4)

    def scene_workers():
        return [pid for pid, line in capture.descendants().items() if "workers.scene" in line]

    assert not scene_workers()
    capture.click(*SWITCH)
    wait_for(lambda: load_settings().scene and scene_workers(), "the scene worker", 60)
    (worker,), numbers = scene_workers(), count(1000)

    def has_had_time_for_several_looks():
        # The video loops, so each of these fixations spans all of its times.
        fixation = {"id": next(numbers), "timestamp": 999.0, "duration": 20_000, "norm_pos": ON_THE_VAN}
        capture.send("fixations", {"topic": "fixations", **fixation})
        time.sleep(0.3)
        return int(subprocess.check_output(["ps", "-o", "cputimes=", "-p", str(worker)])) > 25

    capture.click(X, NAME)
    capture.xdotool("type", "--delay", 150, "Ada")
    capture.click(X, OWNER)
    wait_for(has_had_time_for_several_looks, "the model", 600)
    wearer.wear(44)
    capture.screenshot(tmp_path / "on.png")
    capture.click(X, SAVE)
    wait_for(ProfileStore().entries, "the profile")

    semantics, car = ProfileStore().load("Ada").recordings[0].semantics, SCENE_CLASSES.index("car")
    assert car in semantics.label and 0.05 < semantics.shares[car] < 0.2
    assert len({event.run for event in events(capture)}) == 1
    assert np.diff([event.issued for event in events(capture)]).max() < 3
