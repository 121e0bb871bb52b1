"""Runs the examples of docs/fallback.md."""

import re
import shlex
from pathlib import Path

import av
import pytest
from PIL import Image
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight.pupils.stock import stock_is_installed
from fernsight_detector.rendering import render_clip

MANUAL = (Path(__file__).parents[3] / "docs" / "fallback.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("line", re.findall(r"^fernsight (.*)$", MANUAL, re.MULTILINE))
def test_command(line, tmp_path, monkeypatch):
    if "--fallback" in line and not stock_is_installed():
        pytest.skip("needs pupil-detectors")
    monkeypatch.chdir(tmp_path)
    ((gray, label),) = render_clip(1, 1)
    for name in ("eye.mp4", "recordings/000/eye0.mp4", "recordings/001/eye0.mp4"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with av.open(name, "w") as container:
            stream = container.add_stream("mjpeg", width=192, height=192, pix_fmt="yuvj422p")
            container.mux(stream.encode(av.VideoFrame.from_ndarray(gray, "gray")))
    Path("labelled").mkdir()
    Image.fromarray(gray).save("labelled/a.png")
    Path("labelled/labels.csv").write_text(f"file,x,y\na.png,{label.x},{label.y}\n")
    arguments = shlex.split(line)
    assert "100.0%" in CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    assert Path(arguments[arguments.index("-o") + 1]).exists()


def test_the_filter_for_pupillometry():
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
    data = [{"confidence": 1.0}, {"confidence": 0.0}, {"confidence": 0.79, "diameter_measured": False}]
    assert list(map(names["has_true_diameter"], data)) == [True, False, False]
