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
        "import physics_core as pc\n"
        "from numba.core import event\n"
        "from physics_core.backends import compiled, load_optional_kernels\n"
        "with event.install_recorder('numba:compile') as compiles:\n"
        "    scene = pc.Scene(settle=True); body = scene.add(pc.Body(shape=pc.Box()))\n"
        "    scene.add(pc.Link(pc.WORLD, body, stiffness=50)); pc.simulate(scene, [1])\n"
        "    scene.add(pc.Anchor(position=(0, 0, -0.6), shape=pc.Plane()))\n"
        "    pc.simulate(scene, [1]); load_optional_kernels()\n"
        "optional = compiled.optional_kernels()\n"
        "print(len(compiles.buffer), len(set(optional.kernels) - set(optional.dispatchers)))"
    )
    assert done.stdout.split() == ["0", "0"], done.stderr


def test_a_kernel_is_loaded_when_a_run_first_reaches_it():
    done = run_python(
        "import physics_core as pc\n"
        "from physics_core.backends.compiled import optional_kernels\n"
        "def run():\n"
        "    height = pc.simulate(scene, [1]).position(body)[0, 2]\n"
        "    print(f'{height:.6f}', *(k.__name__ for k in optional_kernels().dispatchers))\n"
        "scene = pc.Scene(gravity=(0, 0, -2)); body = scene.add(pc.Body()); run()\n"
        "scene.add(pc.Load(body, force=(0, 0, 6))); run()"
    )
    assert done.stdout.splitlines() == ["-1.000000", "2.000000 apply_loads"], done.stderr


def test_an_interruption_while_a_kernel_loads_reaches_the_caller_and_does_no_harm():
    done = run_python(
        "import physics_core as pc\n"
        "from unittest.mock import patch\n"
        "from physics_core.backends import compiled\n"
        "scene = pc.Scene(gravity=(0, 0, 0)); body = scene.add(pc.Body())\n"
        "pc.simulate(scene, [1]); scene.add(pc.Load(body, force=(0, 0, 6)))\n"
        "with patch.object(compiled, '_wrapped', side_effect=KeyboardInterrupt):\n"
        "    try: pc.simulate(scene, [1])\n"
        "    except KeyboardInterrupt: print('interrupted')\n"
        "print(f'{pc.simulate(scene, [1]).position(body)[0, 2]:.6f}')"
    )
    assert done.stdout.split() == ["interrupted", "3.000000"], done.stderr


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
