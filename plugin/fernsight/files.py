"""Writing files so that a crash, a full disk or a second writer never leaves half of one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from fernsight.paths import home

LOCK_TIMEOUT_S = 60


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """Yields a temporary path with the same suffix, which becomes `path` if the block succeeds.

    A private file can be read by its owner only, from its first byte.
    """
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    temporary = path.with_name(f".partial-{secrets.token_hex(8)}{path.suffix}")
    temporary.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def refuse_to_replace(path: Path, mark: str) -> None:
    """Lets a command write its output again, known by `mark` near its start, but never over another file."""
    if path.exists():
        with path.open("rb") as file:
            if mark.encode() not in file.read(1024):
                raise FileExistsError(f"{path} exists, and is not an earlier output; choose another name")


def write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with replacing(path, private=True) as temporary:
        temporary.write_bytes(content)


def read_limited(path: Path, limit: int) -> bytes:
    """The file's bytes, or a ValueError if there are more than `limit`."""
    if path.stat().st_size > limit:
        raise ValueError(f"{path} is larger than the limit of {limit / 1e6:g} MB")
    return path.read_bytes()


def home_lock() -> FileLock:
    """Held by whoever changes profiles, settings or the key. A thread may take it again while it holds it."""
    home().mkdir(0o700, parents=True, exist_ok=True)
    return FileLock(home() / "lock", timeout=LOCK_TIMEOUT_S, mode=0o600, is_singleton=True)
