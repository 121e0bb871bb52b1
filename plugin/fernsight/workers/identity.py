"""The identity worker: gaze and fixations from Pupil's bus in, signed events to the shim out."""

import contextlib
import time

from fernsight.formats.camera import Camera
from fernsight.live.desk import Desk
from fernsight.live.listener import Listener
from fernsight.live.watch import Verdict, Watch
from fernsight.scene.live import LiveScene
from fernsight.shims.framing import Message
from fernsight.signing import Signer
from fernsight.workers.channel import Channel
from fernsight_biometrics import Verifier, enroll
from fernsight_biometrics.simulation import simulate_gaze

STEP_S = 0.1
STALL_S = 2.0
# The shim reports twice a second from the loop that also maps gaze. A pause has a limit, as `uncertain` locks nothing.
HOST_PAUSE_S = (1.0, 30.0)


def serve(channel: Channel) -> None:
    greeting = next(iter(channel), None)
    if greeting is not None:
        _load_kernels()
        _Session(channel, greeting).run()


def _load_kernels() -> None:
    """A first call may have to compile, which must be over before anybody waits for a heartbeat."""
    Verifier(enroll([simulate_gaze(0, 60)])).feed(simulate_gaze(0, 12, seed=1))


class _Session:
    def __init__(self, channel: Channel, greeting: Message) -> None:
        self._channel = channel
        self._signer = Signer()
        self._watch = Watch(time.monotonic())
        self._desk = Desk(self._watch)
        self._desk.follow_store()
        self._listener = Listener(greeting["bus"])
        self._scene = LiveScene(lambda: channel.send({"kind": "look"}))
        self._clock_offset = self._host_heard_at = 0.0
        self._shown: Message = {}
        self._follow_host(greeting)

    def run(self) -> None:
        stepped = time.time()
        while True:
            message = self._channel.poll(STEP_S)
            if message is not None and message["kind"] == "host":
                self._follow_host(message)
                self._desk.follow_store()
            elif message is not None and message["kind"] == "frame":
                self._scene.see(message, time.monotonic())
            elif message is not None:
                self._desk.obey(message, time.monotonic())
                self._show()
            # Unix time, unlike Pupil's, runs on while the machine sleeps and the headset changes hands.
            if abs(time.time() - stepped) > STALL_S:
                self._watch.withdraw_trust()
            stepped = time.time()
            self._step(time.monotonic())

    def _follow_host(self, message: Message) -> None:
        self._host_heard_at = time.monotonic()
        self._clock_offset = message["clock"] - message["sent"]
        if message["camera"] not in (None, self._listener.gaze.camera.to_pupil()):
            with contextlib.suppress(ValueError):
                self._listener.gaze.camera = Camera.from_pupil(message["camera"])

    def _step(self, now: float) -> None:
        self._scene.follow(self._desk.settings)
        parts = self._scene.step(*self._listener.collect(now), now)
        is_paused = HOST_PAUSE_S[0] < now - self._host_heard_at < HOST_PAUSE_S[1]
        self._listener.follow_pupils(is_paused)
        if is_paused:
            self._watch.excuse_silence(self._listener.pupil_seen_at)
        for verdict in self._watch.step(parts, now):
            self._publish(verdict, now)
        self._desk.record(parts, now)

    def _publish(self, verdict: Verdict, now: float) -> None:
        timestamp = self._watch.gaze_time(now)
        if timestamp is None:
            timestamp = time.time() + self._clock_offset
        quality = {**verdict.quality, **self._listener.fixations.quality(timestamp)}
        event = self._signer.sign(timestamp=timestamp, **verdict._replace(quality=quality)._asdict())
        self._channel.send({"kind": "event", "event": event, "sent": time.time()})
        self._shown = {
            "state": verdict.state,
            "user": verdict.user,
            "trust": verdict.trust,
            "explanation": verdict.explanation,
            "scene_status": self._scene.status(),
            "sent": time.time(),
        }
        self._show()

    def _show(self) -> None:
        if self._shown:
            self._channel.send({"kind": "status", **self._shown, **self._desk.status()})
