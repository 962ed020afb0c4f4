"""Scenes that every release can run. As a program it times one, with the core in a given folder."""

import sys
import time
from functools import partial

import numpy as np

if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])

import physics_core as pc

_Y = (0, 1, 0)
_ROD = {"mass": 0.5, "inertia": (1e-4, 0.0104, 0.0104)}  # 0.5 m long
_CRATE = 0.5


def chain(count: int, kind: str) -> pc.Scene:
    """Rods that fall from level."""
    scene, last = pc.Scene(), pc.WORLD
    for n in range(count):
        rod = scene.add(pc.Body(position=(0.5 * n + 0.25, 0, 0), **_ROD))
        scene.add(pc.Joint(kind, last, rod, point=(0.5 * n, 0, 0), axis=_Y))
        last = rod
    return scene


def slider_crank() -> pc.Scene:
    scene, spin = pc.Scene(), 1500 * np.pi / 30
    crank = scene.add(pc.Body(mass=2, inertia=(2e-3, 4e-3, 2e-3), angular_velocity=(0, spin, 0)))
    rod = scene.add(pc.Body(mass=0.4, inertia=(1e-5, 7e-4, 7e-4), position=(0.11, 0, 0)))
    piston = scene.add(pc.Body(mass=0.5, position=(0.18, 0, 0)))
    scene.add(
        pc.Joint(
            "hinge", pc.WORLD, crank, point=(0, 0, 0), axis=_Y, motor_speed=spin, motor_force=1e4
        )
    )
    scene.add(pc.Joint("hinge", crank, rod, point=(0.04, 0, 0), axis=_Y))
    scene.add(pc.Joint("hinge", rod, piston, point=(0.18, 0, 0), axis=_Y))
    scene.add(pc.Joint("slider", pc.WORLD, piston, axis=(1, 0, 0)))
    return scene


def sprung_hinges() -> pc.Scene:
    scene, last = pc.Scene(), pc.WORLD
    for n in range(4):
        rod = scene.add(pc.Body(position=(0.5 * n + 0.25, 0, 0), **_ROD))
        scene.add(pc.Joint("hinge", last, rod, point=(0.5 * n, 0, 0), axis=_Y))
        scene.add(pc.Link(last, rod, twist=True, axis=_Y, stiffness=60, damping=0.3))
        last = rod
    return scene


def heap(*counts: int) -> pc.Scene:
    """Tilted cubes that fall onto a floor and onto one another."""
    random, scene = np.random.default_rng(0), pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane()))
    for cell in np.ndindex(*counts):
        place = 1.8 * _CRATE * (np.add(cell, 0.5) + random.uniform(-0.01, 0.01, 3))
        box = pc.Box((_CRATE,) * 3)
        scene.add(pc.Body(position=place, orientation=random.normal(size=4), shape=box))
    return scene


def joint_and_contact() -> pc.Scene:
    scene = chain(1, "hinge")
    scene.add(pc.Anchor(position=(0, 0, -1), shape=pc.Plane()))
    scene.add(pc.Body(position=(0, 2, -0.5), shape=pc.Box((1, 1, 1))))
    return scene


SCENES = {  # with the number of frames, at 24 a second
    **{
        f"{count} rods on {kind}s": (partial(chain, count, kind), 24)
        for count in (2, 10, 24)
        for kind in ("hinge", "ball")
    },
    "slider-crank at 1,500 rpm": (slider_crank, 3),
    "four sprung hinges": (sprung_hinges, 24),
    "18 boxes": (partial(heap, 3, 3, 2), 36),
    "50 boxes": (partial(heap, 5, 5, 2), 36),
    "512 boxes": (partial(heap, 8, 8, 8), 24),
    "a joint and a contact": (joint_and_contact, 1),
}

if __name__ == "__main__":
    make, frames = SCENES[sys.argv[2]]
    scene, before = make(), time.process_time()
    pc.simulate(scene, np.arange(frames + 1) / 24)
    print((time.process_time() - before) / frames)
