"""Simulated people's gaze with their eye's frames and iris samples, rendered once for all tests."""

from functools import cache
from itertools import pairwise

import numpy as np

from fernsight.identity.live.signals import Signals
from fernsight.pupils.iris_samples import read_frames
from fernsight.replay.simulation import simulate_eye_frames
from fernsight_biometrics.simulation import simulate_gaze


@cache
def frames(person, seed, seconds=10, eye=0):
    return list(simulate_eye_frames(person, simulate_gaze(person, seconds, seed), eye, seed))


@cache
def wearing(person, seed, seconds=10, eye=0):
    return simulate_gaze(person, seconds, seed), read_frames(frames(person, seed, seconds, eye), eye)


def steps(gaze, eyes, start, stop, step_s=0.1):
    """The signals as the identity worker gets them. Either of the two may be None."""
    for span in pairwise(np.arange(start, stop + step_s / 2, step_s)):
        part = gaze and gaze.between(*span)
        seen = (None, None) if eyes is None else (eyes.between(*span), span[1])
        yield Signals([part] if part else [], *seen)
