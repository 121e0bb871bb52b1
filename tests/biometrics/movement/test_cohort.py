from dataclasses import replace

import numpy as np
import pytest

from fernsight_biometrics import Gaze, Reason, Verifier, assess, enroll
from fernsight_biometrics.methods import gaze_judge
from fernsight_biometrics.movement import cohort
from fernsight_biometrics.movement.alterations import filtered, noisier
from fernsight_biometrics.simulation import simulate_gaze

ODD = {
    "noisier": lambda gaze: noisier(gaze, 0.3, np.random.default_rng(0)),
    "smoothed": lambda gaze: filtered(gaze, 0.3),
}


@pytest.mark.parametrize("change", ODD.values(), ids=ODD)
def test_colleagues_who_could_not_be_mistaken_for_the_owner_verify_nobody(profiles, change):
    owner, *colleagues = profiles
    odd = [enroll([change(colleague.recordings[0])]) for colleague in colleagues]
    verifier = Verifier(owner, odd)
    for person in 0, 5, 6:
        verifier.reset()
        events = verifier.feed(simulate_gaze(person, 30, seed=1))
        assert {event.state for event in events} == {"uncertain"} and events[-1].reason is Reason.UNLIKE_COLLEAGUES
    found = assess(owner, odd)
    assert (found.can_verify, found.separation) == (False, None) and "same headset" in found.advice
    assert not gaze_judge("paper", owner, odd).claims.may_verify


def test_a_member_who_stands_out_by_their_headset_is_never_named_while_the_others_are(profiles):
    noisy = enroll([ODD["noisier"](simulate_gaze(6, 180))])
    verifier = Verifier(None, [*profiles, noisy])
    assert {event.user for event in verifier.feed(ODD["noisier"](simulate_gaze(7, 40)))} == {None}
    verifier.reset()
    assert verifier.feed(simulate_gaze(0, 40, seed=1))[-1].user == profiles[0].id


def test_a_larger_team_takes_more_evidence(population):
    team = [enroll([simulate_gaze(0, 60)], population)]
    crowd = [replace(team[0], id=f"{number:032x}") for number in range(8)]
    one, many = (gaze_judge("fernsight", None, people).claims.accept for people in (team, crowd))
    assert many == pytest.approx(one + np.log(8))


def test_a_driver_on_other_days_is_not_rejected_and_is_told_what_would_help(shared_data):
    def drives(driver):
        return [Gaze(**np.load(path)) for path in sorted((shared_data / "gaze" / "dreyeve").glob(f"D{driver}_*.npz"))]

    first, *later = drives(1)
    verifier = Verifier(enroll([first]), [enroll(drives(driver)[:1]) for driver in (2, 4, 6, 8)])
    reasons = set()
    for drive in later:
        verifier.reset()
        reasons |= {event.reason for event in verifier.feed(drive.between(0, 45))}
    assert Reason.NEEDS_WEARING in reasons and Reason.MISMATCH not in reasons


def test_each_wearing_beyond_the_first_moves_what_is_expected_of_the_next():
    expected = [cohort.usual_cosine(0.5, [0.1] * wearings, kept=0.6) for wearings in (0, 2, 4)]
    assert expected == pytest.approx([0.3, 0.2, 0.15])


def test_the_t_statistic_equals_its_slow_twin():
    means = np.random.default_rng(0).normal(0, 0.5, (5, 30))
    others = [np.delete(means, row, axis=0) for row in range(5)]
    slow = [
        np.mean((own - rest.mean(axis=0)) ** 2 / (1 + 1 / 4) / (rest.var(axis=0, ddof=1) + cohort._PRIOR_VARIANCE))
        for own, rest in zip(means, others, strict=True)
    ]
    np.testing.assert_allclose(cohort._outside_range(np.column_stack([means, np.zeros(5)])), slow)
