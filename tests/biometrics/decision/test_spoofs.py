"""Signals that are not a living wearer never give `verified`, whichever way the verifier is calibrated."""

from dataclasses import replace

import numpy as np
import pytest

from fernsight_biometrics import Gaze, Reason, Verifier, enroll
from fernsight_biometrics.simulation import simulate_gaze


def spoofs(enrolled, live):
    """`live` is other gaze of the owner, of a minute or more."""
    rng, t, n = np.random.default_rng(0), live.t, len(live)

    def signal(x, y, **more):
        return replace(live, x=x, y=y, pupil=None, **more)

    def looped(seconds):
        return Gaze.join([live.between(0, seconds).shifted(turn * seconds) for turn in range(int(60 / seconds))])

    def jumps():
        return rng.normal(0, 6, n)[np.cumsum(rng.random(n) < 3 / live.rate_hz)] + rng.normal(0, 0.03, n)

    shaken = enrolled.x + 2 + rng.normal(0, 0.02, len(enrolled))
    return {
        "constant": signal(np.zeros(n), np.zeros(n)),
        "frozen": signal(np.where(t < 5, live.x, 1), np.where(t < 5, live.y, 1)),
        "all lost": signal(live.x * np.nan, live.y),
        **{f"noise of {sd}": signal(*rng.normal(0, sd, (2, n))) for sd in (0.03, 0.3, 5)},
        "heavy-tailed noise": signal(*0.05 * rng.standard_cauchy((2, n))),
        "random walk": signal(*rng.normal(0, 0.1, (2, n)).cumsum(axis=1)),
        "random jumps": signal(jumps(), jumps()),
        **{f"loop of {seconds} s": looped(seconds) for seconds in (0.7, 2.3, 5, 10)},
        "enrolment": enrolled,
        "enrolment, moved and shaken": replace(enrolled, x=shaken).between(20, 80).shifted(500.37),
        "empty headset, all rescued": signal(jumps(), jumps(), rescued=np.ones(n)),
        "empty headset, some rescued": signal(np.where(t % 1 < 0.5, jumps(), np.nan), jumps(), rescued=t % 1 < 0.45),
    }


def verified_spoofs(verifier, enrolled, live):
    passed = []
    for name, gaze in {"live": live, **spoofs(enrolled, live)}.items():
        verifier.reset()
        passed += [name] if any(event.state == "verified" for event in verifier.feed(gaze)) else []
    return passed


@pytest.mark.parametrize("owner", range(2))
def test_with_a_cohort(profiles, owner):
    verifier = Verifier(profiles[owner], profiles)
    assert verified_spoofs(verifier, profiles[owner].recordings[0], simulate_gaze(owner, 60, seed=1)) == ["live"]


def test_with_a_population(population):
    enrolled = simulate_gaze(0, 120)
    assert verified_spoofs(Verifier(enroll([enrolled], population)), enrolled, simulate_gaze(0, 60, 1)) == ["live"]


@pytest.mark.parametrize(
    "files",
    [("bioeye2015/ID001_1_RAN", "bioeye2015/ID001_2_RAN"), ("campus-errand/P00_1_out", "campus-errand/P00_1_back")],
)
def test_with_real_gaze(shared_data, files):
    enrolled, live = (Gaze(**np.load(shared_data / "gaze" / f"{file}.npz")) for file in files)
    assert verified_spoofs(Verifier(enroll([enrolled])), enrolled, live.between(0, 90)) == ["live"]


def test_a_long_loop_is_caught_as_it_repeats(verifier):
    once = simulate_gaze(0, 40, seed=1)
    assert verifier.feed(once)[-1].state == "verified"
    assert {event.reason for event in verifier.feed(once.shifted(40))[6:]} == {Reason.REPLAYED}


def test_a_colleagues_enrolment_identifies_nobody(profiles):
    events = Verifier(None, profiles).feed(profiles[2].recordings[0].between(0, 40))
    assert {event.user for event in events} == {None} and events[-1].reason is Reason.REPLAYED
