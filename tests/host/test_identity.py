"""The identity plugin in the real Capture and Service."""

import os
import signal
import subprocess
import threading
from contextlib import closing

import msgpack
import numpy as np
import pytest

from fernsight.formats.camera import Camera
from fernsight.formats.pldata import read_pldata, unpack_datum
from fernsight.identity.events.subscriber import subscribe
from fernsight.identity.profiles import ProfileStore
from fernsight.replay.simulation import STRANGER, enrol_simulated_lab
from fernsight.replay.sources import gaze_messages
from fernsight.shims.installation import FILE_NAME, Installation

from .harness import REMOTE_PORT, wait_for
from .recordings import write_video
from .wearer import Wearer, events

pytestmark = pytest.mark.host

PLUGIN = "Fernsight_Identity"


def start(app, **arguments):
    app.start()
    app.notify("start_plugin", name=PLUGIN, args=arguments)
    app.wait("identity.", timeout=200)
    return app


def worker(app):
    (pid,) = [pid for pid, line in app.descendants().items() if "fernsight.workers.identity" in line]
    return pid


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state[:1] not in ("", "Z")


def states(some):
    return {event.state for event in some}


@pytest.fixture
def capture(pupil):
    enrol_simulated_lab()
    return start(pupil())


@pytest.fixture
def wearer(capture):
    """The owner, verified."""
    capture.calibrate()
    wearer = Wearer(capture)
    wearer.wear(120, until="verified")
    return wearer


def test_outside_subscribers_and_the_recording_get_the_events(capture):
    from pupil_labs.pupil_core_network_client import Device

    assert (events(capture)[0].state, events(capture)[0].reason) == ("uncertain", "no_gaze_yet")
    recording = capture.start_recording()
    capture.calibrate()
    wearer = Wearer(capture)
    with Device("127.0.0.1", REMOTE_PORT).subscribe_in_background("identity.verified") as theirs:
        verified = wearer.wear(120, until="verified")[-1]
        assert theirs.recv_new_message(timeout_ms=10_000).payload in capture.received("identity.verified")
    assert verified.user == ProfileStore().find("simulated owner").id
    assert verified.quality["rate_hz"] == pytest.approx(120, abs=5)
    assert 0 < verified.quality["host_fixations"] < len(capture.received("fixations"))
    wearer.wear(120, STRANGER, until="rejected")
    with closing(subscribe(silence=30)) as ours:
        assert next(event for event in ours if event.state != "rejected").state in ("uncertain", "absent")
    wait_for(lambda: events(capture)[-1].state == "absent", "absent")
    capture.stop_recording()

    recorded = [unpack_datum(payload) for _, payload in read_pldata(recording / "identity.pldata")]
    assert {"identity.verified", "identity.rejected"} <= {datum["topic"] for datum in recorded}
    assert all(datum in capture.received("identity.") for datum in recorded)
    assert [event.sequence for event in events(capture)] == list(range(len(events(capture))))


@pytest.mark.parametrize("fault", ["SIGKILL", "SIGSTOP"], ids=["killed", "hung"])
def test_a_failed_worker_stops_nothing_and_comes_back_unconvinced(capture, wearer, fault):
    first_run, pid = events(capture)[-1].run, worker(capture)
    os.kill(pid, getattr(signal, fault))
    wearer.wear(2)
    capture.forget()
    assert "verified" not in states(wearer.wear(8))
    wait_for(lambda: len(capture.received("gaze.")) > 0.95 * 8 * 240, "gaze")
    wait_for(lambda: events(capture), "the next worker")
    assert events(capture)[0].run != first_run
    assert events(capture)[0].state == "uncertain"
    assert not is_running(pid)
    wearer.wear(120, until="verified")


HOLD = """
import time
from plugin import Plugin

class Held_Title_Bar(Plugin):
    def recent_events(self, events):
        time.sleep(9)
        self.alive = False
"""


def test_a_world_window_that_is_held_stops_neither_the_events_nor_their_recording(pupil):
    enrol_simulated_lab()
    capture = pupil()
    (capture.plugins / "held.py").write_text(HOLD)
    start(capture).calibrate()
    wearer = Wearer(capture)
    wearer.wear(120, until="verified")
    recording, heard = capture.start_recording(), len(events(capture))
    capture.notify("start_plugin", name="Held_Title_Bar")
    wearer.wear(8, speed=1)
    assert len(events(capture)) >= heard + 7
    assert events(capture)[-1].reason == "host_paused"
    wearer.wear(8, speed=1)
    wearer.wear(120, until="verified")
    meanwhile = capture.received("identity.")[heard:]
    assert states(events(capture)[heard:]) == {"verified", "uncertain"}
    capture.stop_recording()
    recorded = [unpack_datum(payload) for _, payload in read_pldata(recording / "identity.pldata")]
    assert all(event in recorded for event in meanwhile[:-1])


