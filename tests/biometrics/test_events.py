import numpy as np
import pytest

from fernsight_biometrics import Gaze
from fernsight_biometrics.events import LOST, _local_median, detect_events

ONSETS = np.arange(0.5, 9.6, 0.5)


def staircase(rate_hz, noise=0.02, head_deg_s=0.0, jitter=0.0):
    """A saccade of 8 degrees and 40 ms at each onset, to and fro."""
    rng = np.random.default_rng(0)
    t = (np.arange(10 * rate_hz) + rng.uniform(-jitter, jitter, 10 * rate_hz)) / rate_hz
    x = sum(4 * (-1) ** i * (1 - np.cos(np.pi * np.clip((t - at) / 0.04, 0, 1))) for i, at in enumerate(ONSETS))
    return t, x + rng.normal(0, noise, len(t)), head_deg_s / 4 * np.sin(4 * t) + rng.normal(0, noise, len(t))


@pytest.mark.parametrize("rate_hz", [30, 60, 120, 250, 1000])
@pytest.mark.parametrize("trouble", [{}, {"noise": 0.12}, {"head_deg_s": 30}, {"jitter": 0.3}])
def test_each_saccade_is_found_once(rate_hz, trouble):
    gaze = Gaze(*staircase(rate_hz, **trouble))
    events = detect_events(gaze)
    np.testing.assert_allclose(gaze.t[events.saccades[:, 0]], ONSETS, atol=0.015 + 1.3 / rate_hz)
    assert len(events.fixations) == len(ONSETS) + 1


def test_a_short_loss_is_a_blink_and_a_long_one_is_not():
    t, x, y = staircase(120)
    x[(t > 1.15) & (t < 1.3)] = x[(t > 4.2) & (t < 6.3)] = np.nan
    events = detect_events(Gaze(t, x, y))
    np.testing.assert_allclose(t[events.blinks], [[1.15, 1.3]], atol=0.01)
    assert (events.labels[(t > 4.2) & (t < 6.3)] == LOST).all()


def test_a_jump_across_missing_samples_is_no_saccade():
    t, x, y = staircase(120)
    kept = np.abs(t - 1.02) > 0.1
    assert len(detect_events(Gaze(t[kept], x[kept], y[kept])).saccades) == len(ONSETS) - 1


def test_spikes_and_hand_overs_are_no_saccades():
    t, x, y = staircase(120)
    y[90] += 5
    rescued = (t > 2.2) & (t < 2.35)
    assert len(detect_events(Gaze(t, x, y + 0.45 * rescued, rescued=rescued)).saccades) == len(ONSETS)
    assert len(detect_events(Gaze(t, x, y + 0.45 * rescued)).saccades) > len(ONSETS)


@pytest.mark.parametrize("samples", [0, 1, 2])
def test_next_to_no_samples(samples):
    events = detect_events(Gaze(np.arange(samples) / 100, np.zeros(samples), np.zeros(samples)))
    assert len(events.labels) == samples and not len(events.saccades)


def test_local_median_equals_its_slow_twin():
    rng = np.random.default_rng(0)
    values, cell = rng.normal(size=300), np.sort(rng.integers(0, 60, 300))
    values[rng.random(300) < 0.2] = np.nan
    known = ~np.isnan(values)
    medians = {c: np.median(values[known & (cell == c)]) for c in set(cell[known])}
    slow = [np.median([median for c, median in medians.items() if own - 4 <= c <= own + 1]) for own in cell]
    np.testing.assert_allclose(_local_median(values, cell, 4, 1, 1), slow)
