"""A window never waits for the compiler, and a Numba that does not work is named in the panel."""

import platform
import sys
import time

import bpy
import pytest
from numpy.testing import assert_allclose
from stage import cube, inside, path_of, session


@pytest.fixture
def accelerator(monkeypatch, tmp_path):
    """As in a new Blender with no backend forced, and a folder of its own for kernels."""
    module = inside("runtime.accelerator")
    module.backend()
    monkeypatch.delenv("SPRINGWORKS_BACKEND")
    monkeypatch.setattr(module, "_status", module._Status())
    kernel_cache = sys.modules[module.embedding.keep_kernels_in.__module__]
    monkeypatch.setattr(kernel_cache, "_chosen", [tmp_path])
    module.kernels = kernel_cache
    yield module
    module.stop()
    del module.kernels


@pytest.fixture
def install_numba(monkeypatch, tmp_path):
    def install(code):
        (tmp_path / "numba.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, "numba", raising=False)

    return install


def fill(kernels):
    kernels.folder().mkdir()
    kernels.mark_filled()
    assert kernels.is_filled()


def wait_for(accelerator):
    while accelerator.is_compiling():
        time.sleep(0.02)


def test_a_broken_numba_leaves_a_right_simulation_and_a_message(accelerator, install_numba):
    install_numba("raise ImportError('built for another NumPy')")
    stone = cube("Stone", role="DYNAMIC")
    assert_allclose(path_of(stone, [25])[0], (0, 0, -9.81 / 2), atol=1e-5)
    line, trouble = accelerator.summary(session().cache.backend)
    assert line == "Runs on NumPy" and "built for another NumPy" in trouble


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise OSError('no libllvmlite')", "no libllvmlite"),
        ("import os; os._exit(139)", "code 139"),
    ],
)
def test_a_window_survives_a_failed_compiler(accelerator, install_numba, code, cause):
    install_numba(code)
    assert accelerator.backend(can_wait=False) == "numpy"
    wait_for(accelerator)
    assert cause in accelerator.summary("numpy")[1]
    assert accelerator.backend(can_wait=False) == "numpy" and not accelerator.is_compiling()


def test_kernels_of_another_numba_are_compiled_again_elsewhere(accelerator, install_numba):
    fill(accelerator.kernels)
    install_numba("import time; time.sleep(30)")
    assert accelerator.backend(can_wait=False) == "numpy"
    assert accelerator.summary("numpy") == ("Runs on NumPy, compiling Numba", "")
    assert "numba" not in sys.modules
    compiler = accelerator._status.compiler
    assert compiler.args[1 : 1 + len(bpy.app.python_args)] == list(bpy.app.python_args)
    accelerator.stop()
    assert compiler.poll() is not None


def test_a_farm_compiles_once_for_each_kind_of_processor(accelerator, monkeypatch):
    kernels = accelerator.kernels
    fill(kernels)
    monkeypatch.setattr(platform, "node", lambda: "another host")
    assert kernels.is_filled()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(kernels, "_processor", lambda: "another processor")
        assert not kernels.is_filled()
        kernels.mark_filled()
    assert kernels.is_filled()


@pytest.mark.parametrize("unknown", [None, ""])
def test_python_is_found_where_blender_does_not_name_it(
    accelerator, install_numba, monkeypatch, unknown
):
    install_numba("import os; os._exit(77)")
    monkeypatch.setattr(sys, "executable", unknown)
    assert accelerator.backend(can_wait=False) == "numpy"
    wait_for(accelerator)
    assert "code 77" in accelerator.summary("numpy")[1]


def test_with_no_python_at_all_numpy_serves_and_the_panel_says_why(
    accelerator, monkeypatch, tmp_path
):
    monkeypatch.setattr(sys, "executable", None)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert accelerator.backend(can_wait=False) == "numpy"
    assert "no Python program" in accelerator.summary("numpy")[1]
