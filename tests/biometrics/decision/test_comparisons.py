from dataclasses import replace

import numpy as np
import pytest

from fernsight_biometrics import Gaze, Reason, Verifier, enroll
from fernsight_biometrics.simulation import simulate_gaze

OWNER, STRANGER = simulate_gaze(0, 100, seed=1), simulate_gaze(5, 100, seed=1)


def kept(gaze, chosen):
    return Gaze(gaze.t[chosen], gaze.x[chosen], gaze.y[chosen], gaze.pupil[chosen])


def every_third_dropped(gaze):
    return kept(gaze, np.arange(len(gaze)) % 3 != 1)


def a_third_dropped_at_random(gaze):
    return kept(gaze, np.random.default_rng(0).random(len(gaze)) > 1 / 3)


@pytest.mark.parametrize("drop", [every_third_dropped, a_third_dropped_at_random])
def test_dropped_frames_are_compared_at_the_rate_that_arrives(verifier, drop):
    assert verifier.feed(drop(OWNER.between(0, 40)))[-1].state == "verified"
    taken = verifier.feed(drop(STRANGER.between(40, 100)))
    assert "verified" not in {event.state for event in taken[15:]} and taken[-1].state == "rejected"
    assert verifier.score(drop(OWNER.between(0, 20))) > 0 > verifier.score(drop(STRANGER.between(0, 20)))


def test_a_faster_camera_is_thinned_to_the_profiles_rate(verifier):
    event = verifier.feed(simulate_gaze(0, 40, seed=1, rate_hz=240))[-1]
    assert event.state == "verified" and event.quality["rate_hz"] == pytest.approx(240)


@pytest.mark.parametrize(("wearer", "state"), [(OWNER, "verified"), (STRANGER, "rejected")], ids=["owner", "stranger"])
def test_a_busy_spell_changes_no_verdict_for_long(verifier, wearer, state):
    busy = Gaze.join([wearer.between(0, 40), every_third_dropped(wearer.between(40, 70)), wearer.between(70, 100)])
    seen = [event.state for event in verifier.feed(busy)[30:]]
    assert set(seen) <= {state, "uncertain"} and seen.count(state) > 0.7 * len(seen) and seen[-1] == state


def test_dropping_frames_hides_no_replay_of_the_enrolment(verifier, profiles):
    events = verifier.feed(every_third_dropped(profiles[0].recordings[0].between(0, 60)))
    assert "verified" not in {event.state for event in events} and events[-1].reason is Reason.REPLAYED


def test_gaze_that_is_too_slow_or_of_another_kind_is_uncertain():
    verifier = Verifier(enroll([replace(simulate_gaze(0, 60), kind="3d")]))
    assert verifier.feed(simulate_gaze(0, 10, 1, rate_hz=12))[-1].reason is Reason.RATE_MISMATCH
    verifier.reset()
    assert verifier.feed(replace(OWNER.between(0, 10), kind="2d"))[-1].reason is Reason.KIND_MISMATCH
