import pytest

from fernsight_biometrics.evaluation import honest
from fernsight_biometrics.evaluation.dataset import Entry, Runner
from fernsight_biometrics.simulation import simulate_gaze


def test_a_bug_of_ours_is_not_taken_for_too_little_gaze(monkeypatch):
    def enroll(recordings):
        raise ValueError("shapes do not match")

    monkeypatch.setattr(honest, "enroll", enroll)
    with pytest.raises(ValueError, match="shapes"):
        honest.evaluate_honestly([Entry("a", "1", "", simulate_gaze(0, 10))], 10, "fernsight", Runner())
