"""Drives the real Capture, Service or Player from video files, with settings of its own."""

import contextlib
import os
import re
import signal
import subprocess
import threading
import time
from pathlib import Path

import msgpack
import zmq

from fernsight.storage.plugin_folders import install_shims

REMOTE_PORT = 50020
CRASH = re.compile(r"crashed with trace|worker is down: \w+Error|fernsight_shims.*Traceback")
MAIN_PROCESS = {"capture": "world", "service": "service", "player": "player"}


def wait_for(condition, what, timeout=60):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)
    return value


class PupilApp:
    def __init__(self, app, root, display, fernsight=True, visible=False):
        self.app, self.root, self.visible = app, root, visible
        self.settings = root / f"{app}_settings"
        self.plugins = self.settings / "plugins"
        self.plugins.mkdir(parents=True, exist_ok=True)
        # Pupil keeps its settings beside the `pupil_src` that it was started through, links unresolved.
        if not (root / "pupil_src").exists():
            (root / "pupil_src").symlink_to(Path(os.environ["PUPIL_SOURCE"]).resolve() / "pupil_src")
        if fernsight:
            install_shims(self.plugins)
        self.environment = {**os.environ, "DISPLAY": display, "HOME": str(root), "LP_NUM_THREADS": "1"}
        self.process = self._remote = self._listener = None
        self._messages = []
        self._context = zmq.Context()
        self._done = threading.Event()

    def start(self, recording=None, **settings):
        """Starts with no eye process. `settings` go into the main process's session settings."""
        main = [os.environ["PUPIL_PYTHON"], str(self.root / "pupil_src" / "main.py"), self.app]
        version = subprocess.check_output([*main, "--version"], env=self.environment, text=True).split()[3]
        stored = self.settings / f"user_settings_{MAIN_PROCESS[self.app]}"
        kept = msgpack.unpackb(stored.read_bytes(), strict_map_key=False) if stored.exists() else {}
        no_eyes = {"eye0_process_alive": False, "eye1_process_alive": False}
        stored.write_bytes(msgpack.packb({**kept, "version": version, **no_eyes, **settings}))
        (self.settings / f"{self.app}.log").unlink(missing_ok=True)
        arguments = [str(recording)] if recording else [] if self.visible else ["--hide-ui"]
        with (self.settings / "console.txt").open("w") as console:
            self.process = subprocess.Popen(
                main + arguments, env=self.environment, stdout=console, stderr=console, start_new_session=True
            )
        if self.app != "player":
            self._connect()
        return self

    def _connect(self):
        self._remote = self._context.socket(zmq.REQ)
        self._remote.rcvtimeo = 90_000
        self._remote.connect(f"tcp://127.0.0.1:{REMOTE_PORT}")
        bus = self._context.socket(zmq.SUB)
        bus.rcvhwm = 0
        bus.subscribe("")
        bus.connect(f"tcp://127.0.0.1:{self.request('SUB_PORT')}")
        self._listener = threading.Thread(target=self._listen, args=(bus,), daemon=True)
        self._listener.start()
        # The main loop answers this, so the app is up and the subscription holds.
        while not self.received("notify.meta.doc", actor=self.app):
            assert self.process.poll() is None, self.log()
            self.notify("meta.should_doc")
            time.sleep(0.5)

    def _listen(self, bus):
        while not self._done.is_set():
            if bus.poll(100):
                topic, payload, *_ = bus.recv_multipart()
                with contextlib.suppress(ValueError):  # some tests send malformed messages
                    self._messages.append((topic.decode(), msgpack.unpackb(payload, strict_map_key=False)))

    def request(self, command):
        self._remote.send_string(command)
        assert self._remote.poll(60_000), f"Pupil Remote does not answer:\n{self.log()[-3000:]}"
        return self._remote.recv_string()

    def send(self, topic, payload):
        """Puts a map, or raw bytes, on the bus, as any client can."""
        packed = payload if isinstance(payload, bytes) else msgpack.packb({**payload, "topic": topic})
        self._remote.send_multipart([topic.encode(), packed])
        self._remote.recv()

    def stream(self, messages, speed):
        """Sends them at `speed` times the pace of their timestamps."""
        began, first = time.monotonic(), None
        for message in messages:
            first = message["timestamp"] if first is None else first
            time.sleep(max(0, began + (message["timestamp"] - first) / speed - time.monotonic()))
            self.send(message["topic"], message)

    def notify(self, subject, **fields):
        self.send(f"notify.{subject}", {"subject": subject, **fields})

    def received(self, prefix, **fields):
        """The messages so far whose topic starts with `prefix` and that hold these values."""
        return [
            message
            for topic, message in self._messages[:]
            if topic.startswith(prefix) and all(message.get(key) == value for key, value in fields.items())
        ]

    def wait(self, prefix, count=1, timeout=60, **fields):
        def arrived():
            assert not CRASH.search(self.log()), self.log()[-3000:]
            return len(self.received(prefix, **fields)) >= count

        wait_for(arrived, f"{prefix} {fields}", timeout)
        return self.received(prefix, **fields)

    def forget(self):
        self._messages.clear()

    def start_eyes(self, *eye_ids):
        for eye_id in eye_ids:
            self.notify(f"eye_process.should_start.{eye_id}", eye_id=eye_id)
        for eye_id in eye_ids:
            self.wait("notify.eye_process.started", eye_id=eye_id)

    def play(self, eye_id, video, loop=False):
        arguments = {"source_path": str(video), "loop": loop}
        self.notify("start_eye_plugin", target=f"eye{eye_id}", name="File_Source", args=arguments)

    def wait_until_played(self, video, timeout=120):
        self.wait("notify.file_source.video_finished", timeout=timeout, source_path=str(video))

    def calibrate(self):
        """Starts Capture's 2D gazer with a fixed mapping: gaze is where the pupil is in its image."""
        one = [[1, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0]]
        monocular = {"coef_": one, "intercept_": [0, 0]}
        binocular = {"coef_": [[term / 2 for term in row * 2] for row in one], "intercept_": [0, 0]}
        params = {"left_model": monocular, "right_model": monocular, "binocular_model": binocular}
        self.notify("start_plugin", name="Gazer2D", args={"params": params})

    def start_recording(self):
        self.request("R")
        return Path(self.wait("notify.recording.started")[-1]["rec_path"])

    def stop_recording(self):
        self.request("r")
        self.wait("notify.recording.stopped")

    def log(self):
        path = self.settings / f"{self.app}.log"
        return path.read_text() if path.exists() else ""

    def descendants(self):
        """The command line of each process under the launcher, by process id."""
        table = subprocess.check_output(["ps", "-eww", "-o", "pid=,ppid=,args="], text=True)
        rows = [line.split(None, 2) for line in table.splitlines()]
        found, parents = {}, {self.process.pid}
        while children := {int(pid): line for pid, parent, line in rows if int(parent) in parents}:
            found |= children
            parents = set(children)
        return found

    def xdotool(self, *arguments):
        return subprocess.check_output(["xdotool", *map(str, arguments)], env=self.environment, text=True)

    def click(self, x, y):
        """Clicks at a place on the screen, slowly enough for a window that draws few frames a second."""
        self.xdotool("mousemove", x, y, "sleep", 0.4, "mousedown", 1, "sleep", 0.4, "mouseup", 1, "sleep", 0.4)

    def screenshot(self, path):
        from PIL import ImageGrab

        ImageGrab.grab(xdisplay=self.environment["DISPLAY"]).save(path)

    def stop(self):
        """A clean exit, which saves the settings."""
        if self.app == "player":
            for pid in self.descendants():  # The launcher then ends by itself.
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGINT)
        else:
            self.notify("launcher_process.should_stop")
        self.process.wait(60)

    def kill(self):
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self._done.set()
        if self._listener:
            self._listener.join()
        self._context.destroy(linger=0)
