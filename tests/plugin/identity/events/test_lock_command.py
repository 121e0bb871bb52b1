import os
import shutil
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest

from fernsight.errors import bad_input
from fernsight.identity.events.lock_command import LockCommand
from fernsight.identity.events.signing import Event


def test_the_command_runs_once_for_each_change_into_a_chosen_state(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", start := Mock(return_value=Mock(returncode=0)))
    lock = LockCommand(["absent", "silent"], [sys.executable])
    for state in ["uncertain", "absent", "absent", "silent", "silent", "verified", "absent"]:
        lock.react(Event(1, 0.0, None, state, 0.0, "", {}, "", 0, 0.0))
    assert [call.kwargs["env"]["FERNSIGHT_STATE"] for call in start.call_args_list] == ["absent", "silent", "absent"]


@pytest.mark.parametrize(
    ("states", "command", "cause"),
    [(["gone"], [sys.executable], "not one of"), (["absent"], ["no such"], "no program"), (["absent"], [], "together")],
)
def test_a_mistake_is_reported_before_it_matters(states, command, cause):
    with pytest.raises(bad_input(), match=cause):
        LockCommand(states, command)


def test_a_script_on_the_path_is_started_and_gets_its_words_as_they_are(tmp_path, monkeypatch):
    folder, told = tmp_path / "R&D tools", tmp_path / "told"
    folder.mkdir()
    if sys.platform == "win32":
        (folder / "lock.cmd").write_text(f'@echo %1>"{told}"\n')
    else:
        (folder / "lock").write_text(f'#!/bin/sh\necho "$1" > "{told}"\n')
        (folder / "lock").chmod(0o700)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    LockCommand(["absent"], ["lock", "a&b"]).react(Event(1, 0.0, None, "absent", 0.0, "", {}, "", 0, 0.0))
    deadline = time.monotonic() + 60
    while not (told.exists() and told.read_text()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert told.read_text().strip('"\n') == "a&b"


@pytest.mark.parametrize(("program", "word", "cause"), [("lock.vbs", "", "by itself"), ("lock.cmd", "%PATH%", "batch")])
def test_what_windows_could_not_start_as_given_is_refused_at_once(monkeypatch, program, word, cause):
    monkeypatch.setattr(shutil, "which", lambda name: program)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(bad_input(), match=cause):
        LockCommand(["absent"], ["lock", word])
