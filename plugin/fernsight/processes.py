"""What a process of ours does before anything else: it sheds the host's rights, and ties its life to the host's."""

import ctypes
import os
import signal
import sys
import threading
import time
from pathlib import Path

_PR_SET_PDEATHSIG = 1


def leave_host_context(home: Path) -> None:
    """Under sudo, becomes the owner of Fernsight's home, who could not read the files that root wrote."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetDllDirectoryW(None)  # A frozen host hands down its own library folder.
        return
    import pwd

    owner = next(folder for folder in (home, *home.absolute().parents) if folder.exists()).stat().st_uid
    if os.geteuid() == 0 and owner != 0:
        user = pwd.getpwuid(owner)
        os.initgroups(user.pw_name, user.pw_gid)
        os.setgid(user.pw_gid)
        os.setuid(owner)
        os.environ.update(HOME=user.pw_dir, USER=user.pw_name, LOGNAME=user.pw_name)


def end_with_host(host_pid: int) -> None:
    """The end of standard input is no sign of the host's death: pye3d's forked children hold it open."""
    if sys.platform == "linux":  # The kernel then kills even a worker that is stopped or stuck.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    threading.Thread(target=_exit_after, args=(host_pid,), daemon=True).start()


def _exit_after(host_pid: int) -> None:
    try:
        if sys.platform == "win32":
            # Our parent there is the environment's launcher, and its id stays the same after its death.
            import _winapi

            host = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, host_pid)
            _winapi.WaitForSingleObject(host, _winapi.INFINITE)
        else:
            while os.getppid() == host_pid:
                time.sleep(0.25)
    finally:
        os._exit(0)
