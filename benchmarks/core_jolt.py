"""512 boxes fall into a pile for 4 s, at 240 steps a second, beside Jolt on one thread."""

import os
from importlib.util import find_spec

import core_springworks
import numpy as np
from core_rigs import Rig
from measuring import cost_of, in_own_process, show

import physics_core as pc

_FRAMES, _STEPS, _ROUNDS, _EDGE = 96, 10, 3, 0.5
_FRAME = 1 / 24


def _boxes() -> list[pc.Body]:
    random, shape = np.random.default_rng(1), pc.Box((_EDGE,) * 3)
    places = 1.9 * _EDGE * (np.indices((8, 8, 8)).reshape(3, -1).T + np.array([-3.5, -3.5, 0.6]))
    places += random.uniform(-0.04, 0.04, places.shape)
    return [pc.Body(position=p, orientation=random.normal(size=4), shape=shape) for p in places]


def _jolt() -> float:
    import culverin  # pyright: ignore[reportMissingImports]

    world = culverin.PhysicsWorld(settings={"gravity": (0, 0, -9.81), "num_threads": 1})
    alike = {"shape": culverin.SHAPE_BOX, "friction": 0.5}
    world.create_body(pos=(0, 0, -1), size=(30, 30, 1), motion=culverin.MOTION_STATIC, **alike)
    for box in _boxes():
        w, x, y, z = box.orientation
        world.create_body(tuple(box.position), (x, y, z, w), (_EDGE / 2,) * 3, mass=1.0, **alike)
    return cost_of(lambda: [world.step(1 / 240) for _ in range(_FRAMES * _STEPS)])[0].processor


def _ours() -> float:
    os.environ["SPRINGWORKS_BACKEND"] = "numba"
    slab = pc.Anchor(position=(0, 0, -1), shape=pc.Box((60, 60, 2)))
    rig = Rig(_boxes(), [slab], [], [])
    core_springworks.build(rig, _FRAME)(_FRAMES)  # loads the kernels
    run = core_springworks.build(rig, _FRAME)
    return cost_of(lambda: run(_FRAMES))[0].processor


def main() -> None:
    if not find_spec("culverin"):
        print("  Left out: Jolt's package, culverin, needs Python 3.12 or later.")
        return
    turns = [[in_own_process(engine) for engine in (_jolt, _ours)] for _ in range(_ROUNDS)]
    jolt, ours = (1000 * min(times) / _FRAMES for times in zip(*turns, strict=True))
    show("Jolt", f"{jolt:.1f} ms a frame")
    show("Springworks numba", f"{ours:.1f} ms a frame", f"{jolt / ours:.2f} times as fast")
