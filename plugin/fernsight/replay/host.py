"""Plays messages onto the bus in time, with the real identity worker listening, as Capture would."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import closing

from fernsight.formats.iris_channel import IrisOutbox
from fernsight.pupils.iris_feed import IrisFeed
from fernsight.replay.bus import Bus
from fernsight.replay.sources import EYE_FRAME
from fernsight.shims.framing import Message
from fernsight.shims.identity_link import IdentityLink
from fernsight.storage.plugin_folders import this_installation

LONGEST_PAUSE_S = 10.0
DISORDER_S = 5.0  # a fixation carries the time at which its window began
_POLL_S = 0.02


class ReplayHost:
    """`camera` is the world camera's intrinsics, as Pupil stores them; only 2D gaze needs it."""

    def __init__(self, port: int = 0, camera: Message | None = None) -> None:
        self.bus = Bus(port)
        self.camera = camera
        self._feeds: dict[int, IrisFeed] = {}
        self.link = IdentityLink(
            self.bus.sub_url, self.bus.push_url, self.bus.now, lambda: self.camera, this_installation
        )

    def wait_for_worker(self) -> None:
        self.idle_until(lambda: bool(self.link.status or self.link.worker.problem))
        if not self.link.status:
            raise OSError(f"the identity worker did not start: {self.link.worker.problem}")

    def wants_eyes(self) -> bool:
        with closing(IrisOutbox(self.bus.sub_url)) as outbox:
            return outbox.wants_samples

    def play(self, messages: Iterable[Message], speed: float = 1.0) -> None:
        """Sends them as they are, at `speed` times their own pace. Longer gaps than 10 s are cut to that.

        Eye frames stay off the bus. They count as a camera's, as this user chose them.
        """
        due, newest = time.monotonic(), math.nan
        for message in messages:
            step = message["timestamp"] - newest
            if not -DISORDER_S <= step <= 0:
                due += min(step, LONGEST_PAUSE_S) / speed if step > 0 else 0.0
                newest = message["timestamp"]
                self.idle(due - time.monotonic())
                self.bus.set_time(newest)
            if message["topic"] == EYE_FRAME:
                self._feed(message["eye"]).see(message["gray"], message["timestamp"], from_camera=True)
            else:
                self.bus.publish(message)

    def _feed(self, eye: int) -> IrisFeed:
        if eye not in self._feeds:
            self._feeds[eye] = IrisFeed(self.bus.sub_url, eye)
        return self._feeds[eye]

    def idle(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self._turn(0.0)
        while (left := end - time.monotonic()) > 0.001:  # ZeroMQ waits in whole milliseconds
            self._turn(min(left, _POLL_S))

    def idle_until(self, done: Callable[[], bool]) -> None:
        while not done():
            self._turn(_POLL_S)

    def close(self) -> None:
        self.link.worker.close()
        self.bus.close()
        for feed in self._feeds.values():
            feed.outbox.close()

    def _turn(self, timeout_s: float) -> None:
        self.bus.serve(timeout_s)
        self.link.exchange()
