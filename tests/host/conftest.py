"""Tests against the real Pupil: `PUPIL_SOURCE=checkout PUPIL_PYTHON=its/python pytest -m host`.

Pupil listens on every interface and starts network discovery. So pytest starts itself again in a network
namespace that has only loopback, before any of these tests runs. Needs Linux, unshare, ip, Xvfb and xdotool.
"""

import os
import socket
import subprocess
import sys

import pytest

from .eyes import read_clean, spoil_stretches
from .harness import PupilApp

CONFIGURED = bool(os.environ.get("PUPIL_SOURCE") and os.environ.get("PUPIL_PYTHON"))


def isolated():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def pytest_collection_finish(session):
    wanted = any(item.get_closest_marker("host") for item in session.items)
    if CONFIGURED and wanted and session.config.option.markexpr and not isolated():
        if "FERNSIGHT_TEST_NAMESPACE" in os.environ:
            pytest.exit("The new network namespace has interfaces other than loopback.")
        os.environ["FERNSIGHT_TEST_NAMESPACE"] = "entered"
        session.config.pluginmanager.getplugin("capturemanager").stop_global_capturing()
        again = [sys.executable, "-m", "pytest", *session.config.invocation_params.args]
        # Without a route for multicast, Pupil's discovery fails to start, and now and then hangs the app.
        shell = ["sh", "-c", 'ip link set lo up && ip route add 224.0.0.0/4 dev lo && exec "$@"', "sh"]
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *shell, *again])


@pytest.fixture(scope="session")
def display():
    if not (CONFIGURED and isolated()):
        pytest.skip("drives the real Pupil: set PUPIL_SOURCE and PUPIL_PYTHON, and run pytest -m host")
    # With no socket file, the server is known only in this namespace and hides no display of the user's.
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "unix", "-noreset", "-screen", "0", "1600x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def pupil(display, tmp_path):
    """Makes an app that is not started yet. Whatever still runs at the end of the test is killed."""
    apps = []

    def make(app="capture", **options):
        apps.append(PupilApp(app, tmp_path / "pupil", display, **options))
        return apps[-1]

    yield make
    for app in apps:
        app.kill()


@pytest.fixture(scope="session")
def clean(shared_data):
    return read_clean(shared_data)


@pytest.fixture(scope="session")
def spoiled(clean):
    return spoil_stretches(clean)
