import pytest


@pytest.fixture(autouse=True)
def short_and_plain(scene, monkeypatch):
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numpy")
    scene.frame_end = 24
