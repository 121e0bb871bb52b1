import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from fernsight_biometrics import Gaze, InputError, Reason, Verifier
from fernsight_biometrics.simulation import simulate_gaze

OWNER, STRANGER = simulate_gaze(0, 120, seed=1), simulate_gaze(5, 120, seed=1)


def states(events):
    return [event.state for event in events]


def test_the_owner_earns_verified_and_a_takeover_loses_it(verifier, profiles):
    own, taken = verifier.feed(OWNER.between(0, 40), now=40), verifier.feed(STRANGER.between(40, 80), now=80)
    assert [event.timestamp for event in own] == list(range(1, 41))
    assert set(states(own[:14])) == {"uncertain"} and set(states(own[20:])) == {"verified"}
    assert "verified" not in states(taken[15:]) and taken[-1].reason is Reason.MISMATCH
    assert own[-1].user == profiles[0].id and own[-1].trust > 0.9 and taken[-1].trust < 0.1


def test_scores_tell_the_owner_from_strangers(verifier):
    assert verifier.score(OWNER.between(0, 20)) > 0
    assert all(verifier.score(simulate_gaze(person, 20)) < 0 for person in range(5, 15))


def test_no_score_where_the_data_cannot_tell(verifier):
    for gaze in Gaze.empty(), OWNER.between(0, 0.5), replace(OWNER, x=OWNER.x * np.nan), simulate_gaze(0, 20, 1, 12):
        assert verifier.score(gaze) is None


def test_chunking_changes_nothing(verifier):
    whole = verifier.feed(OWNER.between(0, 30))
    verifier.reset()
    assert [event for at in np.arange(120) / 4 for event in verifier.feed(OWNER.between(at, at + 0.25))] == whole


def test_a_few_odd_seconds_lock_nobody_out(verifier):
    mixed = Gaze.join([OWNER.between(0, 40), STRANGER.between(40, 44), OWNER.between(44, 70)])
    seen = states(verifier.feed(mixed))
    assert "rejected" not in seen and seen[-1] == "verified"


@pytest.mark.parametrize("trouble", ["silence", "lost", "frozen", "stray samples"])
def test_without_gaze_it_is_absent_and_trust_is_earned_again(verifier, trouble):
    gap = OWNER.between(30, 36)
    gap = {
        "silence": Gaze.empty(),
        "lost": replace(gap, x=gap.x * np.nan),
        "frozen": replace(gap, x=np.ones(len(gap)), y=np.ones(len(gap))),
        "stray samples": replace(gap, x=np.where(np.arange(len(gap)) % 10 < 3, gap.x, np.nan)),
    }[trouble]
    assert verifier.feed(OWNER.between(0, 30))[-1].state == "verified"
    assert states(verifier.feed(gap, now=36))[-2:] == ["absent"] * 2
    again = states(verifier.feed(OWNER.between(36, 70)))
    assert "verified" not in again[:14] and again[-1] == "verified"


@pytest.mark.parametrize("shift", [-20, 1000])
def test_a_jump_of_the_clock_ends_verified(verifier, shift):
    assert verifier.feed(OWNER.between(0, 30))[-1].state == "verified"
    assert set(states(verifier.feed(OWNER.between(30, 40).shifted(shift)))) == {"uncertain"}


@pytest.mark.parametrize("gap_s", [6, 1000])
def test_a_gap_is_played_as_it_would_be_waited_through(verifier, gap_s):
    before, after = OWNER.between(0, 30), OWNER.between(30, 60).shifted(gap_s)
    live = verifier.feed(before) + [e for now in np.arange(30, 30 + gap_s, 0.5) for e in verifier.wait(now)]
    live += verifier.feed(after)
    verifier.reset()
    assert list(verifier.play(Gaze.join([before, after]))) == live
    assert "absent" in states(live) and len(live) < 80


def test_a_pupil_in_another_unit_is_ignored(verifier):
    probe = OWNER.between(0, 20)
    in_pixels = replace(probe, pupil=np.random.default_rng(0).uniform(20, 60, len(probe)), pupil_unit="px")
    assert verifier.score(in_pixels) == verifier.score(replace(probe, pupil=None))


def test_a_lone_owner_is_never_verified_but_a_takeover_is_rejected(profiles):
    verifier = Verifier(profiles[0], profiles[1:3])
    own = verifier.feed(OWNER.between(0, 70))
    assert set(states(own)) == {"uncertain"} and own[-1].reason is Reason.NEEDS_COLLEAGUES
    taken = verifier.feed(STRANGER.between(76, 120))  # after the seconds that handing a headset over takes
    assert "absent" in states(taken) and taken[-1].reason is Reason.WEARER_CHANGED
    assert own[-1].score > taken[-1].score
    assert verifier.feed(simulate_gaze(0, 50, seed=2).shifted(120))[-1].state == "uncertain"


def test_identification_names_the_wearer_or_nobody(profiles):
    verifier = Verifier(None, profiles)
    known = verifier.feed(simulate_gaze(3, 30, seed=1))[-1]
    assert (known.state, known.user) == ("verified", profiles[3].id)
    assert verifier.rank(simulate_gaze(2, 20, seed=1))[0][0] == profiles[2].id
    assert {event.user for event in verifier.feed(STRANGER.between(30, 90))[15:]} == {None}


def test_an_outsider_is_rejected_where_a_population_shows_how_people_vary(profiles, population):
    verifier = Verifier(None, [replace(profile, population=population) for profile in profiles[::2]])
    unknown = verifier.feed(STRANGER.between(0, 60))[-1]
    assert (unknown.reason, unknown.user) == (Reason.NOBODY_KNOWN, None)


def test_bad_arguments(profiles):
    with pytest.raises(InputError, match="no profile"):
        Verifier(None, [])
    with pytest.raises(InputError, match="method is 'magic'"):
        Verifier(profiles[0], method="magic")


def test_the_live_path_imports_nothing_slow():
    script = "import sys, fernsight_biometrics; print({'sklearn', 'pandas', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
