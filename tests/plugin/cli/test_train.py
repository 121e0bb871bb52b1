import math
import re
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight.formats.eye_video import EyeVideo
from fernsight.pupils.offline.adaptation import keep_model
from fernsight.pupils.rescue.settings import adapted_models
from fernsight_detector import Detector
from fernsight_detector.model import Model
from fernsight_detector.rendering import render_clip
from fernsight_detector.training import adaptation, paper, recipe

MANUAL = (Path(__file__).parents[3] / "docs" / "training.md").read_text(encoding="utf-8")
ADAPT, REBUILD, FROM_LABELS, PAPER = (line.split() for line in re.findall(r"^fernsight (.*)$", MANUAL, re.MULTILINE))


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def eyes():
    return list(render_clip(seed=2, frames=40, size=(128, 128), rate_hz=2.1))


@pytest.fixture
def labelled(tmp_path, eyes, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("labelled").mkdir()
    rows = ["file,x,y"]
    for number, (gray, label) in enumerate(eye for eye in eyes[:30] if eye.label):
        cv2.imwrite(f"labelled/{number}.png", gray)
        rows.append(f"{number}.png,{label.x},{label.y}")
    Path("labelled/labels.csv").write_text("\n".join(rows))


def median_error(model, eyes):
    detector = Detector(model)
    return np.median([math.dist(detector.detect(gray)[:2], label[:2]) for gray, label in eyes[30:] if label])


def test_a_seed_gives_one_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models = []
    for _ in range(2):
        run(*REBUILD, "--images", 200)
        models.append(Model.load("rebuilt.ferns").to_bytes())
    assert models[0] == models[1]


def test_the_default_recipe_learns_from_own_labels(labelled, eyes, monkeypatch):
    monkeypatch.setattr(recipe, "_PASSES", 50)
    assert "from 200 simulated and" in run(*FROM_LABELS, "--images", 200).stdout
    assert median_error("lab.ferns", eyes) < 3


def test_the_papers_recipe_learns(labelled, eyes, monkeypatch):
    monkeypatch.setattr(paper, "_POOL", 2)
    run(*PAPER, "labelled", "--images", 200)
    model = Model.load("paper.ferns")
    assert [search.votes.shape for search in model.searches] == [(2, 2**15)] * 4
    assert median_error(model._replace(searches=model.searches[2:]), eyes) < 5


def test_adapt_reads_a_recording_and_saves_only_a_better_model(tmp_path, monkeypatch):
    pytest.importorskip("pupil_detectors")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(adaptation, "_SIMULATED_IMAGES", 300)
    Path("recordings/000").mkdir(parents=True)
    with av.open("recordings/000/eye0.mp4", "w") as container:
        stream = container.add_stream("mjpeg", width=192, height=192, pix_fmt="yuvj422p", bit_rate=10**7)
        for gray, _ in render_clip(seed=1, frames=200, rate_hz=2.1):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(gray, "gray")))
    report = run(*ADAPT).stdout
    assert re.search(r"before .*% rescued.*\n  after .*% rescued", report)
    assert list(adapted_models()) == ([] if "nothing was saved" in report else ["000-eye0-1"])


@pytest.mark.parametrize(
    ("output", "options", "cause"),
    [
        ("notes.txt", [], "not an earlier output"),
        ("missing/a.ferns", [], "no folder"),
        ("a.ferns", ["--pyramid"], "need --recipe paper"),
        ("a.ferns", ["--recipe", "paper", "--bits", 16], "15 or 20"),
    ],
)
def test_mistakes_are_refused_before_the_long_wait(tmp_path, output, options, cause):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises((ValueError, OSError), match=cause):
        run("train", "-o", tmp_path / output, *options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_adapted_models_reach_the_menu_and_never_replace_each_other(tmp_path):
    video = EyeVideo(tmp_path / "000" / "eye1.mp4", "eye1", 10, eye_id=1)
    for _ in range(2):
        keep_model(Model.load(), video)
    assert list(adapted_models()) == ["000-eye1-1", "000-eye1-2"]
