import av
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight.errors import bad_input
from fernsight_detector.model import Model
from fernsight_detector.rendering import render_clip

FRAMES = 40


def detect(*arguments):
    return CliRunner().invoke(app, ["detect", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def clip():
    return list(render_clip(1, FRAMES, size=(191, 191), reflections=range(15, 35)))


def write_video(path, clip, start=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", rate=120, width=191, height=191, pix_fmt="gray")
        for gray, _ in clip:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(gray, "gray")))
        container.mux(stream.encode())
    if start is not None:
        np.save(path.with_name(f"{path.stem}_timestamps.npy"), start + np.arange(len(clip)) / 120)
    return path


def errors(table, clip):
    return np.linalg.norm(table[["x", "y"]].to_numpy() - [image.label[:2] for image in clip], axis=1)


def test_a_video_gives_a_row_a_frame_and_an_annotated_copy(tmp_path, clip):
    video, table, annotated = write_video(tmp_path / "eye.mkv", clip), tmp_path / "out.csv", tmp_path / "out.mp4"
    for _ in range(2):  # An earlier result may be replaced.
        assert f"of {FRAMES} frames" in detect(video, "-o", table, "--video", annotated)
    rows = pd.read_csv(table)
    assert list(rows.columns[:9]) == ["frame", "timestamp", "x", "y", "confidence", "found", "major", "minor", "angle"]
    assert rows.timestamp.to_numpy() == pytest.approx(np.arange(FRAMES) / 120, abs=1e-3)
    assert errors(rows, clip)[:15].max() < 2
    assert rows.major[0] == pytest.approx(clip[0].label.major, rel=0.1)
    with av.open(str(annotated)) as container:
        drawn = list(container.decode(video=0))
    assert [frame.time for frame in drawn] == pytest.approx(rows.timestamp, abs=1e-3)
    rgb = drawn[0].to_ndarray(format="rgb24").astype(int)
    green = np.argwhere(rgb[..., 1] - rgb[..., 0] > 30)
    assert green.mean(axis=0)[::-1] == pytest.approx(clip[0].label[:2], abs=4)


@pytest.mark.parametrize("held", ["out.csv", "out.mp4"])
def test_a_result_whose_target_is_open_elsewhere_is_kept(tmp_path, clip, hold_open, held):
    arguments = write_video(tmp_path / "eye.mkv", clip), "-o", tmp_path / "out.csv", "--video", tmp_path / "out.mp4"
    detect(*arguments)
    write_video(tmp_path / "eye.mkv", clip[:10])
    hold_open(tmp_path / held)
    with pytest.raises(PermissionError, match=r"open in another program\? The result is in .*out \(2\)"):
        detect(*arguments)
    assert len(pd.read_csv(tmp_path / ("out (2).csv" if held == "out.csv" else "out.csv"))) == 10
    with av.open(str(tmp_path / ("out (2).mp4" if held == "out.mp4" else "out.mp4"))) as container:
        assert len(list(container.decode(video=0))) == 10
    assert not list(tmp_path.glob(".partial-*"))


def test_a_model_without_outlines_gives_centres(tmp_path, clip):
    model = Model.load()._replace(networks=())
    always_sure = np.zeros_like(model.calibration)
    always_sure[:, 0] = 10
    (tmp_path / "paper.ferns").write_bytes(model._replace(calibration=always_sure).to_bytes())
    video = write_video(tmp_path / "eye.mkv", clip[:2])
    detect(video, "-o", tmp_path / "out.csv", "--model", tmp_path / "paper.ferns", "--video", tmp_path / "out.mp4")
    rows = pd.read_csv(tmp_path / "out.csv")
    assert rows.found.all() and rows.major.isna().all()


def test_images_are_named_safely_and_have_no_time(tmp_path, clip):
    Image.fromarray(clip[0].gray).save(tmp_path / "=open, wide.png")
    Image.new("L", (64, 48)).save(tmp_path / "black.png")
    detect(tmp_path, "-o", tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv")
    assert list(rows.source) == ["'=open, wide.png", "black.png"]
    assert list(rows.found) == [1, 0]
    assert rows.timestamp.isna().all() and np.isnan(rows.major[1])


def test_recordings_run_side_by_side_into_one_table_or_a_folder(tmp_path, clip):
    for start, name in enumerate(["ann/000", "bob/000"]):
        write_video(tmp_path / name / "eye0.mkv", clip[start:], start=100.0 * start)
    inputs = [tmp_path / "ann/000", tmp_path / "bob/000"]
    detect(*inputs, "-o", tmp_path / "all.csv")
    detect(inputs[1], "-o", tmp_path / "each")
    rows = pd.read_csv(tmp_path / "all.csv")
    assert rows.source.value_counts().to_dict() == {"ann-000-eye0": FRAMES, "bob-000-eye0": FRAMES - 1}
    assert rows[FRAMES:].drop(columns="source").reset_index(drop=True).equals(pd.read_csv(tmp_path / "each/eye0.csv"))
    assert rows.timestamp[FRAMES] == 100


def test_behind_pupil_2d_it_says_how_much_it_recovered(tmp_path, clip):
    pytest.importorskip("pupil_detectors")
    # Pupil 2D looks only at what is nearly as dark as the darkest part of the frame.
    shaded = [image._replace(gray=image.gray // 2 + 100) for image in clip[:15]]
    for image in shaded:
        image.gray[-25:] = 0
    clip = clip[:15] + shaded
    printed = detect(write_video(tmp_path / "eye.mkv", clip), "-o", tmp_path / "out.csv", "--fallback")
    rows = pd.read_csv(tmp_path / "out.csv")
    assert rows.rescued.sum() >= 10
    assert f"{rows.rescued.sum()} of its {(rows.rescued | (rows.found == 0)).sum()} failures were rescued" in printed
    assert np.median(errors(rows, clip)[rows.rescued == 1]) < 2


def test_nothing_of_the_users_is_overwritten(tmp_path, clip):
    video, labels, world = write_video(tmp_path / "eye.mkv", clip[:2]), tmp_path / "labels.csv", tmp_path / "world.mp4"
    labels.write_text("file,x,y\n")
    world.write_bytes(video.read_bytes())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for arguments in (["-o", labels], ["-o", video], ["-o", tmp_path / "out.csv", "--video", world]):
        with pytest.raises((ValueError, OSError), match=r"another name|must be a \.csv"):
            detect(video, *arguments)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("others", [0, 1])
def test_a_failure_half_way_leaves_no_table(tmp_path, clip, others):
    videos = [write_video(tmp_path / f"in/eye{number}.mkv", clip, start=0.0) for number in range(others + 1)]
    np.save(tmp_path / "in/eye0_timestamps.npy", np.arange(20.0))
    with pytest.raises(bad_input(), match="more frames than"):
        detect(*videos, "-o", tmp_path / "out.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
