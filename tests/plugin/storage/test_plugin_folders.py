import importlib.util
import os
import re
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fernsight.cli import app
from fernsight.doctor.setup import check_shims, check_workers
from fernsight.errors import bad_input
from fernsight.shims.installation import Installation, read_installation
from fernsight.storage.plugin_folders import PACKAGE, install, uninstall

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë's home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.delenv("SUDO_UID", raising=False)
    return folder


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "pupil" / "pupil_src").mkdir(parents=True)
    (tmp_path / "pupil" / "pupil_src" / "main.py").touch()
    return tmp_path / "pupil"


def faults(findings):
    return [finding.what for finding in findings if finding.level == "FAULT"]


def test_the_command_installs_for_all_three_apps_and_checks_itself(user, fernsight_home):
    result = CliRunner().invoke(app, ["install"])
    assert result.exit_code == 0, result.output
    assert "detector worker was ready" in result.output
    assert "identity worker was ready" in result.output
    assert "Plugin Manager" in result.output
    for name in ("capture", "player", "service"):
        plugins = user / f"pupil_{name}_settings" / "plugins"
        assert [path.name for path in plugins.parent.iterdir()] == ["plugins"]
        assert [path.name for path in plugins.iterdir()] == [PACKAGE]
        assert read_installation(plugins / PACKAGE) == (sys.executable, str(fernsight_home))


def test_an_upgrade_reaches_earlier_installs_and_drops_old_modules(checkout, user):
    package = install(checkout)[0] / PACKAGE
    assert package == checkout / "capture_settings" / "plugins" / PACKAGE
    assert not list(user.iterdir())
    (package / "retired.py").touch()
    (package / "fallback.py").write_text("# an older release")
    assert "another release" in faults(check_shims())[0]
    assert len(install(None)) == 6
    assert not (package / "retired.py").exists()
    assert faults(check_shims()) == []


def test_uninstall_removes_only_what_was_put_there(checkout, user, fernsight_home):
    theirs = user / "pupil_capture_settings" / "plugins" / "their_plugin.py"
    profile = fernsight_home / "profiles" / "someone.profile"
    for path in (theirs, profile):
        path.parent.mkdir(parents=True)
        path.touch()
    before = {*user.rglob("*"), *checkout.rglob("*"), *fernsight_home.rglob("*")}
    install(None)
    install(checkout)
    assert len(uninstall(None)) == 6
    assert {*user.rglob("*"), *checkout.rglob("*"), *fernsight_home.rglob("*")} == before
    assert "not installed" in faults(check_shims())[0]


def test_a_folder_that_is_no_checkout_is_refused(tmp_path):
    with pytest.raises(bad_input(), match="not a checkout of Pupil"):
        install(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no sudo")
def test_an_install_under_sudo_is_refused(monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setenv("SUDO_UID", "501")
    with pytest.raises(bad_input(), match="without sudo"):
        install(None)
    assert not list(user.iterdir())


def test_a_lost_environment_and_a_moved_home_are_found(tmp_path, monkeypatch):
    install(None)
    monkeypatch.setenv("FERNSIGHT_HOME", str(tmp_path / "elsewhere"))
    assert "keep profiles in" in faults(check_shims())[0]
    assert len(faults(check_workers(Installation(str(tmp_path / "gone" / "python"), str(tmp_path))))) == 2


class TestInstallScript:
    """pip and the new environment's commands are recorded, and not run."""

    @pytest.fixture
    def script(self, user, tmp_path, monkeypatch):
        spec = importlib.util.spec_from_file_location("install", ROOT / "install.py")
        script = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(script)
        calls = []

        def create(environment, **options):
            script.program(environment, "python").parent.mkdir(parents=True)
            script.program(environment, "python").touch()

        def run(*arguments):
            calls.clear()
            monkeypatch.setattr(sys, "argv", ["install.py", *map(str, arguments)])
            assert script.main() == 0
            return calls

        monkeypatch.setattr(script, "DEVELOPMENT", tmp_path / ".venv")
        monkeypatch.setattr(script.venv, "create", create)
        monkeypatch.setattr(script.subprocess, "call", lambda command, **options: calls.append(command) or 0)
        return run

    def test_install_then_uninstall_leaves_nothing(self, script, user, checkout):
        assert script("--pupil-source", checkout)[-1][-2:] == ["install", f"--pupil-source={checkout}"]
        assert (user / ".fernsight" / "environment").is_dir()
        assert script("--uninstall")[-1][-1] == "uninstall"
        assert not [path for path in user.rglob("*") if "fernsight" in path.name]

    def test_pip_is_always_held_to_the_pins(self, script):
        installs = [command for job in ([], ["--demo"], ["--test"]) for command in script(*job) if "pip" in command]
        assert len(installs) == 6
        assert all(Path(command[command.index("--constraint") + 1]) == ROOT / "constraints.txt" for command in installs)
        assert all("--no-deps" in command for command in installs if "pupil-detectors" in command)

    def test_the_demo_touches_nothing_of_the_users(self, script, user):
        assert script("--demo")[-1][-1] == "demo"
        assert not list(user.iterdir())

    @pytest.mark.skipif(sys.platform == "win32", reason="no link is made")
    def test_another_program_of_the_same_name_is_left_alone(self, script, user):
        theirs = user / ".local" / "bin" / "fernsight"
        theirs.parent.mkdir(parents=True)
        theirs.write_text("theirs")
        script()
        script("--uninstall")
        assert theirs.read_text() == "theirs"

    def test_a_wrong_checkout_is_refused_before_any_download(self, script, user, tmp_path, capsys):
        with pytest.raises(SystemExit):
            script("--pupil-source", tmp_path)
        assert "not a checkout" in capsys.readouterr().err
        assert not list(user.iterdir())

    def test_the_manuals_commands_and_options_exist(self, script, checkout):
        manual = (ROOT / "docs" / "installing.md").read_text(encoding="utf-8")
        examples = re.findall(r"`(python install\.py|fernsight )([^`]*)`", manual)
        assert len(examples) > 10
        for program, arguments in examples:
            words = [checkout if word == "DIR" else word for word in arguments.split()]
            if program == "fernsight ":
                assert CliRunner().invoke(app, [*words, "--help"]).exit_code == 0, arguments
            else:
                script(*words)
