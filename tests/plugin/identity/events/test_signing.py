import time

import msgpack
import pytest

from fernsight.errors import bad_input
from fernsight.identity.events.signing import EventChecker, Signer, public_key


def signed(signer, state="verified", user="ada"):
    return signer.sign(timestamp=12.5, user=user, state=state, trust=0.9, reason="match", quality={"usable": 1.0})


@pytest.fixture
def check():
    checker = EventChecker(public_key(), max_age=60)
    return lambda message, later=0, **options: checker.check(msgpack.packb(message), time.time() + later, **options)


def test_the_wire_format():
    message = signed(Signer())
    assert set(message) == {"topic", "timestamp", "key_id", "payload", "signature"}
    assert (message["topic"], message["timestamp"]) == ("identity.verified", 12.5)
    fields = "version timestamp user state trust reason quality run sequence issued score evidence"
    assert list(msgpack.unpackb(message["payload"])) == fields.split()


def test_only_the_signed_state_counts(check):
    assert check(signed(Signer(), "rejected") | {"topic": "identity.verified"}).state == "rejected"


def test_an_altered_payload_and_another_key_are_refused(check, tmp_path, monkeypatch):
    altered = signed(Signer(), "rejected")
    altered["payload"] = altered["payload"].replace(b"rejected", b"verified")
    monkeypatch.setenv("FERNSIGHT_HOME", str(tmp_path / "other"))
    for message in (altered, signed(Signer())):
        with pytest.raises(bad_input(), match="forged"):
            check(message)


def test_replays_are_refused_also_from_an_earlier_run(check):
    earlier = Signer()
    first, second, unseen = (signed(earlier) for _ in range(3))
    check(second)
    for message in (first, second):
        with pytest.raises(bad_input(), match="replay"):
            check(message)
    time.sleep(0.02)  # a tick of Windows' clock
    assert check(signed(Signer())).sequence == 0
    with pytest.raises(bad_input(), match="replay"):
        check(unseen)


@pytest.mark.parametrize("later", [100, -100])
def test_stale_events_are_refused(check, later):
    with pytest.raises(bad_input(), match="stale"):
        check(signed(Signer()), later)


def test_another_user_is_refused_and_nobody_is_not(check):
    signer = Signer()
    assert check(signed(signer, "absent", None), user="bo").state == "absent"
    with pytest.raises(bad_input(), match="another user"):
        check(signed(signer), user="bo")


def test_a_damaged_key_is_not_replaced_silently(fernsight_home):
    assert public_key() == public_key()
    (fernsight_home / "signing-key.pem").write_text("-----BEGIN")
    with pytest.raises(bad_input(), match="damaged"):
        Signer()
