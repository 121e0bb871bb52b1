import math

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight.formats.eye_video import EyeVideo
from fernsight.pupils.adapted import keep_model
from fernsight.pupils.settings import adapted_models
from fernsight_detector import Detector
from fernsight_detector.model import Model
from fernsight_detector.rendering import render_clip
from fernsight_detector.training import paper, recipe


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def eyes():
    return list(render_clip(seed=2, frames=40, size=(128, 128), rate_hz=2.1))


@pytest.fixture
def labelled_folder(tmp_path, eyes):
    rows = ["file,x,y"]
    for number, (gray, label) in enumerate(eye for eye in eyes[:30] if eye.label):
        cv2.imwrite(str(tmp_path / f"{number}.png"), gray)
        rows.append(f"{number}.png,{label.x},{label.y}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    return tmp_path


def median_error(model, eyes):
    detector = Detector(model)
    return np.median([math.dist(detector.detect(gray)[:2], label[:2]) for gray, label in eyes[30:] if label])


def test_the_default_recipe_learns_from_own_labels(labelled_folder, eyes, tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "_PASSES", 25)
    result = run("train", labelled_folder, "-o", tmp_path / "own.ferns", "--images", 200)
    assert "from 200 simulated and" in result.stdout
    assert median_error(tmp_path / "own.ferns", eyes) < 3


def test_the_papers_recipe_learns_and_is_seeded(labelled_folder, eyes, tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "_POOL", 2)
    for name in "ab":
        options = ["--recipe", "paper", "--bits", 15, "--pyramid", "--images", 200]
        run("train", labelled_folder, "-o", tmp_path / name, *options)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    model = Model.load(tmp_path / "a")
    assert [search.votes.shape for search in model.searches] == [(2, 2**15)] * 4
    assert median_error(model._replace(searches=model.searches[2:]), eyes) < 5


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
