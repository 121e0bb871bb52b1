from dataclasses import replace

import numpy as np
import pytest

from fernsight_biometrics import InputError, Population, Verifier
from fernsight_biometrics.movement.headsets import HeadsetModel, Study
from fernsight_biometrics.movement.shipped_population import HEADSET_RATES_HZ, SOURCES
from fernsight_biometrics.simulation import simulate_gaze


@pytest.fixture(scope="module")
def model():
    people = ([simulate_gaze(person, 60)] for person in range(20, 28))
    return HeadsetModel.fit([Study.of(people, np.random.default_rng(0))], 120)


def test_a_stored_model_serves_in_place_of_the_shipped_one(model, profiles, verifier):
    population = Population.from_bytes(Population.of([], headsets=[model]).to_bytes())
    own = Verifier(replace(profiles[0], population=population), profiles)
    owner, stranger = simulate_gaze(0, 20, seed=1), simulate_gaze(5, 20)
    assert own.score(owner) > 0 > own.score(stranger) and own.score(owner) != verifier.score(owner)


def test_statistics_of_the_wrong_size_are_refused(model):
    with pytest.raises(InputError, match="do not fit"):
        Population.from_bytes(Population.of([], headsets=[replace(model, spread=model.spread[1:])]).to_bytes())


def test_the_shipped_population_has_every_rate_and_credits_every_source():
    shipped = Population.shipped()
    assert [model.rate_hz for model in shipped.headsets] == list(HEADSET_RATES_HZ)
    assert all(credit in shipped.credit for credit in SOURCES.values())
