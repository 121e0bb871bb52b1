import pytest

from fernsight.scene import labeller

from .scenery import ColourModel


@pytest.fixture
def colour_model(monkeypatch):
    """Stands in for the pretrained model, which the default tests do without."""
    monkeypatch.setattr(labeller, "SceneModel", ColourModel)
