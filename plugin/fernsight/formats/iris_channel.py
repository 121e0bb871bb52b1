"""The way from the detector workers to the identity worker, which only this user can read or write.

It is datagrams on loopback under AES-GCM. The identity worker keeps their port and key in a private file, named after
Pupil's bus, and touches it each second: a sender that finds none, or an old one, sends nothing.
"""

import hashlib
import os
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fernsight.storage.files import write_private
from fernsight.storage.paths import home

_LOOPBACK = "127.0.0.1"
_NONCE_BYTES = 12
_RENEW_S, _LAPSE_S, _LOOK_EVERY_S = 1.0, 5.0, 0.25
_STALE_S = 2.0
_MAX_DATAGRAMS_A_STEP = 2000  # so that a flood cannot hold up the heartbeat
_BUFFER_BYTES = 1 << 21


class Sample(msgspec.Struct, array_like=True):
    """The fields of an `IrisSample`."""

    strip: bytes
    pupil: tuple[float, float, float, float, float]
    diameter: float
    level: float
    blur: float
    alive: bool


class Sighting(msgspec.Struct, array_like=True):
    """One frame of an eye. `was_read`: its iris was looked for. `timestamp` is Pupil time, and `sent` Unix time."""

    eye: int
    timestamp: float
    from_camera: bool
    was_read: bool
    sample: Sample | None
    sent: float


class _Invitation(msgspec.Struct):
    port: int
    key: bytes
    wants_samples: bool


def _invitation_path(bus: str) -> Path:
    return home() / "running" / hashlib.sha256(bus.encode()).hexdigest()[:16]


def _has_lapsed(path: Path) -> bool:
    return abs(time.time() - path.stat().st_mtime) > _LAPSE_S


class IrisInbox:
    """The identity worker's end. `bus` is the URL on which Pupil's processes subscribe."""

    def __init__(self, bus: str) -> None:
        self._path, self._key = _invitation_path(bus), AESGCM.generate_key(256)
        self._cipher = AESGCM(self._key)
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        self._socket.bind((_LOOPBACK, 0))
        self._socket.setblocking(False)
        self.problem = ""
        self._written: bool | None = None
        self._renewed_at = 0.0
        for left in self._path.parent.glob("*"):  # by a worker that was killed
            with suppress(OSError):
                if _has_lapsed(left):
                    left.unlink()

    def invite(self, wants_samples: bool) -> None:
        """Call it often. Where the file cannot be written, `problem` says so."""
        if abs(time.time() - self._renewed_at) < _RENEW_S and self._written in (None, wants_samples):
            return
        self._renewed_at = time.time()
        try:
            if self._written == wants_samples and self._path.exists():
                os.utime(self._path)
            else:
                invitation = _Invitation(self._socket.getsockname()[1], self._key, wants_samples)
                self._path.unlink(missing_ok=True)  # If the disk is full, the old wish must not stand.
                write_private(self._path, msgspec.msgpack.encode(invitation))
            self._written, self.problem = wants_samples, ""
        except OSError as error:
            self._written, self.problem = None, f"The eyes cannot be asked for images: {error}."

    def receive(self) -> Iterator[Sighting]:
        """What has come since the last call, without what is forged or stale."""
        for _ in range(_MAX_DATAGRAMS_A_STEP):
            try:
                datagram = self._socket.recv(65535)
                opened = self._cipher.decrypt(datagram[:_NONCE_BYTES], datagram[_NONCE_BYTES:], None)
                sighting = msgspec.msgpack.decode(opened, type=Sighting)
            except BlockingIOError:
                return
            except (InvalidTag, ValueError, msgspec.DecodeError):
                continue
            if abs(time.time() - sighting.sent) <= _STALE_S:
                yield sighting

    def close(self) -> None:
        self._socket.close()
        with suppress(OSError):
            self._path.unlink()


class IrisOutbox:
    """A detector worker's end. It never waits, and what cannot be sent is dropped."""

    def __init__(self, bus: str) -> None:
        self._path = _invitation_path(bus)
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._invitation: _Invitation | None = None
        self._looked_at = 0.0

    @property
    def wants_samples(self) -> bool:
        invitation = self._invited()
        return invitation is not None and invitation.wants_samples

    def send(self, sighting: Sighting) -> None:
        if invitation := self._invited():
            nonce = os.urandom(_NONCE_BYTES)
            sealed = AESGCM(invitation.key).encrypt(nonce, msgspec.msgpack.encode(sighting), None)
            with suppress(OSError):
                self._socket.sendto(nonce + sealed, (_LOOPBACK, invitation.port))

    def close(self) -> None:
        self._socket.close()

    def _invited(self) -> _Invitation | None:
        if abs(time.time() - self._looked_at) >= _LOOK_EVERY_S:
            self._looked_at, self._invitation = time.time(), None
            with suppress(OSError, msgspec.DecodeError):
                if not _has_lapsed(self._path):
                    self._invitation = msgspec.msgpack.decode(self._path.read_bytes(), type=_Invitation)
        return self._invitation
