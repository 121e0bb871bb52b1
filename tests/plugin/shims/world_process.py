"""A stand-in for Pupil's world process, in Python 3.6 syntax. As a script, it checks the installed package."""

import runpy
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import msgpack
import zmq

eye_process = runpy.run_path(str(Path(__file__).with_name("eye_process.py")))
stand_in = eye_process["stand_in"]


class Plugin:
    def __init__(self, g_pool):
        self.g_pool = g_pool

    def add_menu(self):
        self.menu = eye_process["Menu"]()


class StockTable:
    @classmethod
    def csv_export_filename(cls):
        return cls.name

    @classmethod
    def csv_export_labels(cls):
        return ("diameter",)

    @classmethod
    def dict_export(cls, raw_value, world_index):
        return {"diameter": 30}

    def csv_export_write(self, data, timestamps, window, folder, least_confidence):
        rows = [self.dict_export(datum, 0) for datum in data]
        lines = [",".join(str(row[label]) for label in self.csv_export_labels()) for row in rows]
        Path(folder, self.csv_export_filename()).write_text("\n".join(lines))


class StockExporter(Plugin):
    should_export_pupil_positions = should_export_gaze_positions = should_include_low_confidence_data = True

    def export_data(self, export_window, export_dir):
        Path(export_dir, "stock.csv").touch()


def import_shims(plugins):
    ui = mock.MagicMock(
        Info_Text=lambda text: SimpleNamespace(text=text),
        Button=lambda label, press: SimpleNamespace(label=label, press=press),
        Text_Input=lambda name, owner, label: SimpleNamespace(
            label=label, type=lambda text: setattr(owner, name, text)
        ),
    )
    stand_in("plugin", Plugin=Plugin)
    stand_in("pyglui", ui=ui)
    stand_in("glfw", get_current_context=lambda: None, get_framebuffer_size=lambda window: (1280, 720))
    stand_in("pupil_detector_plugins.detector_base_plugin", EVENT_KEY="", PupilDetectorPlugin=Plugin)
    for name in ("gl_utils", "pyglui.pyfontstash", "pupil_detector_plugins.visualizer_2d"):
        sys.modules[name] = mock.MagicMock()
    stand_in(
        "raw_data_exporter",
        Raw_Data_Exporter=StockExporter,
        Pupil_Positions_Exporter=type("Pupils", (StockTable,), {"name": "pupil_positions.csv"}),
        Gaze_Positions_Exporter=type("Gaze", (StockTable,), {"name": "gaze_positions.csv"}),
    )
    sys.path.insert(0, plugins)
    import fernsight_shims

    return fernsight_shims


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Recorder(list):
    def recent_events(self, events):
        self.extend(msgpack.unpackb(msgpack.packb(events["identity"])))


def start_identity(shims, app, plugins, **keywords):
    """The plugin, and a function that waits for what it publishes next."""
    bus = zmq.Context.instance().socket(zmq.PULL)
    bus.linger, bus.rcvtimeo = 0, 200_000
    push = "tcp://127.0.0.1:{}".format(bus.bind_to_random_port("tcp://127.0.0.1"))
    g_pool = SimpleNamespace(
        app=app, ipc_sub_url="inproc://none", ipc_push_url=push, get_timestamp=lambda: 12.5, plugins=plugins
    )
    return shims.Fernsight_Identity(g_pool, **keywords), lambda: msgpack.unpackb(bus.recv_multipart()[1])


def check_capture(shims):
    recorded = Recorder()
    plugin, next_published = start_identity(shims, "capture", [recorded], expected="from the bus")
    plugin.init_ui()

    def shows(text):
        events = {}
        plugin.recent_events(events=events)
        plugin.gl_display()
        assert not events, "Capture would publish them a second time"
        return any(text in element.text for element in plugin.menu if isinstance(getattr(element, "text", 0), str))

    def control(label):
        return next(element for element in plugin.menu if getattr(element, "label", "") == label)

    assert shows("not running")
    published = [next_published() for _ in range(3)]  # with the world's loop standing still
    wait_for(lambda: shows("no gaze yet"))
    assert recorded[:3] == published
    assert published[0]["topic"] == "identity.uncertain"
    assert abs(published[0]["timestamp"] - 12.5) < 200
    control("Name").type("Zo\u00eb {0} %s")
    control("Record a colleague").press()
    wait_for(lambda: shows("Reading the iris of Zo\u00eb {0} %s: 0 of 10 s"))
    control("Cancel").press()
    wait_for(lambda: shows("Nothing was saved"))

    plugin.g_pool.capture = SimpleNamespace(intrinsics="a fault of ours must not reach the host")
    with mock.patch("logging.Logger.warning") as warning:
        wait_for(lambda: shows("") and warning.called)
    plugin.cleanup()


def check_service(shims):
    plugin, next_published = start_identity(shims, "service", [])
    assert next_published()["topic"] == "identity.uncertain"
    with mock.patch("logging.Logger.warning") as warning:
        plugin.on_notify({"subject": "service_process.ui.should_update"})
    assert not warning.called
    plugin.cleanup()


def check_player(shims, recording):
    assert not shims.Fernsight_Identity.is_available_within_context(SimpleNamespace(app="player"))
    pupils = mock.MagicMock()
    pupils.__getitem__.return_value = eyes = [{}, {"rescued": True, "diameter_measured": False}]
    g_pool = SimpleNamespace(
        rec_dir=str(recording), timestamps=[], pupil_positions=pupils, gaze_positions=[{"base_data": eyes}]
    )
    export, elsewhere = recording / "exports" / "000", recording / "named on the bus"
    for folder in (export, elsewhere):
        folder.mkdir(parents=True)
        shims.Raw_Data_Exporter(g_pool).export_data((0, 1), str(folder))
    assert (export / "fernsight_pupil_positions.csv").read_text() == "30,0\nNone,1"
    assert (export / "fernsight_gaze_positions.csv").read_text() == "30,1"
    assert [path.name for path in elsewhere.iterdir()] == ["stock.csv"]


if __name__ == "__main__":
    eye_process["imitate_bundle"]()
    package = import_shims(sys.argv[1])
    check_capture(package)
    check_service(package)
    check_player(package, Path(sys.argv[2]))
    print("checked")
