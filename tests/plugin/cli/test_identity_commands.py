"""enroll, verify, identify and profiles."""

import pandas as pd
import pytest
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight.errors import bad_input
from fernsight.identity.profiles import ProfileStore
from fernsight.identity.settings import load_settings
from fernsight.replay.simulation import OWNER, STRANGER, enrol_simulated_lab
from fernsight_biometrics import Gaze
from fernsight_biometrics.simulation import simulate_gaze


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def table(tmp_path):
    def table(*gazes):
        gaze, path = Gaze.join(gazes), tmp_path / f"gaze{len(list(tmp_path.iterdir()))}.csv"
        columns = {"t [s]": gaze.t, "x [deg]": gaze.x, "y [deg]": gaze.y, "pupil [mm]": gaze.pupil}
        pd.DataFrame(columns).to_csv(path, index=False, float_format="%.5f")
        return path

    return table


def test_verify_and_identify_see_a_takeover(table, tmp_path):
    enrol_simulated_lab()
    takeover = table(simulate_gaze(OWNER, 60, seed=1), simulate_gaze(STRANGER, 60, seed=1).shifted(60))
    printed = run("verify", "Simulated Owner", takeover, "-o", tmp_path / "events.csv", "--plot", tmp_path / "t.png")
    events = pd.read_csv(tmp_path / "events.csv")
    assert "verified" in set(events.query("timestamp < 60").state) and events.state.iloc[-1] == "rejected"
    assert printed.endswith("At the end: rejected\n") and (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")
    assert "verified as simulated owner" in run("identify", takeover, "--plot", tmp_path / "t.png")


def test_a_gap_in_a_recording_is_not_verified_time(table):
    enrol_simulated_lab()
    recording = table(simulate_gaze(OWNER, 60, seed=1), simulate_gaze(OWNER, 2, seed=2).shifted(1000))
    assert "Share of the time: absent 9" in run("verify", "simulated owner", recording)


def test_an_output_never_replaces_another_file(table):
    recording = table(simulate_gaze(OWNER, 45))
    run("enroll", "Ada", recording)
    before = recording.read_bytes()
    for arguments in (["verify", "Ada", recording, "-o", recording], ["profiles", "export", "Ada", recording]):
        with pytest.raises(FileExistsError):
            run(*arguments)
    assert recording.read_bytes() == before


def test_a_profile_from_enrolment_to_another_device(table, tmp_path, monkeypatch):
    first, second = (table(simulate_gaze(OWNER, 45, seed=seed)) for seed in (0, 1))
    assert "usable gaze" in run("enroll", "Ada", first)
    with pytest.raises(bad_input(), match="enrolled already"):
        run("enroll", "ada", second)
    run("enroll", "ada", second, "--add")
    shown = run("profiles", "show", "Ada")
    run("profiles", "export", "Ada", tmp_path / "ada.export", stdin="a long phrase\n")
    run("profiles", "delete", "Ada")
    assert run("profiles").startswith("Nobody")

    monkeypatch.setenv("FERNSIGHT_HOME", str(tmp_path / "other"))
    run("profiles", "import", tmp_path / "ada.export", stdin="a long phrase\n")
    assert run("profiles", "show", "Ada") == shown and len(ProfileStore().load("Ada").recordings) == 2
    with pytest.raises(bad_input(), match="here already"):
        run("profiles", "import", tmp_path / "ada.export", "--name", "Twin", stdin="a long phrase\n")


def test_choosing_who_is_expected(table):
    for person, name in enumerate(["Ada", "Bo"]):
        run("enroll", name, table(simulate_gaze(person, 45)))
    run("profiles", "expect", "--anyone")
    assert load_settings().identify
    run("profiles", "expect", "bo")
    assert "expected  Bo" in run("profiles", "list") and not load_settings().identify


def test_too_little_gaze_enrols_nobody(table):
    with pytest.raises(bad_input(), match="too little"):
        run("enroll", "Ada", table(simulate_gaze(OWNER, 10)))
    assert ProfileStore().entries() == []
