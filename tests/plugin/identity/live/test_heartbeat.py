"""The real verifier behind the heartbeat, on a wall clock that the test turns."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from fernsight.identity.live.heartbeat import ABSENT_AFTER_S, STALE_AFTER_S, Heartbeat
from fernsight.identity.live.signals import Signals
from fernsight_biometrics import Verifier, enroll
from fernsight_biometrics.simulation import simulate_gaze

STEP_S = 0.1


class Clocked:
    def __init__(self):
        self.heartbeat, self.now = Heartbeat(0.0), 0.0

    def play(self, gaze, speed=1.0):
        """The verdicts, each with the seconds since the call."""
        edges = np.arange(gaze.t[0], gaze.t[-1] + STEP_S * speed, STEP_S * speed)
        parts = (gaze.between(*span) for span in pairwise(edges))
        return self.run(Signals([part] if len(part) else []) for part in parts)

    def wait(self, seconds):
        return self.run([Signals()] * round(seconds / STEP_S))

    def run(self, steps):
        began, verdicts = self.now, []
        for signals in steps:
            self.now += STEP_S
            due = self.heartbeat.step(signals, self.now)
            verdicts += [(self.now - began, verdict) for verdict in due]
        return verdicts


def states(verdicts, start=0.0, stop=np.inf):
    return {verdict.state for time, verdict in verdicts if start <= time < stop}


@pytest.fixture(scope="module")
def profiles():
    return [enroll([simulate_gaze(person, 180)]) for person in range(5)]


@pytest.fixture
def owner():
    return simulate_gaze(0, 100, seed=1)


@pytest.fixture
def verified(profiles, owner):
    clocked = Clocked()
    clocked.heartbeat.begin(Verifier(profiles[0], profiles), profiles[0].id)
    verdicts = clocked.play(owner.between(0, 40), speed=10)
    assert verdicts[0][1].state == "uncertain"
    assert verdicts[-1][1][:3] == ("verified", "match", profiles[0].id)
    return clocked


def test_before_a_calibration_the_reason_is_that_there_is_no_gaze_yet():
    verdicts = Clocked().wait(10)
    assert {verdict.reason for _, verdict in verdicts} == {"no_gaze_yet"}
    assert states(verdicts, stop=3) == {"uncertain"}
    assert states(verdicts, start=5) == {"absent"}
    assert "Calibrate" in verdicts[0][1].explanation


def test_without_a_profile_it_still_tells_a_worn_headset_from_one_on_the_table(owner):
    clocked = Clocked()
    assert clocked.play(owner.between(0, 3))[-1][1][:2] == ("uncertain", "not_enrolled")
    on_the_table = replace(owner, x=owner.x * np.nan).between(3, 10)
    assert clocked.play(on_the_table)[-1][1].state == "absent"


@pytest.mark.parametrize("speed", [1, 10])
def test_the_heartbeat_follows_the_wall_clock(verified, owner, speed):
    verdicts = verified.play(owner.between(40, 40 + 5 * speed), speed)
    assert states(verdicts) == {"verified"}
    assert np.diff([time for time, _ in verdicts]) == pytest.approx(1.0, abs=1.01 * STEP_S)
    assert len(verdicts) in (5, 6)


def test_silence_ends_in_absent_and_trust_must_be_earned_again(verified, owner):
    silence = verified.wait(8)
    assert states(silence, start=ABSENT_AFTER_S + STEP_S) == {"absent"}
    back = verified.play(owner.between(48, 100), speed=10)
    assert "verified" not in states(back, stop=0.8)
    assert back[-1][1].state == "verified"


def test_a_paused_host_is_no_absence_until_the_eyes_are_gone(verified):
    paused = []
    for _ in range(10):
        verified.heartbeat.excuse_silence(verified.now)
        paused += verified.wait(1)
    assert "absent" not in states(paused)
    assert paused[-1][1][:2] == ("uncertain", "host_paused")
    assert states(verified.wait(8), start=ABSENT_AFTER_S) == {"absent"}
    verified.heartbeat.excuse_silence(verified.now)
    assert states(verified.wait(2)) == {"absent"}


def test_a_pause_does_not_lift_a_rejection(verified):
    assert verified.play(simulate_gaze(5, 60, seed=1).shifted(40), speed=10)[-1][1].state == "rejected"
    verified.heartbeat.excuse_silence(verified.now + 10)
    assert states(verified.wait(8)) == {"rejected", "absent"}


@pytest.mark.parametrize("pause_s", [6, 30])
def test_a_clip_played_again_after_a_pause_is_not_verified(verified, owner, pause_s):
    verified.wait(pause_s)
    again = verified.play(owner.between(0, 40).shifted(40 + pause_s), speed=10)
    assert "verified" not in states(again)
    assert again[-1][1].reason == "replayed"


def test_gaze_that_crawls_does_not_extend_verified(verified, owner):
    verdicts = verified.play(owner.between(40, 40.9), speed=0.1)
    assert states(verdicts, start=STALE_AFTER_S + 0.3) == {"uncertain"}


@pytest.mark.parametrize("jump_s", [-1000, -5, 1000])
def test_a_jump_of_the_clock_ends_verified_until_it_is_earned_again(verified, owner, jump_s):
    verdicts = verified.play(owner.between(40, 90).shifted(jump_s), speed=10)
    assert states(verdicts, stop=0.8) == {"uncertain"}
    assert verdicts[-1][1].state == "verified"


def test_withdrawn_trust_is_announced_at_once(verified, owner):
    verified.heartbeat.withdraw_trust()
    verdicts = verified.play(owner.between(40, 45))
    assert verdicts[0][0] == pytest.approx(STEP_S)
    assert states(verdicts) == {"uncertain"}
