import errno
import os
from dataclasses import replace

import pytest

from fernsight.formats.typed_messages import plain, typed
from fernsight.identity.live.gaze_enrolment import LONGEST_S
from fernsight.identity.live.heartbeat import Heartbeat
from fernsight.identity.live.menu_commands import MenuCommands
from fernsight.identity.live.messages import Command
from fernsight.identity.live.signals import Signals
from fernsight.identity.profiles import ProfileStore
from fernsight.identity.settings import load_settings, settings_path
from fernsight_biometrics.simulation import simulate_gaze


@pytest.fixture
def heartbeat():
    return Heartbeat(0.0)


@pytest.fixture
def menu(heartbeat):
    menu = MenuCommands(heartbeat)
    menu.follow_store()
    return menu


def ask(menu, kind, **fields):
    menu.obey(typed({"kind": kind, **fields}, Command), 0.0)
    return plain(menu.status())


def wear(menu, gaze):
    menu.record(Signals(list(gaze.windows(1.0))), 0.0)
    return plain(menu.status())


def enrol(menu, name, person, role="owner", seed=0):
    ask(menu, "enrol", who=name, role=role)
    wear(menu, simulate_gaze(person, 50, seed=seed))
    ask(menu, "finish")
    return ProfileStore().find(name).id


def verdict(heartbeat):
    return heartbeat.step(Signals([simulate_gaze(0, 0.5, seed=9)]), 0.0)[-1]


def test_nobody_is_recorded_without_being_asked(menu):
    wear(menu, simulate_gaze(0, 200))
    assert ask(menu, "finish")["profiles"] == []


def test_an_enrolment_shows_progress_and_saves_itself(menu, heartbeat):
    gaze = simulate_gaze(0, 220)
    ask(menu, "enrol", who="Ada", role="owner")
    assert verdict(heartbeat).reason == "enrolling"
    assert 80 < wear(menu, gaze.between(0, 100))["enrolment"]["usable_s"] < 100
    status = wear(menu, gaze.between(100, 220))
    assert status["enrolment"] is None
    assert status["profiles"] == [(status["expected"], "Ada")]
    assert status["notice"].startswith("Saved Ada")
    assert verdict(heartbeat).user == status["expected"]


def test_progress_leaves_out_what_the_profile_will(menu):
    gaze = simulate_gaze(0, 240)
    ask(menu, "enrol", who="Ada", role="owner")
    shown = wear(menu, replace(gaze, rescued=gaze.t % 10 < 8.5))["enrolment"]["usable_s"]
    assert ask(menu, "finish")["notice"].startswith("Saved Ada")
    assert shown == pytest.approx(ProfileStore().load("Ada").usable_s, abs=2)


def test_a_colleague_never_becomes_the_expected_person(menu, heartbeat):
    enrol(menu, "Bo", 1, "colleague")
    assert verdict(heartbeat).reason == "nobody_expected"
    owner = enrol(menu, "Ada", 0)
    enrol(menu, "Cy", 2, "colleague")
    assert load_settings().expected == owner


def test_a_taken_or_empty_name_is_refused_before_anything_is_recorded(menu):
    enrol(menu, "Ada", 0)
    for name, cause in (("ada", "enrolled already"), (" ", "a name must")):
        status = ask(menu, "enrol", who=name, role="owner")
        assert status["enrolment"] is None
        assert cause in status["notice"]


def test_a_second_wearing_joins_the_same_profile(menu):
    assert enrol(menu, "Ada", 0) == enrol(menu, "Ada", 0, "wearing", seed=1)
    assert len(ProfileStore().load("Ada").recordings) == 2


def test_saving_too_early_keeps_recording_and_cancelling_leaves_nothing(menu, fernsight_home):
    ask(menu, "enrol", who="Ada", role="owner")
    wear(menu, simulate_gaze(0, 10))
    status = ask(menu, "finish")
    assert status["notice"].startswith("Not saved")
    assert status["enrolment"]["recording"]
    assert ask(menu, "cancel")["enrolment"] is None
    assert not list(fernsight_home.glob("profiles/*"))


def test_a_forgotten_enrolment_stops_and_is_not_saved_unasked(menu):
    ask(menu, "enrol", who="Ada", role="owner")
    wear(menu, simulate_gaze(0, 50))
    menu.record(Signals(), LONGEST_S + 1)
    assert not menu.status().enrolment.recording
    assert ProfileStore().entries() == []


def test_an_enrolment_survives_a_clock_jump_and_starts_again_with_another_gazer(menu):
    gaze = simulate_gaze(0, 100)
    ask(menu, "enrol", who="Ada", role="owner")
    wear(menu, replace(gaze.between(0, 40), kind="2d"))
    wear(menu, replace(gaze.between(40, 70), kind="3d"))
    wear(menu, replace(gaze.between(70, 100), kind="3d").shifted(-30))
    ask(menu, "finish")
    profile = ProfileStore().load("Ada")
    assert profile.kind == "3d"
    assert 45 < profile.usable_s < 60


def test_a_full_disk_loses_neither_the_recording_nor_a_profile(menu, monkeypatch, fernsight_home):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    owner = enrol(menu, "Ada", 0)
    ask(menu, "enrol", who="Bo", role="owner")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        status = wear(menu, simulate_gaze(1, 220))
    assert os.strerror(errno.ENOSPC) in status["notice"]
    assert [path.stem for path in (fernsight_home / "profiles").iterdir()] == [owner]
    assert load_settings().expected == owner
    assert [name for _, name in ask(menu, "finish")["profiles"]] == ["Ada", "Bo"]


def test_choices_survive_a_restart(menu):
    owner, colleague = enrol(menu, "Ada", 0), enrol(menu, "Bo", 1, "colleague")
    assert ask(menu, "identify")["identify"]
    ask(menu, "expect", who=colleague)
    ask(menu, "delete", who=owner)
    restarted = MenuCommands(Heartbeat(0.0))
    restarted.follow_store()
    status = plain(restarted.status())
    assert (status["profiles"], status["expected"], status["identify"]) == ([(colleague, "Bo")], colleague, False)


@pytest.mark.parametrize("cut", ["profile", "settings"])
def test_a_cut_file_gives_uncertain_until_it_is_whole_again(menu, heartbeat, fernsight_home, cut):
    owner = enrol(menu, "Ada", 0)
    path = settings_path() if cut == "settings" else fernsight_home / "profiles" / f"{owner}.profile"
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    menu.follow_store()
    assert verdict(heartbeat)[:2] == ("uncertain", "profile_unreadable")
    assert "damaged" in menu.status().notice
    path.write_bytes(whole)
    menu.follow_store()
    assert verdict(heartbeat).reason == "collecting"
    assert "damaged" not in menu.status().notice
