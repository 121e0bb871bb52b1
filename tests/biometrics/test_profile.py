from dataclasses import replace

import numpy as np
import pytest

from fernsight_biometrics import Gaze, InputError, Profile, Semantics, Verifier, assess, enroll, storage
from fernsight_biometrics.profile import FORMAT
from fernsight_biometrics.simulation import simulate_gaze

GAZE = simulate_gaze(0, 45)


def test_a_stored_profile_scores_the_same(population):
    labelled = replace(GAZE, kind="3d", semantics=Semantics([1.0], [2], np.full(20, 0.05)))
    profile = enroll([labelled], population).with_wearing([simulate_gaze(0, 45, seed=1)])
    restored, probe = Profile.from_bytes(profile.to_bytes()), simulate_gaze(0, 20, seed=2)
    assert (restored.id, restored.kind, len(restored.wearings)) == (profile.id, "3d", 2)
    assert restored.recordings[0].semantics.label.tolist() == [2]
    assert Verifier(restored).score(probe) == Verifier(profile).score(probe)


@pytest.mark.parametrize(
    ("recordings", "cause"),
    [
        ([], "no gaze"),
        ([Gaze.empty()], "no gaze"),
        ([GAZE.between(0, 20)], "too little"),
        ([replace(GAZE, x=GAZE.x * np.nan)], "too little"),
        ([replace(GAZE, x=GAZE.x * 0, y=GAZE.y * 0)], "0 saccades"),
        ([replace(GAZE, rescued=np.ones(len(GAZE)))], "too little"),
        ([replace(GAZE, t=GAZE.t * 1000)], "times in seconds"),
        ([GAZE, simulate_gaze(0, 45, rate_hz=60)], "cannot mix gaze at 120 Hz and at 60 Hz"),
        ([replace(GAZE, kind="2d"), replace(GAZE, kind="3d")], "cannot mix '2d'"),
        ([GAZE] * 300, "at most 3 hours"),
    ],
)
def test_refusals_name_the_cause(recordings, cause):
    with pytest.raises(InputError, match=cause):
        enroll(recordings)


def test_damage_is_named():
    data = enroll([GAZE]).to_bytes()
    version = data.index(b"\n") + 1
    for damaged, cause in [
        (b"", "not a Fernsight profile"),
        (data[:-1], "damaged or cut short"),
        (data[:999] + bytes([data[999] ^ 1]) + data[1000:], "damaged or cut short"),
        (data[:version] + b"\x09" + data[version + 1 :], "format version 9"),
        (FORMAT.pack({"id": 3}), "malformed"),
        (FORMAT.pack({"id": {"dtype": "O", "shape": [1], "data": bytes(8)}}), "unknown type"),
        (bytes(storage.MAX_BYTES + 1), "at most 128 MB"),
    ]:
        with pytest.raises(InputError, match=cause):
            Profile.from_bytes(damaged)


def test_the_assessment_says_what_to_record_next(profiles):
    owner = profiles[0]
    short = assess(enroll([GAZE]), profiles[1:3])
    assert (short.colleagues, short.can_verify, short.separation) == (2, False, None)
    assert "Record 1 more person" in short.advice and "more of usable gaze" in short.advice
    ready = assess(owner, profiles)
    assert ready.can_verify and ready.separation > 3 and "second wearing" in ready.advice
    assert assess(owner.with_wearing([simulate_gaze(0, 60, seed=1)]), profiles).advice == "Nothing more is needed."


def test_a_stored_profile_that_holds_too_little_opens_and_is_no_colleague(profiles):
    thin = Profile.from_bytes(Profile("a" * 32, ((GAZE.between(0, 5),),)).to_bytes())
    assert assess(profiles[0], [thin]).colleagues == 0
    assert "more of usable gaze" in assess(thin, profiles).advice
    with pytest.raises(InputError, match="too little"):
        Verifier(thin)


def test_colleagues_on_another_signal_do_not_count(profiles):
    assert assess(profiles[0], [enroll([simulate_gaze(1, 45, rate_hz=60)])]).colleagues == 0
