import msgpack
import pytest

from fernsight.formats.fixations import FixationLog


def message(number, timestamp):
    return msgpack.packb({"id": number, "timestamp": timestamp, "duration": 300.0, "norm_pos": [0.2, 0.7]})


def test_sliding_and_repeated_messages_are_one_fixation():
    log = FixationLog()
    first, *later = (log.add(message(4, t)) for t in [10.0, 10.1, 10.2, *[10.5] * 100])
    assert later == [None] * 102
    assert (first.start, first.end, first.norm_pos) == (10, pytest.approx(10.8), (0.2, 0.7))
    assert log.quality(11) == {"host_fixations": 1, "host_fixation_ms": 800}


def test_an_id_that_restarts_is_a_new_fixation():
    log = FixationLog()
    assert all(log.add(message(0, t)) for t in (100.0, 110.0, 3.0))


def test_old_and_malformed_fixations_do_not_count():
    log = FixationLog()
    for payload in (message(0, 1.0), message(1, float("nan")), b"\xc1", message("two", 50.0)):
        log.add(payload)
    assert log.quality(51) == {"host_fixations": 0, "host_fixation_ms": 0}
