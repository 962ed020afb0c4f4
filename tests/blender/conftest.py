import logging

import checkout
import pytest

checkout.enable_checkout()

import bpy  # noqa: E402

# Compiling takes minutes, so one version stands for all. tests/packaging runs Numba in the others.
COMPILES = bpy.app.version[:2] == (4, 5)


class Faults(logging.Handler):
    """Collects the exceptions that the handlers keep from Blender."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self.records = []

    def emit(self, record):
        self.records.append(self.format(record))


@pytest.fixture(autouse=True)
def scene(monkeypatch):
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numba" if COMPILES else "numpy")
    bpy.ops.wm.read_homefile(use_empty=True)
    faults = Faults()
    logging.getLogger("springworks").addHandler(faults)
    yield bpy.context.scene
    logging.getLogger("springworks").removeHandler(faults)
    assert not faults.records, faults.records[0]


@pytest.fixture(params=["numpy", "numba"] if COMPILES else ["numpy"])
def each_backend(request, scene, monkeypatch):
    monkeypatch.setenv("SPRINGWORKS_BACKEND", request.param)
    return request.param


def pytest_runtest_setup(item):
    if item.get_closest_marker("once") and not COMPILES:
        pytest.skip("slow, and the same in every version, so only Blender 4.5 runs it")


def pytest_sessionfinish(session, exitstatus):
    session.config.status = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    checkout.leave(getattr(config, "status", 3))
