import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from fernsight.shims import supervisor as states
from fernsight.shims.installation import FILE_NAME, Installation, read_installation
from fernsight.shims.supervisor import Supervisor

ECHO = str(Path(__file__).with_name("echo_worker.py"))
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.fixture
def start(tmp_path):
    started = []

    def start(locate=lambda: Installation(sys.executable, str(tmp_path)), hung_after_s=30, **options):
        started.append(Supervisor(ECHO, locate=locate, hung_after_s=hung_after_s, **options))
        return started[-1]

    yield start
    for supervisor in started:
        supervisor.close()
    wait_until(lambda: all(supervisor.state == states.CLOSED for supervisor in started))


def test_greeting_comes_first_and_large_messages_make_the_round_trip(start, tmp_path):
    supervisor = start(greeting={"eye": 1})
    assert not supervisor.send({"too": "early"})
    wait_until(lambda: supervisor.ready)
    pixels = os.urandom(3_000_000)
    assert supervisor.send({"pixels": pixels})
    assert supervisor.receive(30) == {"eye": 1, "home": str(tmp_path)}
    assert supervisor.receive(30)["pixels"] == pixels
    assert supervisor.receive() is None


def test_a_polling_worker_gets_messages_and_ends_when_closed(start):
    supervisor = start(greeting={"do": "poll"})
    wait_until(lambda: supervisor.ready)
    supervisor.send({"n": 1})
    assert supervisor.receive(30) == {"n": 1, "polled": True}
    supervisor.close()
    wait_until(lambda: supervisor.state == states.CLOSED)
    assert supervisor.problem == "it ended with code 0"


def test_a_hung_worker_with_a_full_pipe_blocks_nobody_and_is_replaced(start):
    supervisor = start(hung_after_s=1.0)
    wait_until(lambda: supervisor.ready)
    supervisor.send({"do": "hang"})
    accepted = [supervisor.send({"pixels": bytes(1_000_000)}) for _ in range(50)]
    assert accepted[0]
    assert not accepted[-1]
    wait_until(lambda: supervisor.problem == "it stopped answering")
    wait_until(lambda: supervisor.ready)
    supervisor.send({"n": 1})
    assert supervisor.receive(30)["n"] == 1


def test_a_crash_is_named_and_the_worker_comes_back(start, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    supervisor = start()
    wait_until(lambda: supervisor.ready)
    supervisor.send({"do": "raise"})
    wait_until(lambda: supervisor.problem == "RuntimeError: the model is damaged")
    wait_until(lambda: supervisor.ready)
    assert supervisor.starts == 2


def test_a_missing_installation_is_tried_again_less_and_less_often(start, tmp_path):
    tries = []

    def locate():
        tries.append(time.monotonic())
        return read_installation(tmp_path)

    supervisor = start(locate)
    wait_until(lambda: len(tries) >= 3)
    assert supervisor.state == states.MISSING
    assert FILE_NAME in supervisor.problem
    assert tries[2] - tries[1] >= 0.45
    (tmp_path / FILE_NAME).write_text(Installation(sys.executable, str(tmp_path)).to_json())
    wait_until(lambda: supervisor.ready)


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2}', '{"version": 1, "python": 3, "home": ""}'])
def test_a_damaged_installation_file_is_named(tmp_path, text):
    (tmp_path / FILE_NAME).write_text(text)
    with pytest.raises(ValueError, match="damaged"):
        read_installation(tmp_path)


def test_a_bundle_keeps_its_libraries_to_itself(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setenv("PYTHONHOME", "/bundle")
    monkeypatch.setenv("LD_LIBRARY_PATH", "/bundle:/cuda")
    monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", "/cuda")
    environment = Installation("python", "home").worker_environment()
    assert environment["LD_LIBRARY_PATH"] == "/cuda"
    assert "PYTHONHOME" not in environment


def test_the_launcher_of_a_python_on_macos_does_not_reach_the_worker(monkeypatch):
    monkeypatch.setenv("__PYVENV_LAUNCHER__", "/pupil/bin/python3")
    assert "__PYVENV_LAUNCHER__" not in Installation("python", "home").worker_environment()


def test_a_host_under_rosetta_starts_a_native_worker(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    for kernel, first in (("RELEASE_ARM64_T8103", "/usr/bin/arch"), ("RELEASE_X86_64", "python")):
        uname = SimpleNamespace(machine="x86_64", version=f"Darwin Kernel Version 21.6.0: root:xnu/{kernel}")
        monkeypatch.setattr(os, "uname", lambda uname=uname: uname, raising=False)
        assert Installation("python", "home").interpreter_command()[0] == first


HOST = """
import os, sys, time
from fernsight.shims.installation import Installation
from fernsight.shims.supervisor import Supervisor
supervisor = Supervisor(sys.argv[1], locate=lambda: Installation(sys.executable, sys.argv[2]))
while not supervisor.ready:
    time.sleep(0.01)
child = os.fork()  # Like pye3d's, it holds the worker's pipes open.
if child:
    print(supervisor.pid, child, flush=True)
time.sleep(120)
"""


@linux_only
def test_even_a_stopped_worker_dies_with_a_killed_host(tmp_path):
    with subprocess.Popen([sys.executable, "-c", HOST, ECHO, tmp_path], stdout=subprocess.PIPE) as host:
        worker, child = map(int, host.stdout.readline().split())
        try:
            os.kill(worker, signal.SIGSTOP)
            assert is_running(worker)
            host.kill()
            wait_until(lambda: not is_running(worker))
        finally:
            host.kill()
            os.kill(child, signal.SIGKILL)
