import errno
import os
from dataclasses import replace

import pytest

from fernsight.live.desk import Desk
from fernsight.live.enrolment import LONGEST_S
from fernsight.live.watch import Watch
from fernsight.profiles import ProfileStore
from fernsight.settings import load_settings, settings_path
from fernsight_biometrics.simulation import simulate_gaze


@pytest.fixture
def watch():
    return Watch(0.0)


@pytest.fixture
def desk(watch):
    desk = Desk(watch)
    desk.follow_store()
    return desk


def ask(desk, kind, **fields):
    desk.obey({"kind": kind, **fields}, 0.0)
    return desk.status()


def wear(desk, gaze):
    desk.record(list(gaze.windows(1.0)), 0.0)
    return desk.status()


def enrol(desk, name, person, role="owner", seed=0):
    ask(desk, "enrol", who=name, role=role)
    wear(desk, simulate_gaze(person, 50, seed=seed))
    ask(desk, "finish")
    return ProfileStore().find(name).id


def verdict(watch):
    return watch.step([simulate_gaze(0, 0.5, seed=9)], 0.0)[-1]


def test_nobody_is_recorded_without_being_asked(desk):
    wear(desk, simulate_gaze(0, 200))
    assert ask(desk, "finish")["profiles"] == []


def test_an_enrolment_shows_progress_and_saves_itself(desk, watch):
    gaze = simulate_gaze(0, 220)
    ask(desk, "enrol", who="Ada", role="owner")
    assert verdict(watch).reason == "enrolling"
    assert 80 < wear(desk, gaze.between(0, 100))["enrolment"]["usable_s"] < 100
    status = wear(desk, gaze.between(100, 220))
    assert status["enrolment"] is None
    assert status["profiles"] == [[status["expected"], "Ada"]]
    assert status["notice"].startswith("Saved Ada")
    assert verdict(watch).user == status["expected"]


def test_a_colleague_never_becomes_the_expected_person(desk, watch):
    enrol(desk, "Bo", 1, "colleague")
    assert verdict(watch).reason == "nobody_expected"
    owner = enrol(desk, "Ada", 0)
    enrol(desk, "Cy", 2, "colleague")
    assert load_settings().expected == owner


def test_a_taken_or_empty_name_is_refused_before_anything_is_recorded(desk):
    enrol(desk, "Ada", 0)
    for name, cause in (("ada", "enrolled already"), (" ", "a name must")):
        status = ask(desk, "enrol", who=name, role="owner")
        assert status["enrolment"] is None
        assert cause in status["notice"]


def test_a_second_wearing_joins_the_same_profile(desk):
    assert enrol(desk, "Ada", 0) == enrol(desk, "Ada", 0, "wearing", seed=1)
    assert len(ProfileStore().load("Ada").recordings) == 2


def test_saving_too_early_keeps_recording_and_cancelling_leaves_nothing(desk, fernsight_home):
    ask(desk, "enrol", who="Ada", role="owner")
    wear(desk, simulate_gaze(0, 10))
    status = ask(desk, "finish")
    assert status["notice"].startswith("Not saved")
    assert status["enrolment"]["recording"]
    assert ask(desk, "cancel")["enrolment"] is None
    assert not list(fernsight_home.glob("profiles/*"))


def test_a_forgotten_enrolment_stops_and_is_not_saved_unasked(desk):
    ask(desk, "enrol", who="Ada", role="owner")
    wear(desk, simulate_gaze(0, 50))
    desk.record([], LONGEST_S + 1)
    assert not desk.status()["enrolment"]["recording"]
    assert ProfileStore().entries() == []


def test_an_enrolment_survives_a_clock_jump_and_starts_again_with_another_gazer(desk):
    gaze = simulate_gaze(0, 100)
    ask(desk, "enrol", who="Ada", role="owner")
    wear(desk, replace(gaze.between(0, 40), kind="2d"))
    wear(desk, replace(gaze.between(40, 70), kind="3d"))
    wear(desk, replace(gaze.between(70, 100), kind="3d").shifted(-30))
    ask(desk, "finish")
    profile = ProfileStore().load("Ada")
    assert profile.kind == "3d"
    assert 45 < profile.usable_s < 60


def test_a_full_disk_loses_neither_the_recording_nor_a_profile(desk, monkeypatch, fernsight_home):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    owner = enrol(desk, "Ada", 0)
    ask(desk, "enrol", who="Bo", role="owner")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        status = wear(desk, simulate_gaze(1, 220))
    assert os.strerror(errno.ENOSPC) in status["notice"]
    assert [path.stem for path in (fernsight_home / "profiles").iterdir()] == [owner]
    assert load_settings().expected == owner
    assert [name for _, name in ask(desk, "finish")["profiles"]] == ["Ada", "Bo"]


def test_choices_survive_a_restart(desk):
    owner, colleague = enrol(desk, "Ada", 0), enrol(desk, "Bo", 1, "colleague")
    assert ask(desk, "identify")["identify"]
    ask(desk, "expect", who=colleague)
    ask(desk, "delete", who=owner)
    restarted = Desk(Watch(0.0))
    restarted.follow_store()
    status = restarted.status()
    assert (status["profiles"], status["expected"], status["identify"]) == ([[colleague, "Bo"]], colleague, False)


@pytest.mark.parametrize("cut", ["profile", "settings"])
def test_a_cut_file_gives_uncertain_until_it_is_whole_again(desk, watch, fernsight_home, cut):
    owner = enrol(desk, "Ada", 0)
    path = settings_path() if cut == "settings" else fernsight_home / "profiles" / f"{owner}.profile"
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    desk.follow_store()
    assert verdict(watch)[:2] == ("uncertain", "profile_unreadable")
    assert "damaged" in desk.status()["notice"]
    path.write_bytes(whole)
    desk.follow_store()
    assert verdict(watch).reason == "collecting"
    assert "damaged" not in desk.status()["notice"]
