import importlib.util

import cv2
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight.errors import bad_input
from fernsight.formats.world_video import WorldVideo
from fernsight.scene import NO_CLASS
from fernsight.scene.labeller import MAP, Labeller, label_at
from fernsight.scene.models import class_table, paint_boxes
from fernsight.scene.recording import SceneRecording
from fernsight_biometrics import Gaze
from fernsight_biometrics.gaze import SCENE_CLASSES
from fernsight_biometrics.simulation import simulate_gaze

from .scenery import ColourModel, drawn_map, paste, street, write_recording, write_world_video


def up_and_down(seconds=20):
    """Looks up for 0.6 s and down for 0.4 s of each second."""
    t = np.arange(0, seconds, 1 / 120)
    noise = np.random.default_rng(0).normal(0, 0.02, (2, len(t)))
    y = np.convolve(np.where(t % 1 < 0.6, 10, -10), np.ones(5) / 5, "same")
    return Gaze(t + 500, noise[0], y + noise[1])


@pytest.fixture
def recording(tmp_path):
    return write_recording(tmp_path / "walk", up_and_down(), lambda t: street(car=t >= 16))


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_tables_and_the_picture(recording, tmp_path, colour_model):
    run("evaluate", "scene", recording, "-o", tmp_path / "out", "--window", 10, "--subject", "=S01")
    table = pd.read_csv(tmp_path / "out" / "semantics.csv")
    assert table.shape == (2, 44) and table.iloc[1, :4].tolist() == ["'=S01", "walk", 10, 2]
    assert table[["FC-Sky", "FC-Vegetation", "FC-Car", "FC-Map"]].to_numpy().tolist() == [[10, 10, 0, 0], [10, 6, 4, 0]]
    assert table["FD-Sky"].to_numpy() == pytest.approx(5600, abs=400)
    shares = pd.read_csv(tmp_path / "out" / "shares.csv", index_col=0).mean_pixel_share
    assert shares[["sky", "vegetation", "car", "bus"]].tolist() == pytest.approx([0.5, 0.4, 0.1, 0], abs=0.01)
    assert cv2.imread(str(tmp_path / "out" / "labelled_fixations.png")).std() > 20


def test_recordings_with_a_world_video_give_a_report_of_all_five_sets(tmp_path, colour_model):
    for person in range(2):
        write_recording(tmp_path / "study" / f"p{person}" / "walk", simulate_gaze(person, 56, rate_hz=60), rate_hz=3)
    quick = ["--protocol", "10-fold", "--window", 5, "--trees", 3, "--jobs", 1]
    run("evaluate", "biometrics", tmp_path / "study", "-o", tmp_path / "report", "--scene", *quick)
    sizes = pd.read_csv(tmp_path / "report" / "features.csv")["set"].value_counts().to_dict()
    assert sizes == {"statistical": 93, "pupil": 8, "density": 400, "semantic": 40, "encoding": 40}
    assert set(pd.read_csv(tmp_path / "report" / "accuracy.csv")["set"]) == {*sizes, "combined"}


def test_shares_are_sampled_in_time_and_not_at_fixations(recording, colour_model):
    gaze = up_and_down()
    only_at_the_end = Gaze(gaze.t, np.where(gaze.t > 516, gaze.x, np.nan), gaze.y)
    semantics = SceneRecording(recording, Labeller()).annotate(only_at_the_end).semantics
    vegetation = SCENE_CLASSES.index("vegetation")
    assert vegetation not in semantics.label and semantics.shares[vegetation] == pytest.approx(0.4, abs=0.01)


def test_the_cache_spares_the_model_until_the_model_or_the_video_changes(recording, colour_model, monkeypatch):
    first, _ = SceneRecording(recording, Labeller()).label(up_and_down())
    monkeypatch.setattr(ColourModel, "label", lambda self, bgr, shape: np.zeros(shape, np.uint8))
    assert SceneRecording(recording, Labeller()).label(up_and_down())[0] == first
    assert SceneRecording(recording, Labeller("another")).label(up_and_down())[0] != first
    write_world_video(recording / "world.mp4", [street()] * 200, 500)
    assert SceneRecording(recording, Labeller()).label(up_and_down())[0] != first


def test_a_fixation_inside_the_map_is_on_the_map(tmp_path, colour_model):
    cv2.imwrite(str(tmp_path / "map.png"), drawn_map(0))
    gray = paste(np.zeros((720, 1280), np.uint8), drawn_map(0), [[640, 360], [1100, 380], [1080, 700], [620, 690]])
    labels = Labeller(map_image=tmp_path / "map.png").label(cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR))
    assert [label_at(labels, x, y) == MAP for x, y in ((0.7, 0.3), (0.7, 0.6), (0.4, 0.3))] == [True, False, False]
    assert label_at(labels, 1.1, 0.5) == label_at(labels, np.nan, 0.5) == NO_CLASS


@pytest.mark.parametrize("codec", ["mjpeg", "mpeg4", "libx264"])
def test_the_right_frame_is_found_through_several_files(tmp_path, codec):
    frames = np.zeros((50, 48, 64, 3), np.uint8)
    frames[range(50), :, range(50)] = 255
    write_world_video(tmp_path / "world.mp4", frames[:30], 100, codec=codec)
    write_world_video(tmp_path / "world_001.mp4", frames[30:], 110, codec=codec)
    video = WorldVideo(tmp_path)
    assert video.nearest(np.array([99, 100, 101.74, 105, 111.9])).tolist() == [-1, 0, 17, -1, 49]
    assert [bgr.sum(axis=(0, 2)).argmax() for _, bgr in video.frames([0, 17, 29, 30, 49])] == [0, 17, 29, 30, 49]


def test_boxes_of_shared_classes_become_labels():
    classes = class_table({0: "N/A", 1: "person", 3: "Car", 13: "stop sign", 16: "bird"})
    boxes = np.array([[4, 4, 6, 6], [-3, 2, 8, 8], [4, 4, 5, 5]], float)
    labels = paint_boxes(boxes, classes[[1, 3, 16]], (10, 10))
    assert [SCENE_CLASSES[index] for index in (labels[4, 4], labels[3, 0], classes[13])] == [
        "person",
        "car",
        "traffic sign",
    ]
    assert labels[9, 9] == NO_CLASS


def test_the_message_says_what_is_missing(recording, tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    for lost, cause in (
        (None, "`scene` extra"),
        ("world.intrinsics", "needs world.intrinsics"),
        ("world_timestamps.npy", "needs world_timestamps.npy"),
        ("world.mp4", "has no world video"),
    ):
        if lost:
            (recording / lost).unlink()
        with pytest.raises(bad_input(), match=cause):
            run("evaluate", "scene", recording, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_missing_model_folder_is_named():
    with pytest.raises(bad_input(), match=r"there is no folder \./gone"):
        Labeller("./gone").label(street())
