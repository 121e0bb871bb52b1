"""Identity events on the wire: this device's key, signing, and the checks that a subscriber makes."""

import hashlib
import secrets
import time
from typing import Any

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from fernsight.errors import InputError
from fernsight.storage.files import home_lock, write_private
from fernsight.storage.paths import home

EVENT_VERSION = 1
TOPIC_PREFIX = "identity."
MAX_EVENT_BYTES = 16_384


class Event(msgspec.Struct, frozen=True):
    """The signed payload. `timestamp` is Pupil time and `issued` Unix time, in seconds."""

    version: int
    timestamp: float | None
    user: str | None
    state: str
    trust: float
    reason: str
    quality: Any
    run: str
    sequence: int
    issued: float
    score: float | None = None
    evidence: tuple[str, ...] = ()


class _Envelope(msgspec.Struct):
    payload: bytes
    signature: bytes


def _private_key() -> Ed25519PrivateKey:
    path = home() / "signing-key.pem"
    if not path.exists():  # Reading needs no lock, and so no home that can be written.
        with home_lock():
            if not path.exists():
                fresh = Ed25519PrivateKey.generate()
                write_private(path, fresh.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    try:
        key = load_pem_private_key(path.read_bytes(), password=None)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"{path} is damaged; delete it, and give subscribers the new `fernsight key`")
    return key


def public_key() -> str:
    """This device's public key as 64 hexadecimal digits. The key pair is made at first use."""
    return _private_key().public_key().public_bytes_raw().hex()


class Signer:
    """Signs the events of one run, and numbers them."""

    def __init__(self) -> None:
        self._key = _private_key()
        self._key_id = hashlib.sha256(self._key.public_key().public_bytes_raw()).hexdigest()[:16]
        self._run = secrets.token_hex(8)
        self._sequence = 0

    def sign(
        self,
        *,
        timestamp: float,
        user: str | None,
        state: str,
        trust: float,
        reason: str,
        quality: Any,
        score: float | None = None,
        evidence: tuple[str, ...] = (),
    ) -> dict[str, Any]:
        """The message to publish. `quality` must hold built-in types only."""
        event = Event(
            version=EVENT_VERSION,
            timestamp=float(timestamp),
            user=user,
            state=state,
            trust=float(trust),
            reason=reason,
            quality=quality,
            run=self._run,
            sequence=self._sequence,
            issued=time.time(),
            score=None if score is None else float(score),
            evidence=evidence,
        )
        self._sequence += 1
        payload = msgspec.msgpack.encode(event)
        return {
            "topic": f"{TOPIC_PREFIX}{state}",
            "timestamp": event.timestamp,
            "key_id": self._key_id,
            "payload": payload,
            "signature": self._key.sign(payload),
        }


class EventChecker:
    """Lets through only events that the key signed, that are fresh, and that follow the last one."""

    def __init__(self, key: str, max_age: float) -> None:
        try:
            self._key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
        except ValueError:
            raise InputError("the key must be the 64 hexadecimal digits of `fernsight key`") from None
        self._max_age = max_age
        self._last: Event | None = None

    def check(self, message: bytes, now: float, user: str | None = None) -> Event:
        """The event in a message's msgpack frame, or an InputError that says why not. `now` is Unix time."""
        if len(message) > MAX_EVENT_BYTES:
            raise InputError("it is too large")
        try:
            envelope = msgspec.msgpack.decode(message, type=_Envelope)
            self._key.verify(envelope.signature, envelope.payload)
            event = msgspec.msgpack.decode(envelope.payload, type=Event)
        except InvalidSignature:
            raise InputError("it is forged, or signed with another key") from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise InputError("it is malformed") from None
        if event.version != EVENT_VERSION:
            raise InputError(f"it has the unknown version {event.version}")
        if not abs(now - event.issued) <= self._max_age:
            raise InputError("it is stale, or the two clocks differ")
        if self._last is not None and not _follows(event, self._last):
            raise InputError("it is a replay")
        self._last = event
        if user is not None and event.user != user and (event.user is not None or event.state == "verified"):
            raise InputError("it is about another user")
        return event


def _follows(event: Event, last: Event) -> bool:
    return event.sequence > last.sequence if event.run == last.run else event.issued > last.issued
