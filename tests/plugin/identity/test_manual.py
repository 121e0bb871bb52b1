"""Runs the examples of the pages on enrolling, gaze files, subscribing and the scene."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import cv2
import pandas as pd
import pytest
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight.errors import bad_input
from fernsight.formats.recordings import read_gaze
from fernsight.identity.events.signing import public_key
from fernsight.identity.live.heartbeat import EXPLANATIONS
from fernsight.identity.settings import Settings
from fernsight.scene import labeller
from fernsight_biometrics import Reason
from fernsight_biometrics.simulation import simulate_gaze

from ..scene.scenery import ColourModel, drawn_map, write_recording
from .events.station import station

DOCS = Path(__file__).parents[3] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    return [shlex.split(line)[1:] for block in blocks(page, "sh") for line in block.splitlines()]


def run(arguments):
    result = CliRunner().invoke(app, arguments, input="a long passphrase\n", catch_exceptions=False)
    assert result.exit_code == 0, (arguments, result.output)
    return result.stdout


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    for seed, (name, person) in enumerate({"ada-monday": 0, "ada-tuesday": 0, "bo": 1, "unknown": 0}.items()):
        write_recording(folder / "recordings" / name, simulate_gaze(person, 45, seed, rate_hz=60), rate_hz=3)
    return folder


def test_enrolling_and_gaze_files(recordings, monkeypatch):
    monkeypatch.chdir(recordings)
    gaze = simulate_gaze(0, 20, seed=9, rate_hz=60)
    pd.DataFrame({"time": gaze.t * 1000, "x": 960 + 40 * gaze.x, "y": 540 - 40 * gaze.y}).to_csv("screen.csv")
    printed = [run(command) for command in commands("enrolling.md") + commands("gaze-files.md")]
    assert printed[-2] == "Imported Bo.\n" and "20 s at 60 Hz" in printed[-1]
    Path("example.csv").write_text(*blocks("gaze-files.md", "csv"))
    assert read_gaze(Path("example.csv")).pupil[:2].tolist() == [3.9, 3.9]


def test_the_scene(recordings, monkeypatch):
    monkeypatch.chdir(recordings)
    monkeypatch.setattr(labeller, "SceneModel", ColourModel)
    cv2.imwrite("map.png", drawn_map(0))
    *_, verify = commands("scene.md")
    printed = [run(command) for command in commands("scene.md")]
    assert "sky" in printed[0] and "At the end" in printed[-1]
    with pytest.raises(bad_input(), match="everyone was enrolled with --scene"):
        run(verify[:-1])


@pytest.mark.skipif(sys.platform == "win32", reason="the recipe is for Linux")
def test_listening_and_locking_the_screen(tmp_path, monkeypatch):
    locker, locked = tmp_path / "loginctl", tmp_path / "locked"
    locker.write_text(f'#!/bin/sh\necho "$1 $FERNSIGHT_STATE" >> {shlex.quote(str(locked))}\n')
    locker.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    listen, key, lock = commands("subscribing.md")
    assert run(key).strip() == public_key()
    with station(lambda sign: [sign("absent")]) as address:
        for name, *rest in (listen, lock):
            printed = run([name, "--address", address, "--count", "3", "--silence", "60", *rest])
            assert [json.loads(line)["state"] for line in printed.splitlines()] == ["absent"] * 3
    deadline = time.monotonic() + 60
    while not (locked.exists() and locked.read_text()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert locked.read_text() == "lock-session absent\n"


@contextmanager
def running(program, address, *arguments):
    command = [sys.executable, "-u", "-c", program.replace("127.0.0.1:50020", address), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout
        finally:
            process.kill()


def test_the_python_subscriber():
    with station() as address, running(blocks("subscribing.md", "python")[0], address) as lines:
        assert "verified 0.5 match\n" in islice(lines, 20)


def test_the_subscriber_without_fernsight(monkeypatch):
    def messages(sign):
        with monkeypatch.context() as patch:
            patch.setattr("fernsight.identity.events.signing.time", type("LongAgo", (), {"time": lambda: 5.0}))
            stale = sign("verified")
        forged = sign("verified") | {"signature": bytes(64)}
        another_user, genuine = sign("verified", "b" * 32), sign("rejected")
        return [stale, forged, another_user, {"topic": "identity.verified"}, genuine, genuine]

    program = blocks("subscribing.md", "python")[1]
    assert "fernsight" not in program
    with station(messages) as address, running(program, address, public_key(), "a" * 32) as lines:
        states, sequences = zip(*(line.split() for line in islice(lines, 5)), strict=True)
    assert set(states) == {"rejected"} and len(set(sequences)) == 5


def test_the_network_client_of_pupil_labs_receives_events():
    client = pytest.importorskip("pupil_labs.pupil_core_network_client")
    with station() as address:
        host, port = address.split(":")
        with client.Device(host, int(port)).subscribe("identity.") as subscription:
            assert subscription.recv_new_message(timeout_ms=60_000).payload["topic"] == "identity.verified"


def test_every_reason_and_setting_is_in_the_manual():
    for page, names in (
        ("subscribing.md", [*Reason, *EXPLANATIONS]),
        ("enrolling.md", Settings.__struct_fields__[:-1]),
    ):
        assert [name for name in names if f"`{name}`" not in (DOCS / page).read_text("utf-8")] == []
