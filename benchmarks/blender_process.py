"""Runs one job in a Blender of its own, so that neither memory nor warmth carries over.

The profile lasts between runs, so that the kernels compile only once. With `BENCHMARK_CLOCK=cpu`,
times are processor time, which other programs disturb less.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import checkout

clock = time.process_time if os.environ.get("BENCHMARK_CLOCK") == "cpu" else time.perf_counter
_RESULT = "result: "
_NAME = hashlib.sha256(f"{checkout.ROOT} {sys.executable}".encode()).hexdigest()[:12]
_PROFILE = Path(tempfile.gettempdir()) / f"springworks-benchmarks-{_NAME}"
_BYTECODE = _PROFILE / "bytecode"


def run(job: str, backend: str | None, *arguments: Any) -> Any:
    """The figures of a function, named as `module.function`. A peer has no backend."""
    folders = (checkout.ROOT / name for name in ("tools", "sample_blends"))
    variables = {
        "SPRINGWORKS_BACKEND": backend or "",
        "PYTHONPATH": os.pathsep.join(map(str, folders)),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(_BYTECODE),
    }
    command = [sys.executable, __file__, job, json.dumps(arguments)]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if done.returncode or _RESULT not in done.stdout:
        raise RuntimeError(f"{job} failed:\n{done.stdout}{done.stderr}")
    return SimpleNamespace(**json.loads(done.stdout.partition(_RESULT)[2].splitlines()[0]))


def forget_bytecode() -> None:
    """Of the extension alone, as just after it is installed."""
    shutil.rmtree(_BYTECODE.joinpath(*_PROFILE.parts[1:]), ignore_errors=True)


def inside(name: str) -> Any:
    """A module of the extension."""
    return import_module(f"{checkout.MODULE}.{name}")


def peak_megabytes() -> float:
    """NaN off Linux."""
    status = Path("/proc/self/status")
    peak = status.read_text().partition("VmHWM:")[2].split()[0] if status.exists() else "nan"
    return float(peak) * 1024 / 1e6


def _load_kernels() -> None:
    inside("addon.runtime.accelerator").backend()
    core = inside("physics_core")
    scene = core.Scene()
    scene.add(core.Body())
    for steps_per_second in (None, 1):
        core.simulate(scene, [0.0], steps_per_second=steps_per_second)
    inside("physics_core.backends").load_optional_kernels()


def start() -> dict[str, float]:
    """Enable the extension and load its kernels, and say how long each took."""
    if not (_PROFILE / "extensions" / "user_default" / "springworks").exists():
        checkout.link_checkout(_PROFILE)
    os.environ["BLENDER_USER_RESOURCES"] = str(_PROFILE)
    operators = import_module("bpy").ops
    began = clock()
    operators.preferences.addon_enable(module=checkout.MODULE)
    enabled = clock()
    if os.environ.get("SPRINGWORKS_BACKEND") == "numba":
        _load_kernels()
    return {"enabling": enabled - began, "loading": clock() - enabled}


def _main(job: str, arguments: str) -> None:
    figures: dict[str, Any] = start() if os.environ["SPRINGWORKS_BACKEND"] else {}
    import_module("bpy")
    before = peak_megabytes()
    if job:
        module, function = job.split(".")
        figures |= getattr(import_module(module), function)(*json.loads(arguments))
    print(_RESULT + json.dumps({"memory": peak_megabytes() - before, "base": before} | figures))


if __name__ == "__main__":
    try:
        _main(*sys.argv[1:])
    except Exception as error:  # the bpy module can hang as Python shuts down
        sys.excepthook(type(error), error, error.__traceback__)
        checkout.leave(1)
    checkout.leave(0)
