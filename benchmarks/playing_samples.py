"""Each sample file with NumPy: the time for a frame of its first play. 24 fps is 41.7 ms."""

import os
import time
from typing import Any

import bpy
import numpy as np
from checkout import ROOT
from measuring import show

context: Any = bpy.context
_SECOND = 24


def main() -> None:
    os.environ["SPRINGWORKS_BACKEND"] = "numpy"
    for path in sorted(ROOT.glob("sample_blends/*.blend")):
        bpy.ops.wm.open_mainfile(filepath=str(path))
        scene, clock = context.scene, [time.perf_counter()]
        for frame in range(scene.frame_start, scene.frame_end + 1):
            scene.frame_set(frame)
            clock.append(time.perf_counter())
        costs = 1000 * np.diff(clock)
        worst = np.convolve(costs, np.ones(_SECOND) / _SECOND, "valid").max()
        show(path.stem, f"mean {costs.mean():.1f} ms", f"worst second {worst:.1f} ms")
