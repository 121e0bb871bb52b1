"""What release 0.1.0 stored. The fixture holds simulated gaze and a simulated population, and is never written anew."""

from dataclasses import replace
from pathlib import Path

import pytest

from fernsight_biometrics import InputError, Population, Profile, Verifier, assess, enroll
from fernsight_biometrics.movement import measures, population
from fernsight_biometrics.profile import FORMAT

STORED = (Path(__file__).parent / "version-1" / "with-population.profile").read_bytes()


def stored_population(data=STORED):
    with FORMAT.unpacking(data) as (_, content):
        return content["population"]


def scores(profile):
    verifier = Verifier(profile)
    return [verifier.score(profile.recordings[0].between(start, start + 15)) for start in (0, 15, 30)]


def test_it_scores_as_it_did():
    """If a deliberate change to the measures fails this, raise `measures.REVISION`."""
    profile = Profile.from_bytes(STORED)
    assert (profile.id, len(profile.recordings[0])) == ("d74c4767fca293a006b41e88f076d89e", 2700)
    for opened in profile, Profile.from_bytes(profile.to_bytes()):
        assert scores(opened) == pytest.approx([3.057865, 3.413503, 3.352386], abs=1e-3)


def test_once_the_measures_change_the_signal_still_loads_and_nothing_is_lost(monkeypatch):
    shipped = Population.shipped()
    monkeypatch.setattr(measures, "REVISION", measures.REVISION + 1)
    monkeypatch.setattr(Population, "shipped", lambda: Population.of(shipped.models, headsets=shipped.headsets))
    profile = Profile.from_bytes(STORED)
    assert (profile.population, len(profile.recordings[0])) == (None, 2700)
    assert None not in scores(profile)
    assert "another release" in assess(profile).advice
    assert stored_population(profile.with_wearing(profile.recordings).to_bytes()) == stored_population()

    stale = Population.from_bytes(stored_population())
    assert stale.is_stale
    with pytest.raises(InputError, match="fit it again"):
        enroll(profile.recordings, stale)


def test_the_signal_loads_beside_a_population_with_another_number_of_measures(monkeypatch):
    monkeypatch.setattr(population, "MEASURES", (49, *population.MEASURES[1:]))
    assert len(Profile.from_bytes(STORED).recordings[0]) == 2700


def test_a_population_of_measures_with_other_names_is_stale():
    current = Population.of(Population.from_bytes(stored_population()).models)
    assert not Population.from_bytes(current.to_bytes()).is_stale
    assert Population.from_bytes(replace(current, measure_names=measures.NAMES[::-1]).to_bytes()).is_stale
