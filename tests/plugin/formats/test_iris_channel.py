import errno
import os
import socket
import stat
import sys
import time
from contextlib import closing

import msgspec
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fernsight.formats.iris_channel import IrisInbox, IrisOutbox, Sample, Sighting

BUS = "tcp://127.0.0.1:4000"


def sighting(timestamp=1.0, age_s=0.0):
    sample = Sample(b"the pattern", (1.0, 2.0, 4.0, 3.0, 0.0), 20.0, 90.0, 0.1, True)
    return Sighting(0, timestamp, True, True, sample, time.time() - age_s)


def send(*sightings, bus=BUS):
    """Whether samples were wanted."""
    with closing(IrisOutbox(bus)) as outbox:
        for one in sightings:
            outbox.send(one)
        return outbox.wants_samples


def received_until(inbox, last):
    """Datagrams on loopback keep their order, so whatever was sent before `last` has come by then."""
    send(last)
    got, deadline = [], time.monotonic() + 30
    while last not in got:
        assert time.monotonic() < deadline
        got += inbox.receive()
    return got[:-1]


@pytest.fixture
def inbox():
    with closing(IrisInbox(BUS)) as inbox:
        inbox.invite(wants_samples=True)
        yield inbox


@pytest.fixture
def invitation(inbox, fernsight_home):
    (path,) = (fernsight_home / "running").iterdir()
    return path


def test_samples_arrive_whole_and_only_from_the_same_pupil(inbox):
    own = sighting()
    assert send(own) and not send(sighting(2.0), bus="tcp://127.0.0.1:4001")
    assert received_until(inbox, sighting(3.0)) == [own]


def test_samples_are_wanted_only_while_identity_runs_and_says_so(inbox, invitation):
    inbox.invite(wants_samples=False)
    assert not send()
    inbox.invite(wants_samples=True)
    assert send()
    os.utime(invitation, (0, time.time() - 60))  # The worker was killed.
    assert not send()
    with closing(IrisInbox("another")):
        assert not invitation.exists()


def test_forged_and_stale_datagrams_are_dropped(inbox, invitation):
    port, plain = msgspec.msgpack.decode(invitation.read_bytes())["port"], msgspec.msgpack.encode(sighting())
    with socket.socket(type=socket.SOCK_DGRAM) as forger:
        for datagram in b"", b"x", plain, bytes(12) + AESGCM(bytes(32)).encrypt(bytes(12), plain, None):
            forger.sendto(datagram, ("127.0.0.1", port))
    send(sighting(age_s=10))
    assert received_until(inbox, sighting(3.0)) == []


def test_whoever_takes_over_the_port_reads_nothing(inbox, invitation):
    content = invitation.read_bytes()
    inbox.close()
    assert not invitation.exists()
    invitation.write_bytes(content)
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.settimeout(30)
        listener.bind(("127.0.0.1", msgspec.msgpack.decode(content)["port"]))
        send(sighting())
        assert b"the pattern" not in listener.recv(65535)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_only_this_user_can_read_the_key(invitation):
    assert [stat.S_IMODE(path.stat().st_mode) for path in (invitation, invitation.parent)] == [0o600, 0o700]


def test_a_full_disk_is_told_and_leaves_no_old_wish_standing(inbox, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, "fsync", full)
    inbox.invite(wants_samples=False)
    assert "No space left" in inbox.problem and not send()
