import pytest

from fernsight_biometrics import Population, Verifier, enroll
from fernsight_biometrics.simulation import simulate_gaze


@pytest.fixture(scope="session")
def profiles():
    """Five simulated people; the first is the owner."""
    return [enroll([simulate_gaze(person, 180)]) for person in range(5)]


@pytest.fixture(scope="session")
def population():
    return Population.fit({person: [simulate_gaze(person, 60, seed) for seed in (0, 1)] for person in range(20, 44)})


@pytest.fixture(scope="session")
def _verifier(profiles):
    return Verifier(profiles[0], profiles)


@pytest.fixture
def verifier(_verifier):
    _verifier.reset()
    return _verifier
