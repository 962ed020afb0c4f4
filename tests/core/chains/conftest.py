import pytest


@pytest.fixture(autouse=True)
def on_both_backends():
    """Only the Newton step differs by backend, and two tests hold its forms together."""
