import numpy as np

from fernsight_biometrics.evaluation.calibration.thresholds import derive, gather_trials
from fernsight_biometrics.evaluation.dataset import Entry, Runner
from fernsight_biometrics.simulation import simulate_gaze


def simulated(people, seconds):
    return [Entry(str(person), "1", "", simulate_gaze(person, seconds, rate_hz=60)) for person in people]


def test_the_thresholds_of_simulated_people_verify_owners_and_no_strangers():
    sets = {"core-hmr": simulated(range(6), 240), "campus-errand": simulated(range(20, 26), 40)}
    derived = derive(gather_trials(sets, Runner()))
    (verified,) = derived.verified.to_dict("records")
    assert verified.pop("owner") > 0.4 and max(verified["ordinary"], verified["noisier"]) <= 0.025
    bar = derived.thresholds.set_index("threshold").loc["cohort.BAR"]
    assert np.isfinite(np.array([text.split(", ") for text in bar], float)).all()
