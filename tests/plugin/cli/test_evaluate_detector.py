from PIL import Image
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight_detector.rendering import render_clip


def test_recordings_weigh_the_same_and_their_names_stay_text(tmp_path):
    ((gray, label),) = render_clip(1, 1)
    Image.fromarray(gray).save(tmp_path / "open.png")
    Image.new("L", (64, 64), 200).save(tmp_path / "closed.png")
    right, wrong = f"open.png,ann,{label.x},{label.y},1", f"open.png,<b>$\\x$,{label.x + 30},{label.y},1"
    rows = ["file,subject,x,y,visible", right, right, right, wrong, "closed.png,carl,,,0"]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    report = tmp_path / "report.html"

    result = CliRunner().invoke(app, ["evaluate", "detector", str(tmp_path), "-o", str(report)], catch_exceptions=False)

    assert "Fernsight: 50.0% within 5 px" in result.stdout
    page = report.read_text(encoding="utf-8")
    assert "<td>Fernsight</td><td>50.0%</td>" in page
    assert "<td>0 of 1</td>" in page
    assert "&lt;b&gt;" in page and "<b>" not in page
    assert page.count("data:image/png") == 2
