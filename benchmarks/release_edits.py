"""As a program it times an edit in some samples, with the extension in a given folder."""

import json
import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

_RESULT = "result: "
_ROUNDS = 5


def _wait(sample: Path) -> float:
    """In seconds of the main thread."""
    bpy = import_module("bpy")
    bpy.ops.wm.open_mainfile(filepath=str(sample))
    bpy.context.scene.frame_set(100)
    bodies = (obj.springworks.body for obj in bpy.context.scene.objects)
    body, began = next(body for body in bodies if body.role == "DYNAMIC"), time.thread_time()
    body.mass *= 1.01
    bpy.context.view_layer.update()
    return time.thread_time() - began


def _waits(root: Path, names: list[str]) -> list[float]:
    command = [sys.executable, __file__, root, *names]
    settings = os.environ | {"SPRINGWORKS_BACKEND": "numpy", "PYTHONPATH": str(root / "tools")}
    said = subprocess.check_output(command, env=settings, text=True)
    return json.loads(said.partition(_RESULT)[2].splitlines()[0])


def main() -> None:
    """The wait on NumPy after a mass is changed at frame 100, in turns with the first release."""
    from core_release import ROOT, release_tree, show_heading, show_turns

    with release_tree() as old:
        names = sorted(path.stem for path in old.glob("sample_blends/*.blend"))
        turns = [[_waits(root, names) for root in (old, ROOT)] for _ in range(_ROUNDS)]
    show_heading()
    for number, name in enumerate(names):
        show_turns(name, [[waits[number] for waits in turn] for turn in turns], "ms", 1000)


if __name__ == "__main__":
    checkout = import_module("checkout")
    checkout.enable_checkout()
    samples = (Path(sys.argv[1], "sample_blends", f"{name}.blend") for name in sys.argv[2:])
    print(_RESULT + json.dumps(list(map(_wait, samples))))
    checkout.leave(0)
