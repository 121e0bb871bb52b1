"""Private folders on Windows.

Python's `mkdir(0o700)` there admits a folder's owner. For a process that runs as administrator, as Pupil often does,
the owner is the group of administrators, and the same person is shut out once they are not elevated.
"""

import ctypes
import sys
from ctypes import wintypes
from pathlib import Path

assert sys.platform == "win32"

_advapi32 = ctypes.WinDLL("advapi32", use_last_error=True)
_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_THIS_PROCESS_TOKEN, _TOKEN_USER, _SDDL_REVISION = wintypes.HANDLE(-4), 1, 1


class _SecurityAttributes(ctypes.Structure):
    _fields_ = (("size", wintypes.DWORD), ("descriptor", wintypes.LPVOID), ("inherit_handle", wintypes.BOOL))


def make_folder_for_this_user(folder: Path) -> None:
    """If it is missing. The account, the system and administrators get full access, and so to all inside it."""
    if folder.is_dir():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    rights = "D:P" + "".join(f"(A;OICI;FA;;;{who})" for who in ("SY", "BA", this_account()))
    descriptor = wintypes.LPVOID()
    parse = _advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW
    _check(parse(rights, _SDDL_REVISION, ctypes.byref(descriptor), None))
    try:
        attributes = _SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False)
        if not _kernel32.CreateDirectoryW(str(folder), ctypes.byref(attributes)) and not folder.is_dir():
            raise PermissionError(f"cannot make the folder {folder}: {ctypes.FormatError(ctypes.get_last_error())}")
    finally:
        _kernel32.LocalFree(descriptor)


def this_account() -> str:
    """Its security identifier, which is the same with and without elevation."""
    user, size, text = (wintypes.LPVOID * 32)(), wintypes.DWORD(), wintypes.LPWSTR()
    _check(
        _advapi32.GetTokenInformation(_THIS_PROCESS_TOKEN, _TOKEN_USER, user, ctypes.sizeof(user), ctypes.byref(size))
    )
    _check(_advapi32.ConvertSidToStringSidW(wintypes.LPVOID(user[0]), ctypes.byref(text)))
    try:
        return str(text.value)
    finally:
        _kernel32.LocalFree(text)


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
