"""`fernsight doctor` against the real Capture and Service."""

import re

import pytest

from fernsight.doctor.running import check_pupil

from .harness import REMOTE_PORT
from .recordings import write_video

pytestmark = pytest.mark.host


def examine(start_identity=False):
    report = "\n".join(" ".join(finding) for finding in check_pupil(REMOTE_PORT, start_identity))
    print(report)
    return report


def test_it_finds_a_bad_intensity_range_and_its_advice_works(pupil, tmp_path, clean):
    def set_intensity_range(value):
        detector = {"detector_plugin_class_name": "Detector2DPlugin", "values": {"intensity_range": value}}
        capture.notify("pupil_detector.set_properties", **detector)

    capture = pupil().start()
    capture.start_eyes(0)
    set_intensity_range(0)
    capture.play(0, write_video(tmp_path / "eye0.mp4", clean[150:440], rate_hz=60), loop=True)
    capture.wait("pupil.0.2d")
    report = examine()
    assert "There is no gaze yet" in report
    assert "No identity events" in report
    assert "has not loaded" not in report
    set_intensity_range(int(re.search(r'FAULT.*"Pupil intensity range" to (\d+)', report)[1]))
    assert "FAULT" not in examine()


def test_it_starts_identity_in_service(pupil):
    pupil("service").start()
    assert "Identity events arrive, signed" in examine(start_identity=True)
