from collections import deque
from types import SimpleNamespace

import pytest

from fernsight.shims import detector_client
from fernsight.shims.detector_client import DetectorClient
from fernsight.shims.supervisor import MISSING, READY, RESTARTING


class ScriptedSupervisor:
    """Answers at once, or as `on_send` has it; and adds up how long a host would have waited."""

    def __init__(self, worker, greeting):
        self.greeting, self.state, self.starts = greeting, READY, 1
        self.sent, self.unread, self.waited_s = [], deque(), 0.0
        self.on_send, self.rounded = self.answer, lambda timeout_s: timeout_s + 1e-9

    @property
    def ready(self):
        return self.state == READY

    def answer(self, request):
        self.unread.append({"kind": "answer", "number": request["number"], "answer": request["timestamp"]})

    def die(self, request):
        self.state = RESTARTING

    def send(self, message):
        if self.ready:
            self.sent.append(message)
            self.on_send(message)
            return True
        return False

    def receive(self, timeout_s=0.0):
        if self.unread:
            return self.unread.popleft()
        self.waited_s += self.rounded(timeout_s) if timeout_s > 0 else 0
        if timeout_s > 0 and self.state == RESTARTING:
            self.state, self.starts = READY, self.starts + 1
        return None


@pytest.fixture
def start(monkeypatch):
    def start(patient=False):
        client = DetectorClient(0, patient, ScriptedSupervisor)
        monkeypatch.setattr(detector_client, "time", SimpleNamespace(perf_counter=lambda: client.supervisor.waited_s))
        return client, client.supervisor

    return start


def frame(client, number):
    client.keep_up()
    return client.ask({"timestamp": number / 200})


def test_a_hung_worker_costs_one_wait_and_its_successor_is_asked(start):
    client, supervisor = start()
    supervisor.on_send = lambda request: None
    assert [frame(client, number) for number in range(100)] == [None] * 100
    assert len(supervisor.sent) == 1
    assert supervisor.waited_s < 0.007
    supervisor.on_send, supervisor.starts = supervisor.answer, 2
    assert frame(client, 100) == 0.5


def test_a_late_answer_is_never_given_to_a_later_frame(start):
    client, supervisor = start()
    supervisor.on_send = lambda request: None
    frame(client, 1)
    supervisor.answer(supervisor.sent[0])
    supervisor.on_send = supervisor.answer
    assert frame(client, 2) == 2 / 200


def test_a_wait_that_windows_ends_early_is_taken_up_again(start):
    client, supervisor = start()
    supervisor.on_send = lambda request: None

    def cut_short(timeout_s):
        if supervisor.waited_s > 0.001:
            supervisor.answer(supervisor.sent[-1])
        return 0.0002

    supervisor.rounded = cut_short
    assert frame(client, 1) == 1 / 200


@pytest.mark.parametrize("tick_s", [0.0001, 0.0156])
def test_a_worker_that_is_always_late_gets_a_third_of_the_time_at_most(start, tick_s):
    client, supervisor = start()
    supervisor.rounded = lambda timeout_s: tick_s * (1 + timeout_s // tick_s)
    supervisor.on_send = lambda request: None
    for number in range(2000):
        assert frame(client, number) is None
        supervisor.answer(supervisor.sent[-1])
    assert supervisor.waited_s < 0.34 * 2000 / 200
    supervisor.on_send = supervisor.answer
    assert [frame(client, number) for number in range(2000, 2100)][10:].count(None) == 0


def test_post_hoc_a_frame_is_sent_again_to_a_new_worker(start):
    client, supervisor = start(patient=True)
    supervisor.on_send = lambda request: (supervisor.die if supervisor.starts == 1 else supervisor.answer)(request)
    assert frame(client, 100) == 0.5
    assert client.unanswered == 0


def test_post_hoc_gives_up_on_a_worker_that_keeps_dying_or_is_missing(start):
    client, supervisor = start(patient=True)
    supervisor.on_send = supervisor.die
    assert frame(client, 1) is None
    supervisor.state, supervisor.waited_s = MISSING, 0.0
    assert frame(client, 2) is None
    assert (client.unanswered, supervisor.waited_s) == (2, 0)


def test_a_choice_made_while_the_worker_is_down_is_kept_for_it(start):
    client, supervisor = start()
    stale = {"kind": "settings", "after": supervisor.greeting, "rescuing": True}
    supervisor.state, supervisor.on_send = MISSING, lambda request: None
    client.choose(rescuing=False)
    supervisor.unread.append(stale)
    client.keep_up()
    assert client.settings["rescuing"] is False
    supervisor.state = READY
    client.keep_up()
    assert supervisor.sent == [supervisor.greeting] == [{"kind": "settings", "eye": 0, "rescuing": False}]
