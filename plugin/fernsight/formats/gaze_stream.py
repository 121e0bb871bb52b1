"""Pupil's gaze messages in, gaze in degrees out: the same code live and from a recording."""

from heapq import heappush, heappushpop
from itertools import chain
from math import inf, isnan

import numpy as np

from fernsight.formats.camera import DUMMY_CAMERA, Camera
from fernsight.formats.eye_merging import EyeMerger
from fernsight.formats.messages import Reading, read_gaze_message
from fernsight_biometrics.gaze import Gaze

# Pupil keeps up to ten frames of one eye waiting for the other, so messages arrive some twenty places late.
HELD_MESSAGES = 48


class GazeStream:
    """Sorts messages by time, survives jumps of the clock, and merges the eyes."""

    def __init__(self, camera: Camera = DUMMY_CAMERA) -> None:
        self.camera = camera
        self.accepted = 0
        self.refused = 0
        self._held: list[Reading] = []  # a heap, earliest first
        self._late: list[Reading] = []
        self._sorted: list[Reading] = []
        self._sorted_until = -inf
        self._is_2d = False
        self._merger = EyeMerger()
        self._merged: list[Gaze] = []

    def add(self, payload: bytes) -> None:
        """Takes the msgpack frame of a `gaze.*` message. A bad one is counted in `refused`."""
        reading = read_gaze_message(payload)
        if reading is None:
            self.refused += 1
            return
        self.accepted += 1
        if reading.timestamp >= self._sorted_until and isnan(reading.z) == self._is_2d:
            self._late.clear()
            self._hold(reading)
            return
        # A stray message is dropped. A run of them means that the clock went back or the gazer changed.
        self._late.append(reading)
        if len(self._late) == HELD_MESSAGES or self.accepted == 1:
            self._start_again()

    def take(self, flush: bool = False) -> list[Gaze]:
        """The gaze that has been sorted since the last call; with `flush`, all that has arrived.

        Each part rises in time and has one unit of pupil size.
        """
        if flush and self._held:
            self._sorted += sorted(self._held)
            self._sorted_until = self._sorted[-1].timestamp
            self._held = []
        self._merge()
        parts, self._merged = self._merged, []
        return parts

    def _hold(self, reading: Reading) -> None:
        if len(self._held) < HELD_MESSAGES:
            heappush(self._held, reading)
        else:
            earliest = heappushpop(self._held, reading)
            self._sorted_until = earliest.timestamp
            self._sorted.append(earliest)

    def _start_again(self) -> None:
        self._merged = self.take(flush=True)
        self._merger = EyeMerger()
        self._sorted_until = -inf
        self._is_2d = isnan(self._late[-1].z)
        for reading in self._late:
            if isnan(reading.z) == self._is_2d:
                self._hold(reading)
        self._late.clear()

    def _merge(self) -> None:
        if self._sorted:
            readings = np.fromiter(chain.from_iterable(self._sorted), float).reshape(len(self._sorted), -1)
            self._sorted = []
            gaze = self._merger.merge(readings, self.camera)
            if len(gaze.t):
                self._merged.append(gaze)
