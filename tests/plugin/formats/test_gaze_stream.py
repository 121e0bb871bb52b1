import random

import msgpack
import numpy as np
import pytest

from fernsight.formats.gaze_stream import HELD_MESSAGES, GazeStream
from fernsight_biometrics import Gaze

from .pupil_messages import FRAME_S, as_2d, binocular, gaze_datum, monocular


def stream_through(data, take_every=10**9):
    stream, parts = GazeStream(), []
    for count, datum in enumerate(data, 1):
        stream.add(msgpack.packb(datum))
        if count % take_every == 0:
            parts += stream.take()
    return parts + stream.take(flush=True)


def merged(data, take_every=10**9):
    return Gaze.join(stream_through(data, take_every))


def by_time(*streams):
    return sorted((datum for stream in streams for datum in stream), key=lambda datum: datum["timestamp"])


def test_two_eyes_give_the_rate_of_one():
    both, one = merged(binocular(0, 240, x=10)), merged(monocular(1, 0, 240, x=10))
    assert both.rate_hz == pytest.approx(120) == one.rate_hz
    assert both.x == pytest.approx(10) and both.pupil == pytest.approx(4)
    assert (both.kind, both.pupil_unit) == ("3d", "mm")


def test_2d_gaze_goes_through_the_camera_with_y_up():
    gaze = merged(as_2d(datum, (0.5, 0.75)) for datum in binocular(0, 60))
    assert gaze.y == pytest.approx(np.degrees(np.arctan(180 / 1000)), abs=1e-3)
    assert (gaze.kind, gaze.pupil_unit, gaze.pupil[0]) == ("2d", "px", 40)


def test_a_lost_eye_does_not_spoil_the_other():
    gaze = merged(by_time(monocular(0, 0, 240, x=3), monocular(1, 0, 240, x=50, confidence=0.1)))
    assert len(gaze) == 240 and gaze.x == pytest.approx(3)


def test_losing_one_eye_makes_no_step_in_gaze_or_pupil():
    gaze = merged([*binocular(0, 120, x=1), *monocular(0, 1 + FRAME_S, 120, x=3, pupil=5)])
    assert gaze.tracking_ratio > 0.99
    assert (np.nanmax(gaze.x), np.nanmax(gaze.pupil)) == pytest.approx((1, 4))


def test_a_lone_monocular_sample_among_binocular_ones_is_dropped():
    assert merged(by_time(binocular(0, 240), [gaze_datum({0: 1.004}, x=30)])).x == pytest.approx(0)


def test_a_blink_is_lost_samples_at_the_camera_rate():
    closed = by_time(*(monocular(eye, 1, 24, confidence=0.0) for eye in (0, 1)))
    gaze = merged([*binocular(0, 119), *closed, *binocular(1.2, 120)])
    assert 21 <= np.isnan(gaze.x).sum() <= 24


def test_rescued_samples_are_marked():
    gaze = merged([*binocular(0, 120), *binocular(1, 120, rescued=True)])
    assert gaze.rescued.tolist() == (gaze.t > 1).tolist()


def test_an_impossible_pupil_is_unknown():
    assert np.isnan(merged(binocular(0, 60, pupil=0.06)).pupil).all()


@pytest.mark.parametrize("take_every", [1, 7, 100])
def test_neither_disorder_nor_chunks_change_the_result(take_every):
    dice = random.Random(take_every)
    data = [gaze_datum({0: n * FRAME_S}, dice.gauss(0, 1), dice.random() + 0.4) for n in range(300)]
    data = by_time(data, binocular(0.501, 60, x=2))
    late = sorted(data, key=lambda datum: datum["timestamp"] + dice.uniform(0, 10 * FRAME_S))
    expected, found = merged(data), merged(late, take_every)
    np.testing.assert_array_equal([found.t, found.x], [expected.t, expected.x])


def test_a_clock_set_back_starts_a_new_part():
    before, after = stream_through([*binocular(500, 120), *binocular(20, 120)])
    assert (before.t[0], after.t[0]) == pytest.approx((500, 20), abs=0.01)
    assert len(before) == len(after) == 120


@pytest.mark.parametrize("stray", [-1e6, 1e6])
def test_one_stray_timestamp_disturbs_nothing(stray):
    (gaze,) = stream_through([*binocular(0, 120), gaze_datum({0: stray}), *binocular(1, 120)])
    assert len(gaze.between(0, 3)) == 240


def test_another_gazer_starts_a_new_part():
    parts = stream_through([*binocular(0, 120), *map(as_2d, binocular(1, 120))])
    assert [(part.kind, len(part)) for part in parts] == [("3d", 120), ("2d", 120)]


def test_a_flood_of_repeats_adds_no_samples():
    assert len(merged(datum for datum in binocular(0, 120) for _ in range(10))) == 120


def test_only_a_few_messages_are_held_back():
    stream = GazeStream()
    for datum in monocular(0, 0, 200):
        stream.add(msgpack.packb(datum))
    assert len(stream.take()[0]) == 200 - HELD_MESSAGES


@pytest.mark.parametrize(
    "change",
    [
        {"timestamp": float("nan")},
        {"timestamp": "now"},
        {"confidence": None},
        {"gaze_point_3d": [1, 2]},
        {"gaze_point_3d": None},
        {"base_data": [{"id": 7}]},
        {"base_data": [msgpack.ExtType(13, b"\xc1")]},
        {"padding": "x" * 20_000},
    ],
)
def test_a_bad_message_is_counted_and_left_out(change):
    stream = GazeStream()
    stream.add(msgpack.packb(gaze_datum({0: 1.0}) | change))
    assert (stream.refused, stream.take(flush=True)) == (1, [])


def test_deep_nesting_is_refused():
    stream = GazeStream()
    stream.add(b"\x81\xa1x" + b"\x91" * 16_000 + b"\x00")
    assert stream.refused == 1
