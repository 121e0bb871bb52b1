"""The identity worker's subscription to Pupil's bus. Whatever arrives here is data, never a command."""

from math import inf

import zmq

from fernsight.formats.fixations import Fixation, FixationLog
from fernsight.formats.gaze_stream import GazeStream
from fernsight.formats.messages import read_confidence
from fernsight.shims.fallback import FAILED_CONFIDENCE
from fernsight_biometrics import Gaze

FLUSH_AFTER_S = 0.3
MAX_MESSAGES_A_STEP = 5000  # so that a flood cannot hold up the heartbeat


class BusListener:
    def __init__(self, url: str) -> None:
        self.gaze = GazeStream()
        self.fixations = FixationLog()
        self.pupil_seen_at = -inf
        self._follows_pupils = False
        self._heard_at = 0.0
        # No MAXMSGSIZE: one oversized frame would then end the subscription for good.
        self._socket: zmq.Socket = zmq.Context.instance().socket(zmq.SUB)
        self._socket.setsockopt(zmq.LINGER, 0)
        self._socket.subscribe("gaze.")
        self._socket.subscribe("fixations")
        self._socket.connect(url)

    def follow_pupils(self, is_wanted: bool) -> None:
        """Whether `pupil_seen_at` is kept up. Pupil data are twice as many as gaze, and are seldom needed."""
        if is_wanted != self._follows_pupils:
            self._follows_pupils = is_wanted
            (self._socket.subscribe if is_wanted else self._socket.unsubscribe)("pupil.")

    def collect(self, now: float) -> tuple[list[Gaze], Fixation | None]:
        """The gaze since the last call, and the newest fixation if one began. `now` is monotonic time."""
        accepted, begun = self.gaze.accepted, None
        for _ in range(MAX_MESSAGES_A_STEP):
            try:
                topic, *frames = self._socket.recv_multipart(zmq.NOBLOCK)
            except zmq.Again:
                break
            if frames and topic.startswith(b"gaze."):
                self.gaze.add(frames[0])
            elif frames and topic.startswith(b"pupil."):
                if read_confidence(frames[0]) > FAILED_CONFIDENCE:
                    self.pupil_seen_at = now
            elif frames:
                begun = self.fixations.add(frames[0]) or begun
        if self.gaze.accepted > accepted:
            self._heard_at = now
        return self.gaze.take(flush=now - self._heard_at > FLUSH_AFTER_S), begun
