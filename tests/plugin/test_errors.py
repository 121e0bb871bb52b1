import sys

import pytest

import fernsight_biometrics
import fernsight_detector
from fernsight.cli import main
from fernsight.errors import InputError
from fernsight.identity.profiles import ProfileStore


def run_failing_with(error, monkeypatch):
    def fail(store):
        raise error

    monkeypatch.setattr(ProfileStore, "entries", fail)
    monkeypatch.setattr(sys, "argv", ["fernsight", "profiles"])
    main()


@pytest.mark.parametrize("kind", [InputError, fernsight_detector.InputError, fernsight_biometrics.InputError, OSError])
def test_bad_input_gets_one_line(monkeypatch, kind):
    with pytest.raises(SystemExit, match="fernsight: the cause"):
        run_failing_with(kind("the cause"), monkeypatch)


def test_a_bug_of_ours_keeps_its_traceback(monkeypatch):
    with pytest.raises(ValueError, match="shapes"):
        run_failing_with(ValueError("shapes do not match"), monkeypatch)
