from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from fernsight_biometrics import Gaze, InputError
from fernsight_biometrics.decision.stream import Seconds
from fernsight_biometrics.events import detect_events
from fernsight_biometrics.movement.measures import measure
from fernsight_biometrics.recording import Recording
from fernsight_biometrics.simulation import simulate_gaze


def assert_live_equals_offline(gaze):
    rate, rng, seconds = gaze.rate_hz, np.random.default_rng(0), Seconds()
    cuts = [-np.inf, *np.sort(rng.uniform(gaze.t[0], gaze.t[-1], 200)), np.inf]
    ticks = [tick for span in pairwise(cuts) for tick in seconds.feed(gaze.between(*span))]
    labels, whole = detect_events(gaze, rate).labels, measure(Recording.analyse(gaze, rate))
    assert len(ticks) >= int(gaze.duration)
    for tick in ticks:
        live = detect_events(tick.context, rate).labels[slice(*tick.context.t.searchsorted(tick.settled))]
        np.testing.assert_equal(live, labels[slice(*gaze.t.searchsorted(tick.settled))])
        rows = measure(Recording.analyse(tick.context, rate)).within(tick.settled)
        np.testing.assert_equal(tuple(rows), tuple(whole.within(tick.settled)))


@pytest.mark.parametrize("rate_hz", [30, 120, 1000])
def test_live_events_equal_offline_ones(rate_hz):
    gaze = simulate_gaze(1, 30, rate_hz=rate_hz).shifted(-7.3)
    assert_live_equals_offline(replace(gaze, x=np.where(abs(gaze.t - 9) < 1, np.nan, gaze.x), rescued=gaze.t % 3 < 0.4))


@pytest.mark.parametrize("file", ["campus-errand/P00_1_shop.npz", "bioeye2015/ID001_1_RAN.npz"])
def test_live_events_equal_offline_ones_on_real_gaze(shared_data, file):
    assert_live_equals_offline(Gaze(**np.load(shared_data / "gaze" / file)))


def test_time_passes_without_samples():
    seconds = Seconds()
    assert list(seconds.feed(Gaze.empty())) == []
    assert [tick.time for now in (4.5, 7.2) for tick in seconds.feed(Gaze.empty(), now)] == [5, 6, 7]


@pytest.mark.parametrize("shift", [-3, -1e6, 1e6])
def test_a_jump_of_the_clock_is_reported_once(shift):
    gaze = simulate_gaze(0, 8)
    seconds = Seconds()
    ticks = [*seconds.feed(gaze.between(0, 4)), *seconds.feed(gaze.between(4, 8).shifted(shift))]
    assert [tick.context is None for tick in ticks] == [False] * 3 + [True] + [False] * 3


def test_slight_disorder_is_no_jump():
    gaze, seconds = simulate_gaze(0, 8), Seconds()
    ticks = [*seconds.feed(gaze.between(0, 4)), *seconds.feed(gaze.between(3.8, 8))]
    assert [tick.time for tick in ticks] == list(range(1, 8))


def test_now_must_be_a_time():
    with pytest.raises(InputError, match="now is nan"):
        list(Seconds().feed(Gaze.empty(), np.nan))
