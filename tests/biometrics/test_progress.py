from dataclasses import replace

import pytest

from fernsight_biometrics import enroll
from fernsight_biometrics.progress import EnrolmentProgress
from fernsight_biometrics.simulation import simulate_gaze


@pytest.mark.parametrize("rescued_share", [0, 0.5, 0.85])
def test_it_counts_what_the_profile_keeps(rescued_share):
    gaze = simulate_gaze(0, 300)
    gaze, progress = replace(gaze, rescued=gaze.t % 10 < 10 * rescued_share), EnrolmentProgress()
    for piece in gaze.windows(0.5):
        progress.add(piece)
    assert 0 <= enroll([gaze]).usable_s - progress.usable_s <= 2.1
