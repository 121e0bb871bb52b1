"""Writing files so that a crash, a full disk or a second writer never leaves half of one."""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from fernsight.errors import InputError
from fernsight.storage.paths import home

LOCK_TIMEOUT_S = 60
_TRIES, _PAUSE_S = 20, 0.05


class KeptElsewhere(PermissionError):
    """A finished result could not take its place, and has been saved under another name."""


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """Yields a temporary path with the same suffix, which becomes `path` if the block succeeds.

    A private file can be read by its owner only, from its first byte. Any other is a result, which is kept
    beside `path` if that cannot be replaced: on Windows, while it is open in Excel.
    """
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    temporary = partial_beside(path)
    try:
        temporary.touch(0o600 if private else 0o666, exist_ok=False)
    except OSError as error:
        raise type(error)(f"cannot write {path}: {error.strerror}") from error
    try:
        try:
            yield temporary
        except KeptElsewhere:  # That is a result written alongside, so this one is whole too.
            _publish(temporary, path, private)
            raise
        _publish(temporary, path, private)
    finally:
        temporary.unlink(missing_ok=True)


def write_each(*writers: Callable[[], object]) -> None:
    """Runs them all, also after one whose result had to be kept elsewhere."""
    kept = []
    for write in writers:
        try:
            write()
        except KeptElsewhere as error:
            kept.append(str(error))
    if kept:
        raise KeptElsewhere("\n".join(kept))


def partial_beside(path: Path) -> Path:
    """A new, hidden name in the same folder. Unlike `tempfile`'s folders, it gets that folder's rights on Windows."""
    return path.with_name(f".partial-{secrets.token_hex(8)}{path.suffix}")


def _publish(temporary: Path, path: Path, private: bool) -> None:
    with temporary.open("rb+") as written:
        os.fsync(written.fileno())
    # On Windows any reader blocks this, be it only our own worker or a virus scanner.
    for _ in range(_TRIES):
        with suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(_PAUSE_S)
    cause = f"cannot replace {path}; is it open in another program?"
    if private:
        raise PermissionError(cause)
    spare = next(spare for number in count(2) if not (spare := path.with_stem(f"{path.stem} ({number})")).exists())
    temporary.rename(spare)
    raise KeptElsewhere(f"{cause} The result is in {spare}")


def refuse_to_replace(path: Path, mark: str) -> None:
    """Lets a command write its output again, known by `mark` near its start, but never over another file."""
    if path.exists():
        with path.open("rb") as file:
            if mark.encode() not in file.read(1024):
                raise FileExistsError(f"{path} exists, and is not an earlier output; choose another name")


def write_private(path: Path, content: bytes) -> None:
    make_private_folder(path.parent)
    with replacing(path, private=True) as temporary:
        temporary.write_bytes(content)


def make_private_folder(folder: Path) -> None:
    """Makes it if it is missing, and Fernsight's home first where that holds it."""
    if home() in folder.parents:
        make_private_folder(home())
    if sys.platform == "win32":
        from fernsight.storage.windows_rights import make_folder_for_this_user

        make_folder_for_this_user(folder)
    else:
        folder.mkdir(0o700, parents=True, exist_ok=True)


def read_limited(path: Path, limit: int) -> bytes:
    """The file's bytes, or an InputError if there are more than `limit`."""
    if path.stat().st_size > limit:
        raise InputError(f"{path} is larger than the limit of {limit / 1e6:g} MB")
    return path.read_bytes()


def home_lock() -> FileLock:
    """Held by whoever changes profiles, settings or the key. A thread may take it again while it holds it."""
    make_private_folder(home())
    return FileLock(home() / "lock", timeout=LOCK_TIMEOUT_S, mode=0o600, is_singleton=True)
