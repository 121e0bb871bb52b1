"""The fallback in the real Capture, Service and Player, on a real eye whose outline is spoiled in stretches."""

import os
import shutil
import signal
from pathlib import Path

import msgpack
import numpy as np
import pytest
from PIL import Image

from fernsight.formats.pldata import read_pldata, unpack_datum
from fernsight.pupils.rescue.settings import FallbackSettings, load_fallback_settings
from fernsight.shims.installation import FILE_NAME, Installation
from fernsight.storage.paths import models_folder
from fernsight_detector.model import SHIPPED_MODEL

from .eyes import CLOSED, FRAMES, SPOILED
from .harness import wait_for
from .recordings import write_recording, write_video

pytestmark = pytest.mark.host

RATE_HZ, START = 60, 1000.0
MENU_ICON, SWITCH, MODEL = (1125, 160), (1065, 143), (900, 183)  # with eye 0's window where it first opens


def status(app, eye_id):
    topic = f"notify.pupil_detector.properties.{eye_id}.Fernsight_Fallback"
    count = len(app.received(topic))
    app.notify("pupil_detector.broadcast_properties", eye_id=eye_id, detector_plugin_class_name="Fernsight_Fallback")
    return app.wait(topic, count + 1)[-1]["values"]


def start(pupil, eye_id=0, app="capture", **options):
    started = pupil(app, **options).start()
    started.start_eyes(eye_id)
    if options.get("fernsight", True):
        wait_for(lambda: status(started, eye_id)["worker"] == "ready", "the worker", 200)
    return started


def play(app, eye_id, video):
    """The 2d and the 3d data of the whole video."""
    app.forget()
    app.play(eye_id, video)
    app.wait_until_played(video)
    return app.received(f"pupil.{eye_id}.2d"), app.received(f"pupil.{eye_id}.3d")


def workers(app):
    return [pid for pid, line in app.descendants().items() if "fernsight.workers.detector" in line]


def usable(data, stretches=SPOILED):
    return np.mean([data[number]["confidence"] > 0.7 for stretch in stretches for number in stretch])


def degrees_between(data, others):
    pairs = [(data[n]["circle_3d"]["normal"], others[n]["circle_3d"]["normal"]) for span in SPOILED for n in span]
    return np.degrees([np.linalg.norm(np.subtract(*pair)) for pair in pairs])


def test_capture_gains_data_and_keeps_healthy_frames_and_blinks(pupil, tmp_path, spoiled):
    video = write_video(tmp_path / "eye0.mp4", spoiled[:, ::-1, ::-1], RATE_HZ, START)  # Eye 0 is upside down.
    results = []
    for fernsight in (False, True):
        capture = start(pupil, fernsight=fernsight)
        capture.calibrate()
        flat, solid = play(capture, 0, video)
        gaze = sum(datum["confidence"] > 0.7 for datum in capture.received("gaze.2d"))
        onsets = [blink["timestamp"] for blink in capture.received("blinks", type="onset")]
        marked = [datum for datum in capture.received("gaze.2d") if datum["base_data"][0].get("rescued")]
        results.append((flat, solid, gaze, np.array(onsets), marked))
        capture.kill()
    (stock_2d, stock_3d, stock_gaze, stock_onsets, _), (flat, solid, gaze, onsets, marked) = results
    print(f"usable 3d while spoiled: {usable(stock_3d):.0%} to {usable(solid):.0%}; gaze: {stock_gaze} to {gaze}")

    times = pytest.approx(START + np.arange(FRAMES) / RATE_HZ, abs=1e-6)
    assert [datum["timestamp"] for datum in flat] == times
    assert [datum["timestamp"] for datum in solid] == times
    assert usable(stock_3d) < 0.4
    assert usable(solid) > 0.85
    assert gaze > stock_gaze + 150
    assert len(marked) > 150
    for stock, ours, ours_3d in zip(stock_2d, flat, solid, strict=True):
        if ours.get("rescued"):
            assert stock["confidence"] <= 0.7 < ours["confidence"] < 0.98
            assert ours["stock"] == {key: stock[key] for key in ("confidence", "norm_pos", "diameter", "ellipse")}
        else:
            assert ours == stock
        assert ours_3d.get("rescued") == ours.get("rescued")
    assert not any(flat[number].get("rescued") for number in CLOSED)
    for closing in START + np.array([121, 443, 797]) / RATE_HZ:
        assert np.abs(stock_onsets - closing).min() < 0.1
        assert np.abs(onsets - closing).min() < 0.1


