"""Uses the add-on in a real window. Each step yields to let Blender's event loop run."""

import importlib
import os
import sys
import time
import traceback
from pathlib import Path

import bpy

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE), str(HERE.parent / "support"), str(HERE.parents[1] / "tools")]
import checkout  # noqa: E402
from hands import STEPS, area, view, window  # noqa: E402


def all_steps():
    bpy.ops.preferences.addon_enable(module=checkout.MODULE)
    bpy.context.preferences.system.viewport_aa = "OFF"  # drawing in software is slow
    area.spaces[0].overlay.show_floor = area.spaces[0].overlay.show_ortho_grid = False
    area.spaces[0].overlay.show_axis_x = area.spaces[0].overlay.show_axis_y = False
    for step in STEPS:
        module, name = step.split(".")
        begun = time.monotonic()
        try:
            yield from getattr(importlib.import_module(module), name)()
            print(f"PASSED {step} in {time.monotonic() - begun:.0f} s", flush=True)
        except Exception:
            traceback.print_exc()
    print("FINISHED ALL", flush=True)
    os._exit(0)


def tick(steps=all_steps()):  # noqa: B008
    try:
        with bpy.context.temp_override(window=window, area=area, region=view):
            next(steps)
    except Exception:  # Blender would drop the timer and stay open
        traceback.print_exc()
        os._exit(1)
    return 0.03


bpy.app.timers.register(tick, first_interval=2, persistent=True)
