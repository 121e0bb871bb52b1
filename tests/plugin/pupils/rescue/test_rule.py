"""The rule, on a scripted detector at 120 Hz."""

import numpy as np
import pytest

from fernsight.pupils.rescue.messages import without_worker
from fernsight.pupils.rescue.rule import Rescuer
from fernsight.pupils.stock import ellipse_of
from fernsight.shims.fallback import Fallback
from fernsight_detector import Ellipse, Pupil

CLOSED = Pupil(0.0, 0.0, 0.1, False, None, 0.0)


def seen(x, major=30.0, confidence=0.99, support=0.95):
    return Pupil(x, 50.0, confidence, True, Ellipse(x, 50.0, major, 0.9 * major, 0.0), support)


class Eye:
    def __init__(self):
        self.fallback, self.script, self.time, self.size = Fallback(without_worker(Rescuer(self).answer)), {}, 0.0, 8

    def update(self, gray, timestamp, near, roi):
        self.near = near
        return self.script[timestamp]

    def healthy(self, ours, x, major=30.0, confidence=1.0):
        self.step(ours, confidence, {"center": (x, 50.0), "axes": (0.9 * major, major), "angle": 90.0})

    def step(self, ours, confidence=0.0, ellipse=None):
        self.time += 1 / 120
        self.script[self.time] = ours
        datum = {"timestamp": self.time, "confidence": confidence, "ellipse": ellipse, "method": "2d c++"}
        if not self.fallback.rescue(datum, np.zeros((self.size, self.size), np.uint8)):
            return None
        self.fallback.finish(datum)
        return datum

    def xs(self, pupils):
        """Where each of these failed frames was put; None where it was not rescued."""
        return [(datum := self.step(pupil)) and ellipse_of(datum).x for pupil in pupils]


@pytest.fixture
def eye():
    eye = Eye()
    eye.healthy(seen(100), 100)
    return eye


def test_a_hand_over_carries_on_from_the_stock_outline(eye):
    eye.healthy(seen(101.5, major=28), 100, major=30)
    assert ellipse_of(eye.step(seen(101.5, major=28))) == pytest.approx((100, 50, 30, 27, 0))


def test_an_offset_from_a_doubtful_stock_frame_fades(eye):
    eye.healthy(seen(100), 102, confidence=0.75)
    xs = eye.xs([seen(100)] * 120)
    assert xs[0] == pytest.approx(102, abs=0.2)
    assert xs[-1] == pytest.approx(100, abs=0.01)
    assert np.abs(np.diff(xs)).max() < 0.2


def test_a_stock_detector_that_latches_on_to_something_else_does_not_lead_ours_astray(eye):
    eye.healthy(CLOSED, 170, major=14, confidence=0.75)
    eye.xs([seen(100)])
    assert eye.near.x == 100
    for _ in range(4):
        eye.healthy(CLOSED, 170, major=14)
        xs = eye.xs([seen(100, support=0.5)])
        assert eye.near.x == 100
    assert xs == [100]


def test_a_saccade_passes_at_once_and_noise_on_a_hidden_outline_does_not(eye):
    noisy = eye.xs([seen(100 + (-1) ** n * 0.4, support=0.5) for n in range(20)])
    assert np.ptp(noisy) < 0.1
    assert eye.xs([seen(x, support=0.5) for x in (107, 114, 121)]) == pytest.approx([107, 114, 121], abs=0.05)


def test_a_lone_jump_is_refused_and_a_lasting_one_believed(eye):
    assert eye.xs([seen(100), seen(160), seen(100)]) == [100, None, 100]
    xs = eye.xs([seen(160)] * 6)
    assert (xs[0], xs[-1]) == (None, 160)


def test_a_blink_is_not_cut_short_by_a_stray_answer_or_a_rising_lid(eye):
    assert eye.xs([CLOSED] * 8 + [seen(100)] + [CLOSED] * 8) == [None] * 17
    assert eye.xs([seen(100)] * 6) == [None] * 4 + [100] * 2


def test_lashes_and_slivers_are_not_taken_for_the_pupil(eye):
    assert eye.xs([seen(100, confidence=0.8, support=0.15)] * 10) == [None] * 10
    assert eye.xs([seen(104, major=22, support=0.5)] * 10) == [None] * 10


def test_an_eye_whose_outline_is_always_faint_is_rescued(eye):
    assert Eye().xs([seen(100, confidence=0.8, support=0.15)] * 10)[4:] == [100] * 6
    assert eye.xs([seen(100, confidence=0.8, support=0.15)] * 700)[-1] == 100


def test_a_sharp_speck_on_the_lid_does_not_hold_up_rescues_after_the_blink(eye):
    assert eye.xs([CLOSED] * 8 + [seen(90, major=5)] + [CLOSED] * 8) == [None] * 17
    assert eye.xs([seen(100, support=0.5)] * 6)[-1] == 100


def test_a_lone_piece_is_refused_also_where_no_size_was_ever_measured():
    pupils = [seen(100, support=0.5)] * 6 + [seen(105, major=24, support=0.4), seen(100, support=0.5)]
    assert Eye().xs(pupils)[-3:] == [100, None, 100]


def test_a_pupil_that_really_shrank_is_believed(eye):
    assert eye.xs([seen(100, major=20, support=0.5)] * 240)[-1] == pytest.approx(100)


@pytest.mark.parametrize("jump_s", [-1000, 1000])
def test_rescues_go_on_after_a_jump_of_the_clock(eye, jump_s):
    eye.healthy(seen(100), 101, confidence=0.8)
    eye.xs([seen(100)])
    eye.time += jump_s
    assert eye.xs([seen(100, support=0.5)] * 6)[-1] == pytest.approx(100)


def test_a_new_resolution_forgets_the_offset(eye):
    eye.healthy(seen(100), 102)
    eye.xs([seen(100)])
    eye.size = 16
    assert eye.xs([seen(200, major=60, support=0.5)] * 6)[-1] == 200


def test_a_senseless_stock_outline_is_ignored(eye):
    eye.healthy(seen(100), float("nan"), major=0.0)
    assert eye.xs([seen(100)] * 6)[-1] == 100


def test_only_a_sure_answer_on_a_visible_outline_may_calibrate_or_give_a_size(eye):
    sure, unsure, hidden = (eye.step(each) for each in (seen(100), seen(100, confidence=0.8), seen(100, support=0.4)))
    assert [datum["confidence"] >= 0.8 for datum in (sure, unsure, hidden)] == [True, False, False]
    assert [datum["diameter_measured"] for datum in (sure, unsure, hidden)] == [True, True, False]