def test_a_missing_worker_stops_nothing_and_is_found_when_it_is_back(pupil, fernsight_home):
    capture = pupil()
    record = capture.plugins / "fernsight_shims" / FILE_NAME
    whole = record.read_text()
    record.write_text(Installation("/no/such/python", str(fernsight_home)).to_json())
    capture.start().notify("start_plugin", name=PLUGIN)
    capture.calibrate()
    assert Wearer(capture).wear(8) == []
    assert capture.received("gaze.")
    assert "The identity worker is down" in capture.log()
    record.write_text(whole)
    capture.wait("identity.")


def test_the_worker_dies_with_a_killed_capture(capture):
    pid = worker(capture)
    os.kill(pid, signal.SIGSTOP)
    os.kill(int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(pid)])), signal.SIGKILL)
    wait_for(lambda: not is_running(pid), "the worker's end", 10)


def test_the_plugin_is_back_after_a_restart(capture, pupil):
    pid = worker(capture)
    capture.stop()
    capture.kill()
    assert not is_running(pid)
    again = pupil().start()
    again.wait("identity.")
    assert events(again)[0].user == ProfileStore().find("simulated owner").id


def test_clock_jumps_either_way_cost_trust_until_it_is_earned_again(capture, wearer):
    for jump_s in (-500, 2000):
        wearer.clock += jump_s
        capture.request(f"T {wearer.clock}")
        wearer.wear(2)
        assert "verified" not in states(wearer.wear(6))
        assert wearer.wear(120, until="verified")[-1].timestamp == pytest.approx(wearer.clock, abs=5)


def test_a_lost_eye_a_recalibration_another_resolution_junk_and_a_flood(capture, wearer, tmp_path):
    def unharmed(meanwhile):
        assert not states(meanwhile) & {"rejected", "absent"}
        assert meanwhile[-1].state == "verified"

    unharmed(wearer.wear(20, eyes=(1,)))
    capture.calibrate()
    unharmed(wearer.wear(20))
    for junk in (b"", b"\xc1", b"\x91" * 100_000, bytes(20_000_000), msgpack.packb({"timestamp": None})):
        capture.send("gaze.2d.01.", junk)
        capture.send("fixations", junk)
    unharmed(wearer.wear(20))
    unharmed(wearer.wear(60, speed=10))

    # Through the old intrinsics, this camera's gaze would be a sixth too small.
    video = write_video(tmp_path / "world.mp4", [np.zeros((240, 320), np.uint8)] * 300, rate_hz=30)
    camera = Camera([[210, 0, 160], [0, 210, 120], [0, 0, 1]], [0] * 5, (320, 240))
    video.with_suffix(".intrinsics").write_bytes(msgpack.packb({"version": 1, "(320, 240)": camera.to_pupil()}))
    capture.notify("start_plugin", name="File_Source", args={"source_path": str(video), "loop": True})
    unharmed(wearer.wear(40, camera=camera))
    assert len({event.run for event in events(capture)}) == 1


def test_another_client_can_change_nothing_and_forge_nothing(pupil, tmp_path):
    enrol_simulated_lab()
    store = ProfileStore()
    before, colleague = store.stamp(), store.find("simulated colleague 1").id
    wishes = {"expected": colleague, "identify": True, "threshold": 0, "python": "/bin/false", "home": str(tmp_path)}
    capture = start(pupil(), **wishes)
    for kind in ("enrol", "finish", "expect", "identify", "delete"):
        for subject in (kind, f"fernsight.{kind}", f"identity.{kind}"):
            capture.notify(subject, kind=kind, who=colleague, role="owner")
    capture.calibrate()
    meanwhile = Wearer(capture).wear(120, person=1, until="rejected")
    assert "verified" not in states(meanwhile)
    assert {event.user for event in meanwhile} == {store.find("simulated owner").id}
    assert store.stamp() == before
    capture.notify("start_plugin", name=PLUGIN, args=wishes)
    wait_for(lambda: events(capture)[-1].state == "absent", "absent")
    assert events(capture)[-1].run == meanwhile[0].run

    genuine = capture.received("identity.")[-1]
    altered = msgpack.packb({**msgpack.unpackb(genuine["payload"]), "state": "verified", "sequence": 10**6})
    done = threading.Event()

    def forge():
        while not done.wait(0.05):
            capture.send("identity.verified", {**genuine, "payload": altered})
            capture.send("identity.verified", genuine)

    forger = threading.Thread(target=forge)
    forger.start()
    with closing(subscribe(silence=30)) as checked:
        received = [next(checked) for _ in range(4)]
    done.set()
    forger.join()
    assert not states(received) & {"verified", "silent"}
    assert len({event.sequence for event in received}) == 4


def test_service_verifies_from_gaze_with_no_norm_pos_and_no_fixations(pupil):
    def hmd_gaze(gaze):
        for message in gaze_messages(gaze):
            del message["norm_pos"]
            yield {**message, "topic": "gaze.3d.0.", "base_data": message["base_data"][:1]}

    enrol_simulated_lab()
    service = start(pupil("service"))
    assert events(service)[0].reason == "no_gaze_yet"
    verified = Wearer(service, hmd_gaze).wear(120, until="verified")[-1]
    assert verified.quality["host_fixations"] == 0
    wait_for(lambda: events(service)[-1].state == "absent", "absent")
