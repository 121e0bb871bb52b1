import os
import subprocess
import sys
import tempfile

import pytest

UNDER_SUDO = """
import os, pathlib, pwd, sys
from fernsight.processes import leave_host_context
leave_host_context(pathlib.Path(sys.argv[1], "not yet made"))
print(os.getuid(), os.geteuid(), os.getgid(), 0 in os.getgroups(), os.environ["USER"])
"""

WITHOUT_THE_KERNELS_HELP = """
import os, sys, time
from fernsight.processes import end_with_host
sys.platform, host = "darwin", os.getpid()
if os.fork() == 0:
    end_with_host(host)
    print("watching", flush=True)
    time.sleep(100)
    print("outlived its host")
else:
    time.sleep(100)
"""


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root, as under sudo")
def test_under_sudo_the_worker_becomes_the_owner_of_its_home():
    import pwd

    user = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, user.pw_uid, user.pw_gid)
        printed = subprocess.check_output([sys.executable, "-c", UNDER_SUDO, folder], text=True)
    assert printed.split() == [str(user.pw_uid), str(user.pw_uid), str(user.pw_gid), "False", "nobody"]


@pytest.mark.skipif(sys.platform == "win32", reason="forks")
def test_as_on_macos_the_worker_notices_its_hosts_death_by_itself():
    with subprocess.Popen([sys.executable, "-c", WITHOUT_THE_KERNELS_HELP], stdout=subprocess.PIPE) as host:
        assert host.stdout.readline() == b"watching\n"
        host.kill()
        assert host.stdout.read() == b""
