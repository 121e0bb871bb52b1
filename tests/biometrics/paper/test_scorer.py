import pytest

from fernsight_biometrics import InputError, Verifier
from fernsight_biometrics.simulation import simulate_gaze


def test_the_forest_verifies_the_owner_and_rejects_a_colleague(profiles):
    verifier = Verifier(profiles[0], profiles, method="paper")
    assert verifier.score(simulate_gaze(0, 10, seed=1)) > 0 > verifier.score(simulate_gaze(1, 10, seed=1))
    assert verifier.feed(simulate_gaze(0, 45, seed=1))[-1].state == "verified"
    assert verifier.feed(simulate_gaze(1, 45, seed=1).shifted(45))[-1].state == "rejected"


def test_the_forest_identifies(profiles):
    ranked = Verifier(None, profiles, method="paper").rank(simulate_gaze(3, 10, seed=1))
    assert len(ranked) == 5 and ranked[0][0] == profiles[3].id


def test_it_needs_impostors(profiles):
    with pytest.raises(InputError, match="trains on impostors"):
        Verifier(profiles[0], method="paper")
