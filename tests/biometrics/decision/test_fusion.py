"""Simulated people's eyes and gaze, in every pairing."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from fernsight.pupils.iris_samples import read_frames
from fernsight.replay.simulation import simulate_eye_frames
from fernsight_biometrics import Eyes, Gaze, InputError, Profile, Reason, Verifier, assess, enroll
from fernsight_biometrics.decision.fusion import Fusion
from fernsight_biometrics.decision.states import Finding
from fernsight_biometrics.decision.stream import Tick
from fernsight_biometrics.decision.wearing_watch import WearingWatch
from fernsight_biometrics.simulation import simulate_gaze

from ...simulated_wearers import wearing

OWNER, STRANGER, NO_GAZE = 0, 5, Gaze.empty()


def read(frames):
    return read_frames(frames, 0)


def states(events):
    return {event.state for event in events}


def reasons(events):
    return {event.reason for event in events}


@pytest.fixture(scope="module")
def iris_only():
    return enroll([], eyes=[wearing(OWNER, 0)[1]])


@pytest.fixture
def alone(iris_only):
    return Verifier(iris_only)


@pytest.fixture
def with_both(profiles):
    """The owner has gaze and an iris, and four colleagues."""
    return Verifier(profiles[0].with_wearing([], [wearing(OWNER, 0)[1]]), profiles[1:])


def test_a_lone_owner_is_verified_within_three_seconds_of_another_wearing(alone):
    events = alone.feed(NO_GAZE, now=10, eyes=wearing(OWNER, 1)[1])
    assert states(events[2:]) == {"verified"} and events[0].reason is Reason.COLLECTING
    assert events[-1].evidence == ("iris",) and events[-1].score > 0 and events[-1].trust > 0.9


def test_an_iris_needs_no_colleagues_and_no_gaze(iris_only, profiles):
    first, second = assess(iris_only, profiles), assess(iris_only.with_wearing([], [wearing(OWNER, 1)[1]]))
    assert first.can_verify and first.advice == "Add a second wearing, on another day."
    assert second.wearings == 2 and second.advice == "Nothing more is needed."


def test_a_takeover_ends_verified_at_once(alone):
    alone.feed(NO_GAZE, now=10, eyes=wearing(OWNER, 1)[1])
    taken = alone.feed(NO_GAZE, now=20, eyes=wearing(STRANGER, 1)[1].shifted(10))
    assert "verified" not in states(taken) and reasons(taken[2:]) == {Reason.MISMATCH}
    assert states(alone.feed(NO_GAZE, now=22, eyes=Eyes.empty())) == {"rejected"}
    assert alone.feed(NO_GAZE, now=26, eyes=Eyes.empty())[-1].reason is Reason.NO_EYE


def test_one_doubtful_second_is_forgiven_and_two_are_not(alone):
    own, other = wearing(OWNER, 1)[1], wearing(STRANGER, 1)[1]
    scorer, doubtful = alone._iris._scorer, np.array([(alone._iris._scorer.claims.reject + 1)])
    assert alone.feed(NO_GAZE, 5, own.between(0, 5))[-1].state == "verified"
    scorer.follow = lambda second: doubtful
    assert [event.state for event in alone.feed(NO_GAZE, 7, other.between(5, 7))] == ["verified", "uncertain"]


def test_windows_are_scored_and_an_empty_one_cannot_tell(alone):
    assert alone.score(eyes=wearing(OWNER, 1)[1].between(0, 2)) > 0 > alone.score(eyes=wearing(STRANGER, 1)[1])
    assert alone.score() is alone.score(eyes=Eyes.empty()) is alone.score(simulate_gaze(OWNER, 30)) is None


def test_the_other_eye_is_a_stranger_and_is_not_compared_with_this_one(alone):
    other = wearing(OWNER, 1, 4, eye=1)[1]
    assert alone.score(eyes=other) is None
    assert alone.score(eyes=replace(other, eye=0 * other.eye)) < 0


def test_chunking_changes_nothing(with_both):
    gaze, eyes = wearing(OWNER, 1)
    whole = with_both.feed(gaze, eyes=eyes)
    with_both.reset()
    steps = [(at, at + 0.25) for at in np.arange(40) / 4]
    assert [e for span in steps for e in with_both.feed(gaze.between(*span), eyes=eyes.between(*span))] == whole


def test_gaze_and_iris_of_the_owner(with_both):
    events = with_both.feed(*wearing(OWNER, 2, 30)[:1], eyes=wearing(OWNER, 2, 30)[1])
    assert states(events[2:]) == {"verified"} and events[-1].evidence == ("iris", "gaze")


def test_gaze_and_iris_of_a_stranger(with_both):
    gaze, eyes = wearing(STRANGER, 1)
    assert states(with_both.feed(gaze, eyes=eyes)[2:]) == {"rejected"}


def test_gaze_alone_starts_no_verified_for_a_profile_with_an_iris_and_still_rejects(with_both):
    own = with_both.feed(simulate_gaze(OWNER, 40, seed=1))
    assert "verified" not in states(own) and own[-1].reason is Reason.NEEDS_IRIS
    assert with_both.feed(simulate_gaze(STRANGER, 50, seed=1).shifted(40))[-1].state == "rejected"


def test_forged_gaze_of_the_owner_helps_neither_a_stranger_nor_an_empty_headset(with_both):
    forged = simulate_gaze(OWNER, 40, seed=1)
    events = with_both.feed(forged.between(0, 30), eyes=Eyes.empty())
    assert reasons(events[4:]) == {Reason.NO_EYE}
    assert states(with_both.feed(forged.between(30, 40), eyes=wearing(STRANGER, 1)[1].shifted(30))[2:]) == {"rejected"}


def test_the_gaze_must_move_with_the_eye(alone):
    events = alone.feed(simulate_gaze(OWNER, 10, seed=7), eyes=wearing(OWNER, 1)[1])
    assert reasons(events[3:]) == {Reason.GAZE_CONFLICT}


def test_gaze_of_another_day_does_not_outvote_a_clear_iris(with_both, alone):
    gaze = simulate_gaze(STRANGER, 30, seed=3)
    assert with_both.feed(gaze)[-1].state == "rejected"
    with_both.reset()
    eyes = read(simulate_eye_frames(OWNER, gaze, seed=3))
    fused, by_iris = ([event.state for event in verifier.feed(gaze, eyes=eyes)] for verifier in (with_both, alone))
    assert fused == by_iris and fused[-1] == "verified"


def test_matching_gaze_holds_verified_through_a_few_unreadable_seconds_only(with_both):
    gaze, eyes = wearing(OWNER, 2, 30)
    hidden = replace(eyes, strip=np.where((eyes.t >= 20)[:, None, None], 0, eyes.strip))
    after = with_both.feed(gaze, eyes=hidden)[20:]
    assert states(after[:4]) == {"verified"} and after[3].evidence == ("gaze",)
    assert reasons(after[6:]) == {Reason.IRIS_UNREADABLE}


def test_gaze_holds_nothing_once_the_cameras_have_lost_the_eye(with_both):
    gaze, eyes = wearing(OWNER, 2, 30)
    assert [event.state for event in with_both.feed(gaze, eyes=eyes.between(0, 20))[19:22]] == ["verified"] * 2 + [
        "uncertain"
    ]


@pytest.mark.parametrize(
    ("next_wearer", "reason"), [(OWNER, Reason.IRIS_UNREADABLE), (STRANGER, Reason.WEARER_CHANGED)]
)
def test_gaze_learnt_in_this_wearing_notices_a_change_that_the_iris_cannot(alone, next_wearer, reason):
    gaze = Gaze.join([simulate_gaze(OWNER, 120, seed=4), simulate_gaze(next_wearer, 50, seed=5).shifted(120)])
    # One clip's strips, again and again, with a pupil that follows the gaze.
    clip, looks = wearing(OWNER, 1)[1], np.flatnonzero(np.isfinite(gaze.x))[::6]
    eyes = clip[np.arange(len(looks)) % len(clip)]
    pupil = np.column_stack([80 + gaze.x[looks], 80 - gaze.y[looks], eyes.pupil[:, 2:]])
    is_hidden = (gaze.t[looks] >= 120)[:, None, None]
    events = alone.feed(
        gaze, eyes=replace(eyes, t=gaze.t[looks], pupil=pupil, strip=np.where(is_hidden, 0, eyes.strip))
    )
    assert events[118].state == "verified" and events[-1].reason is reason


def test_an_alarm_of_the_gaze_that_the_iris_has_overruled_rejects_nobody_later():
    def reasons_for(*irises):
        fusion, tick = Fusion({"Ada"}, True, WearingWatch(None)), Tick(0.0, NO_GAZE, Eyes.empty())
        alarm = Finding(Reason.WEARER_CHANGED, "Ada")
        return [fusion.fuse(tick, Finding(iris, "Ada"), alarm, has_cameras=True).reason for iris in irises]

    assert reasons_for(Reason.IRIS_UNCLEAR) == [Reason.WEARER_CHANGED]
    assert reasons_for(Reason.MATCH, Reason.IRIS_UNCLEAR) == [Reason.MATCH, Reason.IRIS_UNCLEAR]


def spoofs():
    gaze, eyes = wearing(OWNER, 1)
    (_, still), rng = next(simulate_eye_frames(OWNER, gaze, seed=1)), np.random.default_rng(0)
    shifts = np.cumsum(rng.normal(0, 0.5, (120, 2)), axis=0)
    held = (cv2.warpAffine(still, np.c_[np.eye(2), at], still.shape, borderMode=cv2.BORDER_REFLECT) for at in shifts)
    noisy = (np.clip(gray + rng.normal(0, 1, gray.shape), 0, 255).astype(np.uint8) for gray in held)
    return {
        "photograph": read((number / 20, gray) for number, gray in enumerate(noisy)),
        "frozen camera": read((number / 20, still) for number in range(120)),
        "loop": Eyes.join([eyes.between(1, 2).shifted(turn - 1) for turn in range(10)]),
        "enrolment": wearing(OWNER, 0)[1].between(2, 10).shifted(100.3),
    }


def test_no_picture_loop_or_enrolment_is_verified(alone):
    for name, eyes in spoofs().items():
        alone.reset()
        assert alone.score(eyes=eyes) > 0, name
        assert states(alone.feed(NO_GAZE, eyes=eyes)) == {"uncertain"}, name


def test_a_camera_that_freezes_and_a_long_loop_end_verified(alone):
    eyes = wearing(OWNER, 1)[1]
    frozen = replace(eyes[np.full(60, 100)], t=10 + np.arange(60) / 20, alive=np.zeros(60))
    for after in frozen, eyes.shifted(10):
        alone.reset()
        assert alone.feed(NO_GAZE, 10, eyes)[-1].state == "verified"
        assert alone.feed(NO_GAZE, eyes=after)[-1].reason in (Reason.EYE_STILL, Reason.REPLAYED)


def test_a_blurred_owner_is_told_to_focus_and_is_not_rejected(alone):
    frames = simulate_eye_frames(OWNER, simulate_gaze(OWNER, 6, seed=4), seed=4)
    rng = np.random.default_rng(0)
    soft = (
        (t, np.uint8(np.clip(cv2.GaussianBlur(g, (0, 0), 3.5) + rng.normal(0, 2, g.shape), 0, 255))) for t, g in frames
    )
    assert "rejected" not in states(alone.feed(NO_GAZE, eyes=read(soft)))


def test_identification_names_those_with_an_iris_by_it_and_others_by_gaze(iris_only, profiles):
    verifier = Verifier(None, [iris_only, enroll([], eyes=[wearing(6, 0)[1]]), *profiles[1:]])
    assert verifier.feed(NO_GAZE, 10, wearing(OWNER, 1)[1])[-1].user == iris_only.id
    assert {event.user for event in verifier.feed(NO_GAZE, 20, wearing(STRANGER, 1)[1].shifted(10))} == {None}
    verifier.reset()
    gaze, eyes = wearing(3, 1, 30)
    assert verifier.feed(gaze, eyes=eyes)[-1].user == profiles[3].id


def test_more_candidates_take_more_evidence(iris_only):
    crowd = [iris_only, *(replace(iris_only, id=f"{number:032x}") for number in range(99))]
    probe = wearing(OWNER, 1)[1].between(0, 2)
    assert Verifier(None, crowd).score(eyes=probe) < Verifier(iris_only).score(eyes=probe) - 1


def test_a_stored_iris_scores_the_same_and_holds_only_strips(iris_only):
    restored, probe = Profile.from_bytes(iris_only.to_bytes()), wearing(OWNER, 1)[1]
    assert Verifier(restored).score(eyes=probe) == Verifier(iris_only).score(eyes=probe)
    assert len(iris_only.to_bytes()) < 400_000


def test_an_iris_that_cannot_be_read_is_refused_with_what_to_do():
    eyes = wearing(OWNER, 0)[1]
    noise = np.random.default_rng(0).integers(120, 136, eyes.strip.shape)
    for bad, cause in [
        (Eyes.empty(), "no pupil"),
        (eyes.between(0, 1), "under 2 s"),
        (replace(eyes, strip=noise), "too little texture"),
        (replace(eyes, strip=0 * noise), "hide too much"),
        (replace(eyes, diameter=eyes.diameter / 3), "px wide"),
    ]:
        with pytest.raises(InputError, match=f"{cause}.*400x400"):
            enroll([], eyes=[bad])