def test_with_the_stock_detector_always_failing_only_the_2d_gazer_can_calibrate(pupil, tmp_path, clean):
    capture = start(pupil, eye_id=1)
    never = {"pupil_size_min": 150, "pupil_size_max": 151}
    capture.notify("pupil_detector.set_properties", detector_plugin_class_name="Detector2DPlugin", values=never)
    flat, solid = play(capture, 1, write_video(tmp_path / "eye1.mp4", clean[:440], RATE_HZ, START))
    assert all(datum.get("stock", datum)["confidence"] <= 0.7 for datum in flat)
    assert not status(capture, 1)["has_eye_model"]
    assert max(datum["confidence"] for datum in solid) < 0.8

    looks = [datum for datum in flat if datum["confidence"] >= 0.8]
    references = [
        {"norm_pos": datum["norm_pos"], "screen_pos": np.multiply(datum["norm_pos"], (1280, 720)).tolist()}
        | {"timestamp": datum["timestamp"]}
        for datum in looks
    ]
    data = {"calib_data": {"ref_list": references, "pupil_list": flat + solid}}
    capture.notify("start_plugin", name="Gazer3D", args=data)
    capture.wait("notify.calibration.failed")
    capture.notify("start_plugin", name="Gazer2D", args=data)
    capture.wait("notify.calibration.successful", gazer_class_name="Gazer2D")


def test_stock_data_flow_past_a_killed_and_a_hung_worker(pupil, tmp_path, spoiled):
    video = write_video(tmp_path / "eye1.mp4", spoiled[470:600], RATE_HZ, START)
    capture = start(pupil, eye_id=1)
    for fault in (signal.SIGKILL, signal.SIGSTOP):
        (worker,) = workers(capture)
        os.kill(worker, fault)
        flat, solid = play(capture, 1, video)
        assert len(flat) == len(solid) == 130
        assert not any(datum.get("rescued") for datum in flat[:30])
        wait_for(lambda old=worker: old not in workers(capture) and status(capture, 1)["worker"] == "ready", "a worker")
        flat, _ = play(capture, 1, video)
        assert usable(flat, [range(10, 130)]) > 0.8

    (worker,) = workers(capture)
    eye = int(Path(f"/proc/{worker}/stat").read_text().split()[3])
    os.kill(eye, signal.SIGKILL)
    command = Path(f"/proc/{worker}/cmdline")
    wait_for(lambda: not command.exists() or not command.read_bytes(), "the worker's end", 10)


def test_service_follows_resolution_and_roi_and_takes_no_settings_from_the_bus(pupil, tmp_path, spoiled):
    service = start(pupil, eye_id=1, app="service")
    loosened = {"rescuing": False, "model": "../other"}
    service.notify("start_eye_plugin", target="eye1", name="Fernsight_Fallback", args=loosened)
    service.notify("pupil_detector.set_properties", detector_plugin_class_name="Fernsight_Fallback", values=loosened)
    wait_for(lambda: status(service, 1)["worker"] == "ready" and len(workers(service)) == 1, "one new worker")
    assert (status(service, 1)["rescuing"], status(service, 1)["model"]) == (True, "")

    frames = spoiled[470:560]
    small, _ = play(service, 1, write_video(tmp_path / "small.mp4", frames, RATE_HZ, START))
    video = write_video(tmp_path / "large.mp4", frames.repeat(2, 1).repeat(2, 2), RATE_HZ, START)
    large, _ = play(service, 1, video)
    both = [(a, b) for a, b in zip(small, large, strict=True) if a.get("rescued") and b.get("rescued")]
    assert len(both) > 30, status(service, 1)
    assert max(np.abs(np.subtract(a["norm_pos"], b["norm_pos"])).max() for a, b in both) < 0.01

    service.notify("pupil_detector.set_roi", value=[0, 200, 383, 383])  # only the cheek
    outside, _ = play(service, 1, video)
    assert not any(datum.get("rescued") for datum in outside)


