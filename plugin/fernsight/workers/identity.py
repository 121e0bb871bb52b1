"""The identity worker: gaze and fixations from Pupil's bus and iris samples in, signed events to the shim out."""

import contextlib
import time

import msgspec

from fernsight.errors import InputError
from fernsight.formats.camera import Camera
from fernsight.formats.iris_channel import IrisInbox
from fernsight.formats.typed_messages import typed
from fernsight.identity.events.signing import Signer
from fernsight.identity.live.bus_listener import BusListener
from fernsight.identity.live.heartbeat import Heartbeat, Verdict
from fernsight.identity.live.menu_commands import MenuCommands
from fernsight.identity.live.messages import Command, FrameWanted, HostReport, Publish
from fernsight.identity.live.signals import SignalMerger, Signals
from fernsight.scene.live import LiveScene
from fernsight.scene.messages import ModelChoice, WorldFrame
from fernsight.workers.channel import Channel
from fernsight_biometrics import Verifier, enroll
from fernsight_biometrics.decision.eye_repetition import load_kernels
from fernsight_biometrics.simulation import simulate_gaze

STEP_S = 0.1
STALL_S = 2.0
# The shim reports twice a second from the loop that also maps gaze. A pause has a limit, as `uncertain` locks nothing.
HOST_PAUSE_S = (1.0, 30.0)


def serve(channel: Channel) -> None:
    greeting = next(iter(channel), None)
    if greeting is not None:
        _load_kernels()
        report = typed(greeting, HostReport)
        with contextlib.closing(IrisInbox(report.bus)) as inbox:
            _Session(channel, report, inbox).run()


def _load_kernels() -> None:
    """A first call may have to compile, which must be over before anybody waits for a heartbeat."""
    Verifier(enroll([simulate_gaze(0, 60)])).feed(simulate_gaze(0, 12, seed=1))
    load_kernels()


class _Session:
    def __init__(self, channel: Channel, greeting: HostReport, inbox: IrisInbox) -> None:
        self._channel, self._inbox, self._merger = channel, inbox, SignalMerger()
        self._signer = Signer()
        self._heartbeat = Heartbeat(time.monotonic())
        self._menu = MenuCommands(self._heartbeat)
        self._menu.follow_store()
        self._listener = BusListener(greeting.bus)
        self._scene = LiveScene(lambda: channel.send(FrameWanted()))
        self._clock_offset = self._host_heard_at = 0.0
        self._published: tuple[Verdict, float] | None = None
        self._follow_host(greeting)
        self._stepped = time.time()

    def run(self) -> None:
        while True:
            if (message := self._channel.poll(STEP_S)) is not None:
                self._take(typed(message, HostReport | WorldFrame | Command))
            # Unix time, unlike Pupil's, runs on while the machine sleeps and the headset changes hands.
            before, self._stepped = self._stepped, time.time()
            if abs(self._stepped - before) > STALL_S:
                self._heartbeat.withdraw_trust()
            self._step(time.monotonic())

    def _take(self, message: HostReport | WorldFrame | Command) -> None:
        if isinstance(message, HostReport):
            self._follow_host(message)
            self._menu.follow_store()
        elif isinstance(message, WorldFrame):
            self._scene.see(message, time.monotonic())
        else:
            self._menu.obey(message, time.monotonic())
            self._show()

    def _follow_host(self, report: HostReport) -> None:
        self._host_heard_at = time.monotonic()
        self._clock_offset = report.clock - report.sent
        if report.camera is not None and report.camera != self._listener.gaze.camera.to_pupil():
            with contextlib.suppress(InputError):
                self._listener.gaze.camera = Camera.from_pupil(report.camera)

    def _step(self, now: float) -> None:
        settings = self._menu.settings
        self._scene.follow(ModelChoice(settings.scene_model, settings.scene_map) if settings.scene else None)
        signals = self._collect(now)
        is_paused = HOST_PAUSE_S[0] < now - self._host_heard_at < HOST_PAUSE_S[1]
        self._listener.follow_pupils(is_paused)
        if is_paused:
            self._heartbeat.excuse_silence(self._listener.pupil_seen_at)
        for verdict in self._heartbeat.step(signals, now):
            self._publish(verdict, now)
        self._menu.record(signals, now)
        if self._menu.is_guiding:
            self._show()

    def _collect(self, now: float) -> Signals:
        self._inbox.invite(self._heartbeat.reads_eyes or self._menu.reads_eyes)
        parts = self._scene.step(*self._listener.collect(now), now)
        return self._merger.merge(parts, self._inbox.receive(), self._menu.settings.trust_any_eye_source, now)

    def _publish(self, verdict: Verdict, now: float) -> None:
        timestamp = self._heartbeat.signal_time(now)
        if timestamp is None:
            timestamp = time.time() + self._clock_offset
        quality = {**verdict.quality, **self._listener.fixations.quality(timestamp)}
        event = self._signer.sign(timestamp=timestamp, **verdict._replace(quality=quality)._asdict())
        # As old as the step, so that the shim drops a verdict that a stall has held up.
        self._channel.send(Publish(event, self._stepped))
        self._published = verdict, self._stepped
        self._show()

    def _show(self) -> None:
        if self._published:
            verdict, sent = self._published
            status = self._menu.status()
            status = msgspec.structs.replace(
                status,
                notice=f"{status.notice} {self._inbox.problem}".strip(),
                state=verdict.state,
                user=verdict.user,
                trust=verdict.trust,
                explanation=verdict.explanation,
                scene_status=self._scene.status(),
                sent=sent,
            )
            self._channel.send(status)
