"""A simulated lab: an owner and colleagues who are enrolled, and a stranger who takes the headset over."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fernsight.identity.profiles import ProfileStore
from fernsight_biometrics import Gaze
from fernsight_biometrics.simulation import simulate_gaze
from fernsight_detector.rendering import render_wearing

OWNER, COLLEAGUES, STRANGER = 0, (1, 2, 3, 4), 5
ENROLMENT_S = 180
WEARING_S = 45
_FACE, _FRAMES_A_SECOND = 1, 20


@contextmanager
def temporary_home() -> Iterator[None]:
    """Keeps simulated people out of the user's profiles, and their events from the user's key."""
    before = os.environ.get("FERNSIGHT_HOME", "")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["FERNSIGHT_HOME"] = folder
        try:
            yield
        finally:
            os.environ["FERNSIGHT_HOME"] = before


def enrol_simulated_lab() -> None:
    store = ProfileStore()
    store.enroll("simulated owner", [simulate_gaze(OWNER, ENROLMENT_S)])
    for person in COLLEAGUES:
        store.enroll(f"simulated colleague {person}", [simulate_gaze(person, ENROLMENT_S)])


def simulate_eye_frames(person: int, gaze: Gaze, eye: int = 0, seed: int = 0) -> Iterator[tuple[float, np.ndarray]]:
    """Timestamps and images of one eye of a person who looks as that gaze does. All people have the same lids."""
    every = max(1, round(gaze.rate_hz / _FRAMES_A_SECOND))
    directions = zip(gaze.x[::every], gaze.y[::every], strict=True)
    return zip(gaze.t[::every].tolist(), render_wearing(2 * person + eye, _FACE, directions, seed, 160), strict=True)


def simulate_takeover(seed: int = 1) -> Gaze:
    """The owner for WEARING_S and then, with no gap, the stranger for as long. Seed 0 is the enrolment's."""
    owner, stranger = (simulate_gaze(person, WEARING_S, seed=seed) for person in (OWNER, STRANGER))
    return Gaze.join([owner, stranger.shifted(WEARING_S)])
