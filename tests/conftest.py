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
