"""enroll, verify and identify, on recordings with eye videos and on eye videos alone."""

import numpy as np
import pandas as pd
import pytest

from fernsight.errors import bad_input
from fernsight.identity.profiles import ProfileStore
from fernsight.replay.sources import gaze_messages
from fernsight_biometrics.simulation import simulate_gaze

from ...host.recordings import write_video
from ...simulated_wearers import frames, wearing
from ..formats.pupil_messages import write_pldata
from .test_identity_commands import run

OWNER, STRANGER = 0, 5


@pytest.fixture
def recording(tmp_path):
    def recording(*wearings, gaze=None):
        folder = tmp_path / f"recording{len(list(tmp_path.iterdir()))}"
        write_video(folder / "eye0.mp4", [gray for one in wearings for _, gray in one], rate_hz=20, start=0.0)
        if gaze:
            write_pldata(folder / "gaze.pldata", gaze_messages(gaze))
        return folder

    return recording


def test_an_eye_video_alone_enrols_and_shows_a_takeover(recording, tmp_path):
    printed = run("enroll", "Ada", recording(frames(OWNER, 0)) / "eye0.mp4")
    assert printed.index("--no-iris") < printed.index("Enrolled Ada") and "can be verified  yes" in printed
    takeover = recording(frames(OWNER, 1), frames(STRANGER, 1))
    printed = run("verify", "Ada", takeover, "-o", tmp_path / "events.csv", "--plot", tmp_path / "trust.png")
    events = pd.read_csv(tmp_path / "events.csv").set_index("timestamp")
    assert set(events.state[3:10]) == {"verified"} and set(events.evidence[3:10]) == {"iris"}
    assert "verified" not in set(events.state[11:]) and printed.endswith("At the end: rejected\n")
    assert "verified as Ada" in run("identify", takeover)


def test_a_recordings_gaze_must_move_with_its_eye_video(recording):
    run("enroll", "Ada", recording(frames(OWNER, 0), gaze=wearing(OWNER, 0)[0]))
    assert run("verify", "Ada", recording(frames(OWNER, 1), gaze=wearing(OWNER, 1)[0])).endswith("verified\n")
    forged = recording(frames(OWNER, 1), gaze=simulate_gaze(OWNER, 10, seed=7))
    assert "gaze_conflict" in run("verify", "Ada", forged)
    (forged / "eye0_timestamps.npy").unlink()
    assert run("verify", "Ada", forged).endswith("verified\n")


def test_the_iris_is_added_to_a_profile_without_it_only_on_request(recording):
    both, video = recording(frames(OWNER, 0), gaze=simulate_gaze(OWNER, 45)), recording(frames(OWNER, 1))
    assert "not stored" in run("enroll", "Ada", both, "--no-iris")
    run("enroll", "Ada", both, "--add")
    assert not ProfileStore().load("Ada").irises
    for command in ["enroll", "Ada", video, "--add"], ["verify", "Ada", video]:
        with pytest.raises(bad_input(), match=r"holds no gaze.*--iris"):
            run(*command)
    assert "eye 0" in run("enroll", "Ada", video, "--add", "--iris")


def test_what_does_not_serve_is_left_out_with_its_cause(recording):
    blank = [(0, np.zeros((64, 64), np.uint8))] * 60
    with pytest.raises(bad_input(), match=r"no pupil.*Nor does the gaze serve: too little"):
        run("enroll", "Ada", recording(blank, gaze=simulate_gaze(OWNER, 5)))
    dark = recording(blank, gaze=simulate_gaze(OWNER, 45))
    with pytest.raises(bad_input(), match="no pupil"):
        run("enroll", "Ada", dark, "--iris")
    assert "Only the gaze is stored, as the iris cannot be enrolled" in run("enroll", "Ada", dark)


def test_a_strangers_wearing_is_refused_whole_unless_the_user_insists(recording):
    run("enroll", "Ada", recording(frames(OWNER, 0), gaze=wearing(OWNER, 0)[0]))
    stranger = recording(frames(STRANGER, 1), gaze=simulate_gaze(STRANGER, 45))
    before = ProfileStore().stamp()
    with pytest.raises(bad_input(), match="does not match that of 'Ada'"):
        run("enroll", "Ada", stranger, "--add")
    assert ProfileStore().stamp() == before
    slower = recording(frames(OWNER, 1), gaze=simulate_gaze(OWNER, 10, rate_hz=30))
    assert "The gaze is left out: one profile cannot mix" in run("enroll", "Ada", slower, "--add")
    run("enroll", "Ada", stranger, "--add", "--insist")
    assert len(ProfileStore().load("Ada").irises) == 3
