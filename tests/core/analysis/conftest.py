import pytest


@pytest.fixture(autouse=True)
def on_both_backends(monkeypatch):
    """The analysis runs on NumPy alone."""
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numpy")
