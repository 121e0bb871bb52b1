import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real recordings in ../shared/data, which are not part of the project")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def fernsight_home(tmp_path, monkeypatch):
    """No test may touch the user's own profiles, keys or settings."""
    home = tmp_path / "fernsight-home"
    monkeypatch.setenv("FERNSIGHT_HOME", str(home))
    return home


@pytest.fixture
def hold_open(monkeypatch):
    """Keeps a file from being replaced, as Excel does. Only on Windows is it enough to open it."""
    held, replace = set(), Path.replace

    def refusing(path, target):
        if target in held:
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", refusing)
    with ExitStack() as files:
        yield (lambda path: files.enter_context(path.open("rb"))) if sys.platform == "win32" else held.add
