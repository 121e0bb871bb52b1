"""A stand-in for Pupil's eye process, in Python 3.6 syntax, with no numpy. As a script, it checks the plugins."""

import importlib
import logging
import os
import signal
import sys
import time
from pathlib import Path
from types import ModuleType, SimpleNamespace

import msgpack

EVENT_KEY = "pupil_detection_results"
NOT_IN_A_BUNDLE = (
    "cmath colorsys ensurepip filecmp fileinput logging.config sched secrets shelve sqlite3 statistics venv wave"
)
drawn = []


class Menu(list):
    collapsed = False


class PupilDetectorPlugin:
    enabled = True

    def __init__(self, g_pool):
        self.g_pool = g_pool

    @property
    def pretty_class_name(self):
        return self.parse_pretty_class_name()

    def init_ui(self):
        self.menu = Menu()


def imitate_bundle():
    sys.modules.update(dict.fromkeys(NOT_IN_A_BUNDLE.split()))


def stand_in(name, **members):
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(members)


class Gray(bytearray):
    """What the shims use of an image."""

    shape = (192, 192)

    def tobytes(self):
        return bytes(self)


class UVC_Source:
    pass


class EyeProcess:
    """Runs the eye plugins of the installed package in the folder `shims`."""

    def __init__(self, shims, app="capture", eye_id=0, bus="the bus", **keywords):
        def control(name, **options):
            return SimpleNamespace(**options)

        stand_in("pupil_detector_plugins")
        stand_in(
            "pupil_detector_plugins.detector_base_plugin", EVENT_KEY=EVENT_KEY, PupilDetectorPlugin=PupilDetectorPlugin
        )
        stand_in("pupil_detector_plugins.visualizer_2d", draw_ellipse=lambda ellipse, *_, **__: drawn.append(ellipse))
        stand_in(
            "pyglui",
            ui=SimpleNamespace(Switch=control, Selector=control, Info_Text=lambda text: SimpleNamespace(text=text)),
        )
        stand_in("eye_shims", __path__=[str(shims)])
        module = importlib.import_module("eye_shims.eye_plugins")
        self.g_pool = SimpleNamespace(app=app, eye_id=eye_id, roi=SimpleNamespace(bounds=(0, 0, 191, 191)))
        self.g_pool.ipc_sub_url, self.g_pool.capture = bus, UVC_Source()
        self.fallback = module.Fernsight_Fallback(self.g_pool, **keywords)
        self.mark = module.Fernsight_Rescue_Mark(self.g_pool, **keywords)
        self.g_pool.plugins = [self.fallback, self.mark]
        self.fallback.init_ui()
        self.timestamp = 0.0

    def status(self):
        return self.fallback.pupil_detector.get_properties()

    def wait_for(self, condition):
        deadline = time.monotonic() + 200
        while not condition():
            assert time.monotonic() < deadline, self.status()
            self.fallback.recent_events({})
            time.sleep(0.01)

    def events(self, gray, confidence, rate_hz=60):
        """As Pupil's 2D detector leaves them."""
        self.timestamp += 1 / rate_hz
        ellipse = {"center": (0.0, 0.0), "axes": (0.0, 0.0), "angle": -90.0}
        datum = {"method": "2d c++", "timestamp": self.timestamp, "confidence": confidence, "ellipse": ellipse}
        frame = self.g_pool.capture._recent_frame = SimpleNamespace(gray=gray, timestamp=self.timestamp)
        return {"frame": frame, EVENT_KEY: [datum]}

    def frame(self, gray, confidence=0.0):
        """The frame's 2d and 3d data, as subscribers get them."""
        events = self.events(gray, confidence)
        self.fallback.recent_events(events)
        events[EVENT_KEY].append({"method": "pye3d", "confidence": events[EVENT_KEY][0]["confidence"]})
        self.mark.recent_events(events)
        self.mark.gl_display()
        return msgpack.unpackb(msgpack.packb(events[EVENT_KEY]), raw=False)

    def texts(self):
        return " ".join(getattr(element, "text", "") for element in self.fallback.menu)


def check_capture(shims, gray, centre):
    eye = EyeProcess(shims, rescuing=False, model="from the bus")
    eye.fallback.pupil_detector.update_properties({"rescuing": False})
    assert "rescued" not in eye.frame(gray)[0], "the worker cannot be ready yet"
    eye.wait_for(lambda: eye.frame(gray)[0].get("rescued"))
    assert abs(complex(*drawn[-1]["center"]) - complex(*centre)) < 2
    eye.wait_for(lambda: eye.frame(gray)[1].get("rescued"))
    assert "Worker: ready" in eye.texts() and "with the 2D gazer" in eye.texts()
    assert "rescued" not in eye.frame(gray, 0.9)[0]
    assert "rescued" not in eye.frame(None)[0], "a fault of ours must leave the frame as it was"

    supervisor = eye.fallback._client.supervisor
    os.kill(supervisor.pid, signal.SIGTERM)
    eye.wait_for(lambda: "rescued" not in eye.frame(gray)[0] and "Worker: ready" not in eye.texts())
    switch = eye.fallback.menu[1]
    switch.setter(False)
    eye.wait_for(lambda: supervisor.ready)
    assert not any("rescued" in eye.frame(gray)[0] for _ in range(10))
    eye.fallback.cleanup()
    eye.wait_for(lambda: supervisor.state == "closed")

    eye = EyeProcess(shims)
    eye.wait_for(lambda: not eye.status()["rescuing"])  # The switch has survived the restart.
    eye.fallback.cleanup()


def check_iris(shims, gray):
    """The test listens as identity would, and tells the stretches apart by their times."""
    eye = EyeProcess(shims, bus="the test's bus")
    eye.wait_for(lambda: eye.frame(gray, 1.0) and eye.fallback._client.iris_every_s)
    for eye.timestamp, eye.g_pool.capture in (1000, UVC_Source()), (2000, SimpleNamespace()):
        for _ in range(30):
            eye.frame(gray, 1.0)
        eye.timestamp += 100
        eye.wait_for(lambda: eye.frame(gray)[0].get("rescued"))  # So the worker has taken all before it.
    eye.fallback.cleanup()


def check_player(shims, gray, log):
    eye = EyeProcess(shims, "player", eye_id=1)
    assert [eye.frame(gray)[0].get("rescued") for _ in range(6)][3:] == [True] * 3, "it waits for its worker"
    assert not any("incomplete" in line for line in log)
    Path(shims, "installation.json").unlink()
    supervisor = eye.fallback._client.supervisor
    os.kill(supervisor.pid, signal.SIGTERM)
    eye.wait_for(lambda: not supervisor.ready)
    assert eye.frame(gray)[0]["fallback_skipped"]
    eye.fallback.cleanup()
    assert log[-1].endswith("the result is incomplete: 1 failed frames were skipped")


if __name__ == "__main__":
    imitate_bundle()
    lines, handler = [], logging.Handler()
    handler.emit = lambda record: lines.append(record.getMessage())
    logging.getLogger().addHandler(handler)
    pixels = Gray(sys.stdin.buffer.read())
    check_iris(sys.argv[1], pixels)
    check_capture(sys.argv[1], pixels, [float(value) for value in sys.argv[2:]])
    check_player(sys.argv[1], pixels, lines)
    print("checked")
