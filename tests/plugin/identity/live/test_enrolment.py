"""Enrolling from the menu with the iris."""

from dataclasses import replace

import numpy as np
import pytest

from fernsight.identity.live import gaze_enrolment, iris_enrolment
from fernsight.identity.live.heartbeat import Heartbeat
from fernsight.identity.live.menu_commands import MenuCommands
from fernsight.identity.live.messages import Cancel, Delete, Enrol, Finish
from fernsight.identity.profiles import ProfileStore
from fernsight_biometrics.simulation import simulate_gaze

from ....simulated_wearers import steps, wearing

OWNER, STRANGER = 0, 5


class Station:
    def __init__(self):
        self.heartbeat, self.clock = Heartbeat(0.0), 0.0
        self.menu = MenuCommands(self.heartbeat)
        self.menu.follow_store()

    def obey(self, command):
        self.menu.obey(command, self.clock)
        return self.menu.status()

    def wear(self, gaze, eyes, seconds, start=0):
        """Returns the last verdict."""
        verdicts, shift = [], self.clock - start
        for signals in steps(gaze and gaze.shifted(shift), eyes.shifted(shift), self.clock, self.clock + seconds, 0.25):
            self.clock += 0.25
            verdicts += self.heartbeat.step(signals, self.clock)
            self.menu.record(signals, self.clock)
        return verdicts[-1]

    def enrol_iris(self, who="Ada", role="owner"):
        self.obey(Enrol(who, role, with_iris=True))
        assert self.wear(None, wearing(OWNER, 2, 30)[1], 5).reason == "enrolling"
        self.wear(None, wearing(OWNER, 2, 30)[1], 7, start=5)
        return self.menu.status()


@pytest.fixture
def station():
    return Station()


def test_ten_seconds_enrol_with_no_gaze_and_verification_begins_at_once(station):
    assert not (station.menu.reads_eyes or station.heartbeat.reads_eyes)
    status = station.enrol_iris()
    assert status.notice.startswith("Saved the iris of Ada") and status.enrolment.stage == "adding"
    assert station.wear(None, wearing(OWNER, 1)[1], 5)[:3] == ("verified", "match", status.expected)
    assert station.obey(Finish()).notice.startswith("No gaze was added")
    assert not ProfileStore().load("Ada").wearings


def test_gaze_is_added_as_it_comes_and_only_while_the_iris_matches(station, monkeypatch):
    station.enrol_iris()
    station.wear(*wearing(STRANGER, 1), 10)
    assert station.menu.status().enrolment.usable_s == 0
    monkeypatch.setattr(gaze_enrolment, "TARGET_S", 32.0)
    station.wear(*wearing(OWNER, 1), 10)
    station.wear(*wearing(OWNER, 3, 40), 40)
    profile = ProfileStore().load("Ada")
    assert station.menu.status().enrolment is None and profile.has_gaze and len(profile.irises) == 1
    assert min(gaze.t[0] for gaze in profile.recordings) >= 22


def test_cancelling_the_gaze_keeps_the_iris_and_deleting_ends_both(station):
    station.enrol_iris()
    assert station.obey(Cancel()).notice == "Cancelled. No gaze was saved."
    assert ProfileStore().load("Ada").irises
    station.enrol_iris("Bo", "colleague")
    assert station.obey(Delete("Bo")).enrolment is None and not station.menu.reads_eyes


def test_a_profile_of_gaze_is_offered_the_iris_and_keeps_its_gaze(station):
    owner = ProfileStore().enroll("Ada", [simulate_gaze(OWNER, 60)])[0].id
    station.menu.follow_store()
    assert station.menu.status().without_iris == [owner]
    assert station.enrol_iris(owner, "wearing").without_iris == []
    assert ProfileStore().load("Ada").has_gaze


def test_without_the_iris_none_is_asked_for_or_stored(station):
    station.obey(Enrol("Ada", "owner", with_iris=False))
    assert not station.menu.reads_eyes
    station.wear(*wearing(OWNER, 3, 40), 40)
    assert station.obey(Finish()).without_iris == [ProfileStore().find("Ada").id]


def test_a_featureless_iris_is_tried_again_with_advice_and_then_given_up(station):
    eyes = wearing(OWNER, 2, 30)[1]
    station.obey(Enrol("Ada", "owner", with_iris=True))
    station.wear(None, replace(eyes, strip=np.random.default_rng(0).integers(120, 136, eyes.strip.shape)), 13)
    status = station.menu.status()
    assert "too little texture; focus" in status.notice and status.enrolment.usable_s < 3
    station.clock += iris_enrolment.LONGEST_S
    station.wear(None, eyes, 13)
    assert station.menu.status().notice.startswith("Nothing was saved, as the iris cannot")
    assert ProfileStore().entries() == []


def test_the_count_starts_again_once_the_headset_was_off(station):
    station.obey(Enrol("Ada", "owner", with_iris=True))
    station.wear(None, wearing(STRANGER, 1)[1].between(0, 6), 10)
    station.wear(None, wearing(OWNER, 1)[1], 6)
    assert 4 < station.menu.status().enrolment.usable_s <= 6
