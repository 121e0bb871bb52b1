from dataclasses import replace

import numpy as np
import pytest

from fernsight_biometrics import InputError, Population, Verifier, assess, enroll
from fernsight_biometrics.simulation import simulate_gaze


def test_a_population_of_the_same_signal_verifies_a_lone_owner(population):
    verifier = Verifier(enroll([simulate_gaze(0, 120)], population))
    assert verifier.feed(simulate_gaze(0, 30, seed=1))[-1].state == "verified"
    assert verifier.feed(simulate_gaze(5, 40, seed=1).shifted(30))[-1].state == "rejected"


def noisier(gaze):
    return replace(gaze, x=gaze.x + np.random.default_rng(0).normal(0, 0.3, len(gaze)))


@pytest.mark.parametrize(
    "other_device",
    [noisier, lambda gaze: replace(gaze, kind="3d"), lambda gaze: replace(gaze, pupil=None)],
    ids=["noise", "kind", "no pupil"],
)
def test_another_device_is_outside_its_domain(population, other_device):
    assert not assess(enroll([other_device(simulate_gaze(0, 120))], population)).can_verify


@pytest.mark.parametrize("rate_hz", [30, 60, 120, 200, 250, 500])
def test_no_simulation_is_in_the_shipped_populations_domain(rate_hz):
    assert not assess(enroll([simulate_gaze(0, 60, rate_hz=rate_hz)])).can_verify


def test_the_shipped_population_was_fitted_on_todays_measures():
    assert Population.shipped().measure_names and not Population.shipped().is_stale


def test_too_few_people():
    with pytest.raises(InputError, match=r"needs 8 people .* there are 2"):
        Population.fit({person: [simulate_gaze(person, 60)] for person in range(2)})


def test_statistics_of_the_wrong_size_are_refused(population):
    model = population.models[0]
    cut = replace(model.embedding, regressions=[rows[:, :-1] for rows in model.embedding.regressions])
    with pytest.raises(InputError, match="do not fit"):
        Population.from_bytes(Population.of([replace(model, embedding=cut)]).to_bytes())
