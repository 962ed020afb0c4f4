import logging

import checkout
import pytest

checkout.enable_checkout()

import bpy  # noqa: E402


class Faults(logging.Handler):
    """Collects the exceptions that the handlers keep from Blender."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self.records = []

    def emit(self, record):
        self.records.append(self.format(record))


@pytest.fixture(autouse=True)
def scene(monkeypatch):
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numpy")
    bpy.ops.wm.read_homefile(use_empty=True)
    faults = Faults()
    logging.getLogger("springworks").addHandler(faults)
    yield bpy.context.scene
    logging.getLogger("springworks").removeHandler(faults)
    assert not faults.records, faults.records[0]


@pytest.fixture(params=["numpy", "numba"] if bpy.app.version[:2] == (4, 5) else ["numpy"])
def fixed_step_backend(request, scene, monkeypatch):
    """Compiling the fixed step takes a minute, so one version of Blender stands for all."""
    monkeypatch.setenv("SPRINGWORKS_BACKEND", request.param)


def pytest_sessionfinish(session, exitstatus):
    session.config.status = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    checkout.leave(getattr(config, "status", 3))
