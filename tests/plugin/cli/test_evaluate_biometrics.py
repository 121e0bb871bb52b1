import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight.errors import bad_input
from fernsight_biometrics import Population
from fernsight_biometrics.evaluation import grid
from fernsight_biometrics.simulation import simulate_gaze

from ...host.recordings import write_video
from ...simulated_wearers import frames

NAMES = ["=1+1", "<b>", *"cdefgh"]
QUICK = ["--window", "10", "--trees", "10", "--probe", "10", "--jobs", "1"]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("people"), []
    for person, name in enumerate(NAMES):
        for seed, task in enumerate(("out", "back")):
            gaze = simulate_gaze(person, 50 - 10 * seed, seed)
            np.savez(folder / f"{person}{task}.npz", t=gaze.t, x=gaze.x, y=gaze.y, pupil=gaze.pupil)
            rows.append((f"{person}{task}.npz", name, task))
    pd.DataFrame(rows, columns=["file", "subject", "task"]).to_csv(folder / "index.csv", index=False)
    return folder


def evaluate(dataset, output, *options):
    arguments = ["evaluate", "biometrics", str(dataset), "-o", str(output), *QUICK, *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_the_manuals_example_writes_the_report_and_its_tables(dataset, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "biometrics-evaluation.md").read_text("utf-8")
    options = re.search("^fernsight evaluate biometrics study -o report (.*)", manual, re.MULTILINE)[1].split()
    more = "--protocol", "10-fold", "--protocol", "verification"
    assert evaluate(dataset, tmp_path / "out", *options, *more).exit_code == 0
    page = (tmp_path / "out" / "report.html").read_text()
    assert page.index("unseen impostors") < page.index("s protocols") and page.count("data:image/png") == 5
    assert "<b>" not in page and "&lt;b&gt;" in page
    table = {path.stem: pd.read_csv(path) for path in (tmp_path / "out").glob("*.csv")}
    summary = table["summary"].set_index("figure").value
    assert summary["equal error rate"] < 0.1 and summary["rank-1 of a window"] > 0.9
    assert summary["impostor's time verified"] <= 0.05 and summary["takeover: last verified second, median"] <= 15
    assert summary["team: outsider's time under a member's name"] <= 0.05
    assert (table["summary"].query("value == 0").high > 0.1).all()
    assert "'=1+1" in set(table["impostors"].impostor) and len(table["owners"]) == len(NAMES)
    assert "the shipped population, and 4 others as colleagues" in page and "published EER" in page
    assert len(table["features"]) == 541 and len(table["accuracy"]) == 3 * 5
    assert (table["accuracy"].query("set == 'combined'").accuracy > 0.6).all()


def test_a_run_resumes_and_mends_a_cut_cell(dataset, tmp_path, monkeypatch):
    options = "--protocol", "route-out", "--set", "pupil", "--set", "encoding"
    evaluate(dataset, tmp_path / "out", *options)
    first = (tmp_path / "out" / "accuracy.csv").read_text()
    next((tmp_path / "out" / ".cells").iterdir()).write_bytes(b"fern")
    computed, cell = [], grid._cell
    monkeypatch.setattr(grid, "_cell", lambda *arguments: computed.append(1) or cell(*arguments))
    evaluate(dataset, tmp_path / "out", *options)
    assert len(computed) == 1 and (tmp_path / "out" / "accuracy.csv").read_text() == first


def test_mistakes_are_refused_before_any_work(dataset, tmp_path):
    with pytest.raises(FileExistsError, match="not an earlier report"):
        evaluate(dataset, dataset)
    with pytest.raises(bad_input(), match="no semantic features"):
        evaluate(dataset, tmp_path / "out", "--set", "semantic")
    with pytest.raises(bad_input(), match="not a Fernsight population"):
        evaluate(dataset, tmp_path / "out", "--population", str(dataset / "index.csv"))
    with pytest.raises(bad_input(), match="trains on colleagues"):
        evaluate(dataset, tmp_path / "out", "--method", "paper", "--fit-population")
    assert not (tmp_path / "out").exists()


def test_a_given_population_is_deployed_and_too_few_colleagues_are_remarked(dataset, tmp_path):
    (tmp_path / "own.population").write_bytes(Population.shipped().to_bytes())
    options = "--protocol", "honest", "--population", str(tmp_path / "own.population"), "--colleagues", "2"
    assert "each owner had 2" in evaluate(dataset, tmp_path / "out", *options).stdout
    assert "the given population" in (tmp_path / "out" / "report.html").read_text()


def test_too_few_people_for_the_honest_protocol_still_get_the_papers(dataset, tmp_path):
    index = pd.read_csv(dataset / "index.csv").head(4)
    index.assign(file=[dataset / file for file in index.file]).to_csv(tmp_path / "index.csv")
    assert "only 2 people" in evaluate(tmp_path, tmp_path / "out", "--set", "pupil").stdout
    assert "honest protocol was not run" in (tmp_path / "out" / "report.html").read_text()
    with pytest.raises(bad_input(), match="only 2 people"):
        evaluate(tmp_path, tmp_path / "out", "--protocol", "honest")


def test_eye_videos_alone_measure_the_iris(tmp_path):
    for name, person, seed in ("=Ada", 0, 0), ("=Ada", 0, 1), ("Bo", 5, 1):
        write_video(tmp_path / "study" / name / f"{seed}" / "eye0.mp4", [gray for _, gray in frames(person, seed)], 20)
    assert "other wearing" in evaluate(tmp_path / "study", tmp_path / "out").stdout
    (owner,) = pd.read_csv(tmp_path / "out" / "iris_owners.csv").itertuples()
    assert (owner.owner, owner.eer, owner.impostor_verified) == ("'=Ada", 0, 0) and owner.owner_verified > 0.8
    assert (tmp_path / "out" / "report.html").read_text().count("data:image/png") == 1
    with pytest.raises(bad_input(), match="needs the gaze of two or more"):
        evaluate(tmp_path / "study", tmp_path / "out", "--protocol", "honest")
