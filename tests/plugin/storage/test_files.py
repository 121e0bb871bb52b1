import ctypes
import sys

import pytest

from fernsight.identity.events.signing import public_key
from fernsight.storage.files import KeptElsewhere, home_lock, replacing, write_each, write_private
from fernsight.storage.plugin_folders import install_shims


def write(path, text):
    with replacing(path) as temporary:
        temporary.write_text(text)


def test_results_that_cannot_take_their_place_are_kept_beside_it_and_stop_no_other(tmp_path, hold_open):
    for name in ("a.csv", "a (2).csv", "b.csv"):
        (tmp_path / name).write_text("old")
    hold_open(tmp_path / "a.csv")
    with pytest.raises(KeptElsewhere, match=r"a \(3\)\.csv"):
        write_each(lambda: write(tmp_path / "a.csv", "new"), lambda: write(tmp_path / "b.csv", "new"))
    expected = {"a.csv": "old", "a (2).csv": "old", "a (3).csv": "new", "b.csv": "new"}
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == expected


def test_a_private_file_leaves_no_copy(fernsight_home, hold_open):
    write_private(fernsight_home / "settings.json", b"old")
    hold_open(fernsight_home / "settings.json")
    with pytest.raises(PermissionError, match="another program"):
        write_private(fernsight_home / "settings.json", b"new")
    assert [path.read_bytes() for path in fernsight_home.iterdir()] == [b"old"]


def test_the_key_is_read_from_a_home_that_cannot_be_locked(fernsight_home):
    key = public_key()
    (fernsight_home / "lock").unlink(missing_ok=True)
    (fernsight_home / "lock").mkdir()
    assert public_key() == key


def test_the_shims_are_never_in_a_folder_that_only_its_owner_may_enter(tmp_path):
    modes, listening = [], True
    sys.addaudithook(lambda event, arguments: listening and event == "os.mkdir" and modes.append(arguments[1]))
    install_shims(tmp_path / "plugins")
    listening = False
    assert set(modes) == {0o777}


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_the_home_is_private_even_if_a_folder_in_it_comes_first(fernsight_home):
    write_private(fernsight_home / "models" / "a.ferns", b"")
    assert fernsight_home.stat().st_mode & 0o777 == 0o700


@pytest.mark.skipif(sys.platform != "win32", reason="Windows' access lists")
def test_the_home_admits_this_account_by_name_and_no_other_users(fernsight_home):
    from fernsight.storage.windows_rights import this_account

    home_lock()
    advapi32, access_list = ctypes.windll.advapi32, 4
    descriptor, size, text = ctypes.create_string_buffer(4096), ctypes.c_ulong(), ctypes.c_wchar_p()
    assert advapi32.GetFileSecurityW(str(fernsight_home), access_list, descriptor, 4096, ctypes.byref(size))
    describe = advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW
    assert describe(descriptor, 1, access_list, ctypes.byref(text), None)
    admitted = {entry.rpartition(";")[2] for entry in text.value.split(")") if entry}
    assert admitted - {"SY", "BA"} == {this_account()}
