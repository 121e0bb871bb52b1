"""A simulated lab: an owner and colleagues who are enrolled, and a stranger who takes the headset over."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fernsight.identity.profiles import ProfileStore
from fernsight.pupils.iris_samples import read_frames
from fernsight.replay.sources import frame_messages, gaze_messages, in_order
from fernsight.shims.framing import Message
from fernsight_biometrics import Gaze
from fernsight_biometrics.simulation import simulate_gaze
from fernsight_detector.rendering import render_wearing

OWNER, COLLEAGUES, STRANGER = 0, (1, 2, 3, 4), 5
ENROLMENT_S, IRIS_ENROLMENT_S = 180, 10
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


def enrol_simulated_iris(add: bool) -> None:
    """The owner's. With `add` it joins their gaze in the lab, and otherwise they are alone."""
    eyes = read_frames(simulate_eye_frames(OWNER, simulate_gaze(OWNER, IRIS_ENROLMENT_S)), 0)
    ProfileStore().enroll("simulated owner", [], add, [eyes])


def simulate_takeover(wearing_s: int, seed: int = 1, with_eyes: bool = False) -> Iterator[Message]:
    """The owner and then, with no gap, the stranger, each for that long. Seed 0 is the enrolment's."""
    for turn, person in enumerate((OWNER, STRANGER)):
        gaze = simulate_gaze(person, wearing_s, seed=seed).shifted(turn * wearing_s)
        frames = simulate_eye_frames(person, gaze, seed=seed) if with_eyes else ()
        yield from in_order(frame_messages(frames, 0), gaze_messages(gaze))
