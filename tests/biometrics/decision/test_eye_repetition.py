import numpy as np
import pytest

from fernsight_biometrics.decision.eye_repetition import TrackGuard
from fernsight_biometrics.simulation import simulate_gaze


def track(seed, first_frame=0):
    """A pupil at 20 of a camera's 120 frames a second, in an iris of 100 px."""
    gaze = simulate_gaze(0, 60, seed)
    t, x, y = (values[first_frame::6] for values in (gaze.t, gaze.x, gaze.y))
    rows = np.column_stack([t, 0 * t, x, y, 30 + 0 * t, 100 + 0 * t])
    return rows[np.isfinite(x)]


def answers(guard, rows):
    return [guard.repeats(rows[rows[:, 0] < second + 1], second) for second in range(60)]


@pytest.mark.parametrize("first_frame", [0, 3])
def test_the_enrolments_video_is_known_whichever_frames_are_read(first_frame):
    again = answers(TrackGuard([track(0)]), track(0, first_frame) + np.array([0, 0, 7, -4, 0, 0]))
    assert again.count(False) <= (0 if first_frame == 0 else 6)


def test_new_movements_are_new():
    assert answers(TrackGuard([track(0)]), track(1)).count(True) <= 1


def test_a_still_eye_cannot_tell():
    still = track(0) * np.array([1, 1, 0, 0, 1, 1])
    assert set(answers(TrackGuard([still]), still)) == {None}
