import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fernsight.shims import framing


class Trickle(io.BytesIO):
    """Moves three bytes at a time, as a pipe may."""

    def read(self, count):
        return super().read(min(count, 3))

    def write(self, data):
        return super().write(data[:3])


def test_messages_survive_partial_reads_and_writes():
    messages = [{"pixels": b"\x00\xff" * 20, "name": "Zoë"}, {}]
    stream = Trickle()
    for message in messages:
        framing.write(stream, framing.encode(message))
    stream.seek(0)
    assert list(iter(lambda: framing.read(stream), None)) == messages


def test_a_cut_message_is_the_end_of_the_stream():
    assert framing.read(io.BytesIO(framing.encode({"a": 1})[:-1])) is None


def test_oversized_messages_are_refused_both_ways():
    with pytest.raises(ValueError, match="over the limit"):
        framing.read(io.BytesIO(b"\xff\xff\xff\xff"))
    with pytest.raises(ValueError, match="over the limit"):
        framing.encode({"pixels": bytes(framing.MAX_MESSAGE_BYTES)})


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.binary(max_size=40))
def test_any_body_gives_a_map_or_a_clear_error(body):
    try:
        message = framing.read(io.BytesIO(len(body).to_bytes(4, "little") + body))
    except ValueError as error:
        assert str(error).startswith("a message is not")
    else:
        assert isinstance(message, dict)
