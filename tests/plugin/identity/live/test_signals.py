import pytest

from fernsight.formats.iris_channel import Sample, Sighting
from fernsight.identity.live.signals import SignalMerger, Signals
from fernsight_biometrics.eyes import COLUMNS, ROWS
from fernsight_biometrics.simulation import simulate_gaze

SAMPLE = Sample(bytes(ROWS * COLUMNS), (1.0, 2.0, 4.0, 3.0, 0.0), 20.0, 90.0, 0.1, True)
GAZE = simulate_gaze(0, 0.5)


def seen(timestamp, eye=0, from_camera=True, was_read=True, sample=SAMPLE):
    return Sighting(eye, timestamp, from_camera, was_read, sample if was_read else None, 0.0)


def test_no_cameras_is_not_the_same_as_no_pupil():
    merger = SignalMerger()
    assert merger.merge([GAZE], [seen(0.5, was_read=False)], False, 0.0) == Signals([GAZE])
    closed = merger.merge([GAZE], [seen(0.5, sample=None)], False, 0.1)
    assert (closed.gaze, len(closed.eyes), closed.clock) == ([GAZE], 0, 0.5)
    assert merger.merge([], [], False, 5.0).eyes is None


@pytest.mark.parametrize("was_read", [True, False])
def test_one_eye_on_a_file_withholds_everything_unless_the_settings_allow_it(was_read):
    merger, both = SignalMerger(), [seen(0.5), seen(0.5, eye=1, from_camera=False, was_read=was_read)]
    assert merger.merge([GAZE], both, False, 0.0) == Signals(is_foreign=True)
    assert merger.merge([GAZE], both[:1], False, 1.0) == Signals(is_foreign=True)
    assert len(merger.merge([GAZE], both[:1], False, 3.0).eyes) == 1
    assert len(SignalMerger().merge([GAZE], both, True, 0.0).eyes) == 1 + was_read


def test_gaze_of_another_time_does_not_set_the_clock():
    parts = [GAZE.shifted(-100), GAZE, GAZE.shifted(3)]
    assert SignalMerger().merge(parts, [seen(0.5)], False, 0.0).gaze == [GAZE]


def test_an_eye_that_has_fallen_behind_is_moved_onto_the_others_clock():
    merger = SignalMerger()
    assert merger.merge([], [seen(10.0), seen(9.9, eye=1)], False, 0.0).eyes.t.tolist() == [9.9, 10.0]
    assert merger.merge([], [seen(10.1), seen(7.0, eye=1), seen(7.05, eye=1)], False, 0.1).eyes.t == pytest.approx(
        [10.1, 10.1, 10.15]
    )
    assert merger.merge([], [seen(8.0, eye=1)], False, 1.0).clock == pytest.approx(11.1)
