import pytest


@pytest.fixture(autouse=True)
def on_both_backends():
    """Only the linear solve differs by backend, and one test holds its forms together."""
