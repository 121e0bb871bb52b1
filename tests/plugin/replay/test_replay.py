import os
import re
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import msgpack
import numpy as np
import pytest
import zmq

from fernsight.errors import bad_input
from fernsight.formats.gaze_stream import GazeStream
from fernsight.identity.events.subscriber import subscribe
from fernsight.identity.profiles import ProfileStore
from fernsight.replay import demo
from fernsight.replay.bus import Bus
from fernsight.replay.sources import gaze_messages, open_recording
from fernsight_biometrics import Gaze
from fernsight_biometrics.simulation import simulate_gaze

from ...host.recordings import write_video
from ...simulated_wearers import frames, wearing
from ..formats.pupil_messages import write_pldata


@pytest.mark.parametrize("unit", ["mm", "px"])
def test_messages_read_back_as_the_gaze_that_they_were_made_of(unit):
    gaze = simulate_gaze(0, 10)
    gaze = replace(gaze, pupil_unit=unit, rescued=(gaze.t > 5) & np.isfinite(gaze.x))
    stream = GazeStream()
    for message in gaze_messages(gaze):
        stream.add(msgpack.packb(message))
    back = Gaze.join(stream.take(flush=True))
    assert back.pupil_unit == unit
    np.testing.assert_allclose([back.t, back.x, back.y], [gaze.t, gaze.x, gaze.y], atol=0.01)
    np.testing.assert_array_equal(back.rescued, gaze.rescued)


def test_a_recording_gives_its_data_in_order_and_never_its_verdicts(tmp_path):
    write_pldata(tmp_path / "gaze.pldata", gaze_messages(simulate_gaze(0, 1)))
    write_pldata(tmp_path / "fixations.pldata", [{"topic": "fixations", "timestamp": 0.5}])
    write_pldata(tmp_path / "identity.pldata", [{"topic": "identity.verified", "timestamp": 0.6}])
    write_pldata(tmp_path / "blinks.pldata", [{"topic": "notify.start_plugin", "timestamp": 0.7}])
    messages = list(open_recording(tmp_path)[0])
    assert {message["topic"] for message in messages} == {"gaze.3d.01.", "fixations"}
    assert np.all(np.diff([message["timestamp"] for message in messages]) >= 0)


def test_a_datum_without_a_time_is_a_clear_error(tmp_path):
    write_pldata(tmp_path / "gaze.pldata", [{"topic": "gaze.3d.0.", "timestamp": float("nan")}])
    with pytest.raises(bad_input(), match="no timestamp"):
        open_recording(tmp_path)


def test_the_bus_answers_as_pupil_remote_does():
    with closing(Bus(0)) as bus, zmq.Context() as context, context.socket(zmq.REQ) as remote:
        remote.connect(f"tcp://127.0.0.1:{bus.port}")

        def request(*frames):
            remote.send_multipart(frames)
            bus.serve(30)
            return remote.recv_string()

        bus.set_time(500.0)
        assert 500 <= float(request(b"t")) < 560
        assert bus.sub_url == f"tcp://127.0.0.1:{request(b'SUB_PORT')}"
        assert request(b"notify.x", b"\x80") == "Message forwarded."
        assert request(b"") == "Unknown command."
        with pytest.raises(OSError, match="another --port"):
            Bus(bus.port)


def first_event_of_replay(arguments, is_wanted):
    command = [sys.executable, "-m", "fernsight", "replay", "--port=0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as replay:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", replay.stdout.readline())[0]
            with closing(subscribe(address, silence=60)) as events:
                return next(event for event in events if event.state == "silent" or is_wanted(event))
        finally:
            replay.kill()


def test_the_command_serves_a_table_with_events_about_it(tmp_path):
    owner = ProfileStore().enroll("Ada", [simulate_gaze(0, 60)])[0].id
    gaze, table = simulate_gaze(0, 20, seed=1), tmp_path / "gaze.csv"
    np.savetxt(table, np.c_[gaze.t, gaze.x, gaze.y], delimiter=",", header="time_s,x_deg,y_deg", comments="")
    event = first_event_of_replay([table, "--speed=5", "--loop"], lambda event: event.quality.get("rate_hz"))
    assert event.user == owner
    assert event.quality["rate_hz"] == pytest.approx(120, abs=5)


def test_the_command_verifies_from_a_recordings_eye_video(tmp_path):
    ProfileStore().enroll("Ada", [], eyes=[wearing(0, 0)[1]])
    write_video(tmp_path / "000" / "eye0.mp4", [gray for _, gray in frames(0, 1)], rate_hz=20, start=0.0)
    write_pldata(tmp_path / "000" / "gaze.pldata", gaze_messages(wearing(0, 1)[0]))
    event = first_event_of_replay([tmp_path / "000", "--speed=2"], lambda event: event.state == "verified")
    assert event.evidence == ("iris",) and event.score > 0


def test_the_demo_rescues_frames_and_catches_the_takeover(capsys, monkeypatch, fernsight_home):
    monkeypatch.setattr(demo, "SPEED", 10.0)
    demo.run_demo()
    output = capsys.readouterr().out
    assert int(re.search(r"^ +reflections .* (\d+)%$", output, re.MULTILINE)[1]) >= 80
    takeover = r"identity\.uncertain.*identity\.verified[^\n]*by {}.*identity\.rejected.*identity\.absent"
    assert re.search(takeover.format("iris") + ".*declined the iris.*" + takeover.format("gaze"), output, re.DOTALL)
    assert os.environ["FERNSIGHT_HOME"] == str(fernsight_home)
    assert not fernsight_home.exists()
