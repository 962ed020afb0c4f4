import pytest


@pytest.fixture(autouse=True)
def on_both_backends(each_backend):
    return each_backend
