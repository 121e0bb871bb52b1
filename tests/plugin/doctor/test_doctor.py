import re
import threading
from contextlib import closing

import cv2
import msgpack
import numpy as np
import pytest

from fernsight.doctor import running
from fernsight.doctor.intensity import check_intensity_range, decode_frame
from fernsight.doctor.setup import check_profiles
from fernsight.identity.events.signing import Signer
from fernsight.identity.profiles import ProfileStore
from fernsight.replay.bus import Bus
from fernsight_biometrics.simulation import simulate_gaze


def text(findings):
    return "\n".join(" ".join(finding) for finding in findings)


def grey_pupils():
    """A washed-out eye, whose pupil is 35 levels lighter than a lash."""
    rng = np.random.default_rng(0)
    for step in range(12):
        gray = np.full((192, 192), 190, np.uint8)
        cv2.circle(gray, (90 + step, 100), 48, 130, -1)
        cv2.ellipse(gray, (90 + step, 100), (20, 18), 0, 0, 360, 65, -1)
        cv2.line(gray, (10, 20), (180, 12), 30, 5)
        yield (cv2.GaussianBlur(gray, (0, 0), 1) + rng.integers(0, 3, gray.shape)).astype(np.uint8)


def test_a_bad_intensity_range_is_found_and_the_advice_mends_it():
    pytest.importorskip("pupil_detectors")
    finding = check_intensity_range(0, list(grey_pupils()), {"intensity_range": 23})
    assert finding.level == "FAULT"
    advised = int(re.search(r"to (\d+)\.$", finding.mend)[1])
    assert advised > 35
    assert check_intensity_range(0, list(grey_pupils()), {"intensity_range": advised}).level == "ok"
    assert check_intensity_range(0, [np.zeros((192, 192), np.uint8)] * 20, {"intensity_range": 23}).level == "note"


def test_frames_are_read_in_each_of_pupils_formats():
    gray = next(grey_pupils())
    formats = {
        "gray": gray,
        "bgr": np.dstack([gray] * 3),
        "yuv": np.vstack([gray, gray]),
        "jpeg": cv2.imencode(".jpg", gray)[1],
    }
    for name, pixels in formats.items():
        frame = {"format": name, "width": 192, "height": 192, "raw": [pixels.tobytes()]}
        np.testing.assert_allclose(decode_frame(frame).astype(int), gray, atol=8)
        assert decode_frame({**frame, "raw": [b"cut"]}) is None


def test_profiles_are_checked(fernsight_home):
    assert "Nobody is enrolled" in text(check_profiles())
    ProfileStore().enroll("Ada", [simulate_gaze(0, 60)])
    assert "cannot be verified yet" in text(check_profiles())
    (profile,) = (fernsight_home / "profiles").iterdir()
    profile.write_bytes(profile.read_bytes()[:500])
    assert re.match("FAULT.*damaged.*enrol again", text(check_profiles()))


def examine(monkeypatch, messages):
    """The findings about a bus that carries these messages again and again."""
    monkeypatch.setattr(running, "LISTEN_S", 0.7)
    monkeypatch.setattr("fernsight.doctor.observation.ANSWER_WITHIN_S", 30)
    findings = []
    with closing(Bus(0)) as bus:
        doctor = threading.Thread(target=lambda: findings.extend(running.check_pupil(bus.port, False)))
        doctor.start()
        while doctor.is_alive():
            bus.serve(0.01)
            for topic, message in messages.items():
                bus.forward([topic.encode(), msgpack.packb(message)])
    return text(findings)


def test_a_healthy_pupil(monkeypatch):
    event = Signer().sign(timestamp=1, user=None, state="uncertain", trust=0, reason="not_enrolled", quality={})
    messages = {
        "pupil.0.2d": {"confidence": 1.0},
        "gaze.2d.0.": {},
        "notify.pupil_detector.properties.0.Fernsight_Fallback": {"values": {"worker": "ready", "rescuing": True}},
        "identity.uncertain": event,
    }
    report = examine(monkeypatch, messages)
    assert [line[:2] for line in report.splitlines()] == ["ok"] * 3
    assert "Nobody is enrolled" in report


def test_no_fallback_no_gaze_and_forged_events(monkeypatch):
    report = examine(monkeypatch, {"pupil.1.2d": {"confidence": 0.1}, "identity.verified": {"payload": b""}})
    for expected in ("FAULT Eye 1 has not loaded the fallback", "no gaze yet", "FAULT An identity event was refused"):
        assert expected in report


def test_a_dead_fallback_worker_and_malformed_data(monkeypatch):
    messages = {
        "pupil.0.2d": {"confidence": 1.0},
        "pupil.1.2d": {"confidence": "high"},
        "notify.pupil_detector.properties.0.Fernsight_Fallback": {"values": {"worker": "missing", "rescuing": True}},
    }
    assert "FAULT Eye 0: the fallback's worker is missing" in examine(monkeypatch, messages)


def test_no_pupil_is_no_fault():
    with closing(Bus(0)) as never_served:
        assert text(running.check_pupil(never_served.port, False)).startswith("note No Pupil answers")
