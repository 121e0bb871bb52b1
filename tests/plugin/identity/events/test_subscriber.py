import time
from contextlib import closing
from itertools import islice

import pytest

import fernsight
from fernsight.errors import bad_input

from .station import station


def until(events, state):
    return next(event for event in islice(events, 600) if event.state == state)


def test_forged_and_replayed_events_never_come_through():
    def messages(sign):
        genuine = sign("rejected")
        forged = genuine | {
            "topic": "identity.verified",
            "payload": genuine["payload"].replace(b"rejected", b"verified"),
        }
        return [forged, {"topic": "identity.verified"}, genuine, genuine]

    with station(messages) as address, closing(fernsight.subscribe(address, silence=60)) as events:
        heard = list(islice(events, 5))
    assert {event.state for event in heard} == {"rejected"}
    assert len({event.sequence for event in heard}) == 5


def test_a_stream_of_refused_events_is_silence():
    with station() as address, closing(fernsight.subscribe(address, user="b" * 32, silence=0.2)) as events:
        for event in islice(events, 300):
            assert (event.state, event.trust) == ("silent", 0)
            if event.reason == "events_refused":
                return
    pytest.fail("no event arrived to be refused")


def test_it_reports_silence_and_follows_pupil_to_its_new_port():
    with station() as address:
        events = fernsight.subscribe(address, silence=0.2)
        before = until(events, "verified")
    with closing(events):
        assert until(events, "silent").user is None
        with station(lambda sign: [sign("uncertain")], port=int(address.partition(":")[2])):
            assert until(events, "uncertain").run != before.run


def test_a_slow_reader_skips_what_is_stale_and_is_told_of_no_silence():
    with station() as address, closing(fernsight.subscribe(address, max_age=1, silence=1.2)) as events:
        first = until(events, "verified")
        time.sleep(1.3)
        second = next(events)
    assert second.state == "verified" and second.issued > first.issued + 0.2


def test_it_recovers_from_an_oversized_message():
    due, states = [], ["verified"]

    def messages(sign):
        if not due:
            return [sign(states[-1])]
        states.append("rejected")
        return [due.pop()]

    with station(messages) as address, closing(fernsight.subscribe(address, silence=0.2)) as events:
        until(events, "verified")
        due.append({"topic": "identity.absent", "payload": bytes(5_000_000)})
        assert until(events, "rejected").trust == 0.5


@pytest.mark.parametrize("wrong", [{"address": "a b"}, {"address": "127.0.0.1:0"}, {"key": "abc"}, {"silence": 0}])
def test_a_mistake_is_reported_at_the_call(wrong):
    with pytest.raises(bad_input()):
        fernsight.subscribe(**wrong)