def test_the_eye_window_shows_the_rescue_and_its_menu_is_remembered(pupil, tmp_path, spoiled):
    def shows_green():
        capture.screenshot(tmp_path / "rescue.png")
        pixels = np.asarray(Image.open(tmp_path / "rescue.png").convert("RGB"), int)
        return (np.abs(pixels - (25, 230, 102)).max(axis=2) < 10).sum() > 100

    models_folder().mkdir(parents=True)
    shutil.copy(SHIPPED_MODEL, models_folder() / "ann.ferns")
    capture = start(pupil, visible=True)
    capture.play(0, write_video(tmp_path / "eye0.mp4", spoiled[470:600, ::-1, ::-1], RATE_HZ, START), loop=True)
    capture.wait("pupil.0.2d", 5, rescued=True)
    wait_for(shows_green, "a green outline")
    capture.click(*MENU_ICON)
    capture.screenshot(tmp_path / "menu.png")
    capture.click(*MODEL)
    capture.click(MODEL[0], MODEL[1] + 20)
    capture.click(*SWITCH)
    wait_for(lambda: load_fallback_settings(0) == FallbackSettings(rescuing=False, model="ann"), "the choices", 20)
    assert status(capture, 0)["problem"] == ""
    capture.stop()

    capture = start(pupil)
    wait_for(lambda: status(capture, 0)["model"] == "ann", "the stored choices", 20)
    assert not status(capture, 0)["rescuing"]


def detect_post_hoc(player, recording, meanwhile=lambda: None):
    (player.settings / "player.log").unlink(missing_ok=True)
    player.start(recording, loaded_plugins=[("Seek_Control", {}), ("Offline_Pupil_Detection", {})])
    wait_for((player.settings / "player.log").exists, "Player's log")
    meanwhile()
    meta = recording / "offline_data" / "offline_pupil.meta"
    wait_for(lambda: "Cached detected pupil data" in player.log(), "post-hoc detection", 200)
    assert msgpack.unpackb(meta.read_bytes())["detection_status"][1] == "complete"
    data = [unpack_datum(payload) for _, payload in read_pldata(meta.with_suffix(".pldata"))]
    player.kill()
    return [[datum for datum in data if datum["topic"].endswith(kind)] for kind in ("2d", "3d")]


def test_player_skips_no_frame_even_if_the_worker_is_killed(pupil, tmp_path, clean, spoiled):
    _, reference = detect_post_hoc(
        pupil("player", fernsight=False), write_recording(tmp_path / "a", {1: clean}, RATE_HZ)
    )
    player = pupil("player")

    def kill_the_worker():
        os.kill(wait_for(lambda: workers(player), "the worker", 120)[0], signal.SIGKILL)

    flat, solid = detect_post_hoc(player, write_recording(tmp_path / "b", {1: spoiled}, RATE_HZ), kill_the_worker)
    errors = degrees_between(solid, reference)
    print(f"pye3d, spoiled against clean: median {np.median(errors):.2f}, 95% {np.percentile(errors, 95):.2f} degrees")
    assert len(flat) == len(solid) == FRAMES
    assert usable(solid) > 0.95
    assert np.median(errors) < 4
    assert not any("fallback_skipped" in datum for datum in flat)
    assert "incomplete" not in player.log()


def test_player_says_that_the_result_is_incomplete_without_a_worker(pupil, tmp_path, spoiled):
    player = pupil("player")
    (record,) = player.plugins.glob(f"*/{FILE_NAME}")
    record.write_text(Installation(str(tmp_path / "removed" / "python"), str(tmp_path)).to_json())
    flat, solid = detect_post_hoc(player, write_recording(tmp_path / "a", {1: spoiled[470:560]}, RATE_HZ))
    assert len(flat) == len(solid) == 90
    assert all(datum.get("fallback_skipped", False) == (datum["confidence"] <= 0.7) for datum in flat)
    assert "the result is incomplete" in player.log()
