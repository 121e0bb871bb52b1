"""Exported profiles, sealed with a passphrase: scrypt for the key, AES-256-GCM for the content."""

import os
import unicodedata

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from fernsight.errors import InputError

MIN_PASSPHRASE_CHARACTERS = 8
_MAGIC = b"fernsight export 1\n"  # the version fixes scrypt's cost, so a file cannot ask for more
_SALT_BYTES = 16
_NONCE_BYTES = 12
OVERHEAD_BYTES = len(_MAGIC) + _SALT_BYTES + _NONCE_BYTES + 16


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    secret = unicodedata.normalize("NFKC", passphrase).encode()
    return AESGCM(Scrypt(salt, length=32, n=2**17, r=8, p=1).derive(secret))


def encrypt(content: bytes, passphrase: str) -> bytes:
    if len(passphrase) < MIN_PASSPHRASE_CHARACTERS:
        raise InputError(f"the passphrase needs at least {MIN_PASSPHRASE_CHARACTERS} characters")
    salt, nonce = os.urandom(_SALT_BYTES), os.urandom(_NONCE_BYTES)
    return _MAGIC + salt + nonce + _cipher(passphrase, salt).encrypt(nonce, content, _MAGIC)


def decrypt(sealed: bytes, passphrase: str) -> bytes:
    if not sealed.startswith(_MAGIC) or len(sealed) < OVERHEAD_BYTES:
        raise InputError("this is not a profile that this version of Fernsight can import")
    nonce_start = len(_MAGIC) + _SALT_BYTES
    salt, nonce = sealed[len(_MAGIC) : nonce_start], sealed[nonce_start : nonce_start + _NONCE_BYTES]
    try:
        return _cipher(passphrase, salt).decrypt(nonce, sealed[nonce_start + _NONCE_BYTES :], _MAGIC)
    except InvalidTag:
        raise InputError("the passphrase is wrong, or the file is damaged") from None
