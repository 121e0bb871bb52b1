"""The real worker process, behind the real link, on a loopback bus."""

import os
import signal
import sys
import threading
import time
from contextlib import closing

import msgpack
import pytest

from fernsight.identity.events.signing import EventChecker, public_key
from fernsight.identity.events.subscriber import subscribe
from fernsight.identity.profiles import ProfileStore
from fernsight.replay.host import ReplayHost
from fernsight.replay.simulation import OWNER, STRANGER, enrol_simulated_lab
from fernsight.replay.sources import gaze_messages
from fernsight.workers.identity import STALL_S
from fernsight_biometrics.simulation import simulate_gaze


class Lab(ReplayHost):
    """Keeps the events that it publishes, checked as a subscriber would."""

    def __init__(self):
        super().__init__()
        self.events, self._clock = [], 0.0
        checker, exchange = EventChecker(public_key(), max_age=60), self.link.exchange

        def keeping():
            events = exchange()
            self.events += [checker.check(msgpack.packb(event), time.time()) for event in events]
            return events

        self.link.exchange = keeping

    def wear_until(self, state, person=OWNER, between=lambda: None):
        """Streams new gaze, ten or more times as fast as it happened."""
        gaze = simulate_gaze(person, 400, seed=1 + int(self._clock))
        for second in gaze.shifted(self._clock).windows(1.0):
            self.play(gaze_messages(second), speed=20)
            between()
            self._clock += 1
            if self.events[-1].state == state:
                return self.events[-1]
        pytest.fail(f"never {state}: {self.events[-1]}, {self.link.worker.problem}")

    def until(self, condition):
        deadline = time.monotonic() + 120
        self.idle_until(lambda: condition() or time.monotonic() > deadline)
        assert condition()


@pytest.fixture
def lab():
    enrol_simulated_lab()
    with closing(Lab()) as lab:
        lab.wait_for_worker()
        yield lab


def test_an_owner_then_a_takeover_then_an_empty_headset(lab):
    assert (lab.events[0].state, lab.events[0].reason) == ("uncertain", "no_gaze_yet")

    def one_sliding_fixation():
        start = lab.bus.now() - 0.5
        for step in range(5):
            lab.bus.publish({"topic": "fixations", "id": int(start), "timestamp": start + step / 20, "duration": 300})

    event = lab.wear_until("verified", between=one_sliding_fixation)
    assert event.user == ProfileStore().find("simulated owner").id
    assert 5 <= event.quality["host_fixations"] <= 33
    assert event.quality["host_fixation_ms"] == pytest.approx(500, abs=20)
    lab.wear_until("rejected", STRANGER)
    lab.until(lambda: lab.events[-1].state == "absent")
    assert [event.sequence for event in lab.events] == list(range(len(lab.events)))


def test_nothing_on_the_bus_is_a_command_or_stops_the_worker(lab):
    store = ProfileStore()
    before, owner = store.stamp(), store.find("simulated owner").id
    commands = [
        {"kind": "delete", "who": owner},
        {"kind": "enrol", "who": "Intruder", "role": "owner"},
        {"kind": "identify"},
    ]
    junk = [b"", b"\xc1", b"\x91" * 10_000, b"\x01" * 1_000_000, msgpack.packb({"timestamp": "soon"})]

    def disturb():
        for topic in (b"gaze.3d.01.", b"fixations", b"notify.fernsight"):
            lab.bus.forward([topic])
            for payload in junk + [msgpack.packb(command) for command in commands]:
                lab.bus.forward([topic, payload, b"extra"])

    assert lab.wear_until("verified", between=disturb).user == owner
    assert store.stamp() == before
    assert lab.link.status["enrolment"] is None
    assert lab.link.worker.starts == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_trust_outlasts_neither_a_stall_nor_the_death_of_the_worker(lab):
    lab.wear_until("verified")
    os.kill(lab.link.worker.pid, signal.SIGSTOP)
    lab.until(lambda: lab.link.status is None)
    lab.idle(STALL_S)  # The status went stale by the age of its verdict, which is older than the stall.
    heard = len(lab.events)
    os.kill(lab.link.worker.pid, signal.SIGCONT)
    lab.until(lambda: len(lab.events) > heard)
    assert lab.events[heard].state != "verified"

    first_run = lab.wear_until("verified").run
    os.kill(lab.link.worker.pid, signal.SIGKILL)
    lab.until(lambda: lab.events[-1].run != first_run)
    assert lab.events[-1].state == "uncertain"


def test_events_go_on_and_a_seen_eye_is_not_absent_while_the_hosts_loop_stands_still(lab):
    lab.wear_until("verified")
    received = []

    def listen():
        with closing(subscribe(f"127.0.0.1:{lab.bus.port}", silence=60, max_age=60)) as events:
            while not received or received[-1].state != "absent":
                received.append(next(events))

    def pause_until(condition, confidence):
        deadline = time.monotonic() + 25
        while not condition():
            assert time.monotonic() < deadline, received
            lab.bus.publish({"topic": "pupil.0.2d", "confidence": confidence})
            lab.bus.serve(0.02)

    threading.Thread(target=listen, daemon=True).start()
    pause_until(lambda: sum(event.reason == "host_paused" for event in received) == 3, confidence=1.0)
    pause_until(lambda: received[-1].state == "absent", confidence=0.0)


def test_pupil_labs_own_client_receives_the_events(lab):
    client = pytest.importorskip("pupil_labs.pupil_core_network_client")
    received = []

    def listen():
        device = client.Device("127.0.0.1", lab.bus.port)
        with device.subscribe("identity.") as subscription:
            received.append(subscription.recv_new_message().payload)
        device.disconnect()

    threading.Thread(target=listen, daemon=True).start()
    lab.until(lambda: bool(received))
    assert EventChecker(public_key(), 60).check(msgpack.packb(received[0]), time.time()).reason == "no_gaze_yet"
