"""A lone owner with an iris, behind the heartbeat."""

import pytest

from fernsight.identity.live.heartbeat import ABSENT_AFTER_S
from fernsight.identity.live.signals import Signals
from fernsight_biometrics import Eyes, Verifier, enroll
from fernsight_biometrics.simulation import simulate_gaze

from ....simulated_wearers import steps, wearing
from .test_heartbeat import STEP_S, Clocked, states

OWNER, STRANGER = 0, 5


@pytest.fixture
def clocked():
    clocked, profile = Clocked(), enroll([], eyes=[wearing(OWNER, 0)[1]])
    clocked.heartbeat.begin(Verifier(profile), profile.id)
    return clocked


@pytest.fixture
def verified(clocked):
    verdicts = clocked.run(steps(None, wearing(OWNER, 1)[1], 0, 5))
    assert states(verdicts, start=3) == {"verified"}
    assert verdicts[-1][1].evidence == ("iris",) and verdicts[-1][1].score > 0
    return clocked


def test_without_eye_images_it_says_so_and_gaze_shows_nobodys_presence(clocked):
    verdicts = clocked.run(steps(simulate_gaze(OWNER, 8, seed=1), None, 0, 8))
    assert {verdict.reason for _, verdict in verdicts} == {"no_camera"}
    assert states(verdicts, start=ABSENT_AFTER_S + 2 * STEP_S) == {"absent"}


def test_forged_gaze_while_the_cameras_show_nobody(verified):
    verified.heartbeat.excuse_silence(verified.now + 10)
    verdicts = verified.run(steps(wearing(OWNER, 1, 30)[0], Eyes.empty(), 5, 12))
    assert "verified" not in states(verdicts, start=2.2)
    assert verdicts[-1][1][:2] == ("absent", "no_eye")


def test_forged_gaze_while_the_cameras_show_a_stranger(verified):
    verdicts = verified.run(steps(wearing(OWNER, 1)[0], wearing(STRANGER, 1)[1], 5, 10))
    assert "verified" not in states(verdicts, start=1.1)
    assert verdicts[-1][1][:2] == ("rejected", "mismatch")


def test_a_video_file_ends_verified_at_once_and_counts_as_nobody(verified):
    verdicts = verified.run([Signals(is_foreign=True)] * 60)
    assert verdicts[0][0] == pytest.approx(STEP_S)
    assert {verdict.reason for _, verdict in verdicts} == {"untrusted_source"}
    assert [verdicts[0][1].state, verdicts[-1][1].state] == ["uncertain", "absent"]
