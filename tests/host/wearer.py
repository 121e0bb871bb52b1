"""A simulated person's pupil data, for Capture's own gazer and fixation detector to work on."""

import time

import msgpack
import numpy as np
import pytest

from fernsight.formats.camera import DUMMY_CAMERA
from fernsight.identity.events.signing import EventChecker, public_key
from fernsight.replay.simulation import OWNER
from fernsight_biometrics.simulation import simulate_gaze

SPEED = 4
PIXELS_A_MILLIMETRE = 9.0


def pupil_data(gaze, eyes=(0, 1), camera=DUMMY_CAMERA):
    """2D data that the harness's calibration maps back to this gaze."""
    places = np.nan_to_num(np.column_stack(camera.norm_pos(gaze.x, gaze.y)))
    for timestamp, place, pupil in zip(gaze.t.tolist(), places.tolist(), gaze.pupil.tolist(), strict=True):
        for eye in eyes:
            yield {
                "topic": f"pupil.{eye}.2d",
                "id": eye,
                "method": "2d c++",
                "timestamp": timestamp + eye * 1e-4,
                "confidence": float(any(place)),
                "norm_pos": place,
                "diameter": float(np.nan_to_num(pupil * PIXELS_A_MILLIMETRE)),
            }


def events(app):
    """The signed events so far. Any other message under `identity.` fails the test."""
    checker = EventChecker(public_key(), max_age=3600)
    return [checker.check(msgpack.packb(message), time.time()) for message in app.received("identity.")]


class Wearer:
    """Each stretch of gaze is new, and goes on from `clock`."""

    def __init__(self, app, messages=pupil_data):
        self.app, self.messages, self.clock, self._seed = app, messages, 1000.0, 0

    def wear(self, seconds, person=OWNER, until=None, speed=SPEED, **options):
        """Returns the events meanwhile. With `until`, it stops at that state, and fails without it."""
        self._seed += 1
        heard = len(events(self.app))
        for stretch in simulate_gaze(person, seconds, seed=self._seed).shifted(self.clock).windows(2.0):
            self.app.stream(self.messages(stretch, **options), speed)
            self.clock += 2
            if until and [event.state for event in events(self.app)[heard:]][-1:] == [until]:
                return events(self.app)[heard:]
        if until:
            pytest.fail(f"never {until}: {events(self.app)[-1]}")
        return events(self.app)[heard:]
