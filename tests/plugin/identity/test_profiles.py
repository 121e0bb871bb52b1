import errno
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fernsight.errors import bad_input
from fernsight.identity.events.signing import public_key
from fernsight.identity.export_encryption import decrypt, encrypt
from fernsight.identity.profiles import ProfileStore, printable
from fernsight.identity.settings import load_settings
from fernsight_biometrics.simulation import simulate_gaze


@pytest.fixture
def store():
    return ProfileStore()


def wearing(seed=0):
    return [simulate_gaze(0, 45, seed=seed, rate_hz=60)]


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and path.name != "lock"}


@pytest.mark.parametrize("name", ["../../up", "C:\\CON", "Zoë 李", "a\nb\x1b[2J", "=1+1", "[bold]", ".", "x" * 200])
def test_any_name_is_safe(store, fernsight_home, name):
    entry, profile = store.enroll(name, wearing())
    assert store.find(name.upper() if name.isascii() else name) == entry and entry.name == name
    assert {path.name for path in files(fernsight_home)} == {f"{profile.id}.profile", "settings.json"}
    assert printable(name).isprintable()


@pytest.mark.parametrize("name", [" ", "x" * 201, "\udc80", "ZOE\u0308"])
def test_a_name_that_cannot_be_told_apart_or_stored_is_refused(store, name):
    store.enroll("Zoë", wearing())
    with pytest.raises(bad_input(), match="name"):
        store.enroll(name, wearing())


def test_only_the_first_person_becomes_the_expected_one(store):
    owner, _ = store.enroll("owner", wearing())
    store.enroll("colleague", wearing())
    assert load_settings().expected == owner.id
    store.delete("owner")
    store.enroll("another", wearing())
    assert load_settings().expected is None


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_the_owner_can_read_anything(store, fernsight_home):
    store.enroll("Ada", wearing())
    public_key()
    assert {path.stat().st_mode & 0o077 for path in [fernsight_home, *fernsight_home.rglob("*")]} == {0}


def test_writers_at_once_lose_no_wearing(store):
    entry, _ = store.enroll("Ada", wearing())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: ProfileStore().enroll("Ada", wearing(seed), add=True), range(1, 5)))
    assert len(store.load(entry.id).recordings) == 5


@pytest.mark.parametrize(("name", "add"), [("Ada", True), ("Bo", False)])
def test_a_full_disk_changes_nothing(store, fernsight_home, monkeypatch, name, add):
    store.enroll("Ada", wearing())
    before, write = files(fernsight_home), Path.write_bytes

    def write_half(path, content):
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(OSError, match="No space"):
        store.enroll(name, wearing(1), add)
    assert files(fernsight_home) == before


@pytest.mark.parametrize("length", [0, 30, 5000])
def test_a_cut_profile_is_reported_spares_the_others_and_can_be_deleted(store, length):
    cut, whole = (store.enroll(name, wearing())[0] for name in ("cut", "whole"))
    path = store.folder / f"{cut.id}.profile"
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(bad_input(), match="damaged"):
        store.verifier(cut.id)
    assert [profile.id for profile in store.profiles()] == [whole.id] and len(store.damaged()) == 1
    store.delete(cut.id)
    assert store.damaged() == []


def test_the_stamp_follows_each_change(store):
    stamps = [store.stamp()]
    for add in (False, True):
        store.enroll("Ada", wearing(add), add)
        stamps.append(store.stamp())
    assert stamps[0] != stamps[1] != stamps[2] == store.stamp()


def test_an_export_opens_only_whole_and_with_its_passphrase():
    sealed = encrypt(b"Ada's gaze", "caf\u00e9 au lait")
    assert b"Ada" not in sealed and decrypt(sealed, "cafe\u0301 au lait") == b"Ada's gaze"
    for content, passphrase in ((sealed, "tea with milk"), (sealed[:-1], "caf\u00e9 au lait")):
        with pytest.raises(bad_input(), match="wrong, or the file is damaged"):
            decrypt(content, passphrase)
    with pytest.raises(bad_input(), match="at least 8"):
        encrypt(b"", "short")
