import subprocess
import sys

import pytest

from physics_core.backends import kernel_cache as cache

pytestmark = pytest.mark.parametrize("each_backend", ["numba"], indirect=True)


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_another_process_compiles_for_this_one():
    """It fills the usual cache, from which the other tests then load."""
    for receipt in cache.folder().glob("compiled-for-*"):
        receipt.unlink()
    assert not cache.is_filled()
    assert cache.compile_in_background().wait(timeout=900) == 0
    assert cache.is_filled()
    done = run_python(
        "import physics_core as pc, physics_core.backends as backends\n"
        "scene = pc.Scene(settle=True); body = scene.add(pc.Body(shape=pc.Box()))\n"
        "scene.add(pc.Link(pc.WORLD, body, stiffness=50)); pc.simulate(scene, [1])\n"
        "scene.add(pc.Anchor(position=(0, 0, -0.6), shape=pc.Plane())); pc.simulate(scene, [1])\n"
        "for kernel in backends.load('numba')[1::2]:\n"
        "    print(len(kernel.stats.cache_hits), len(kernel.stats.cache_misses))"
    )
    assert done.stdout.split() == ["1", "0"] * 2, done.stderr


def test_a_broken_numba_falls_back_with_a_message_unless_it_is_forced(monkeypatch, tmp_path):
    (tmp_path / "numba.py").write_text("raise ImportError('built for another NumPy')")
    code = (
        f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import physics_core as pc\n"
        "pc.simulate(pc.Scene(), [0]); print(pc.backend())"
    )
    assert "numba backend cannot start: built for another NumPy" in run_python(code).stderr
    monkeypatch.delenv("SPRINGWORKS_BACKEND")
    done = run_python(code)
    assert done.stdout.split() == ["numpy"] and "built for another NumPy" in done.stderr
