"""The time that the modes of about 200 bodies take, from the scene to the shapes."""

import itertools

import numpy as np
from measuring import cost_of, show

import physics_core as pc

_BODIES, _SIDE, _SPACING = 200, 16, 0.1
_DOWN, _LEVEL = (0.0, 0.0, -1.0), (1.0, 0.0, 0.0)


def _chain(kind: str, direction: tuple[float, float, float], count: int = _BODIES) -> pc.Scene:
    scene, above, step = pc.Scene(), pc.WORLD, _SPACING * np.array(direction)
    for n in range(count):
        body = scene.add(pc.Body(mass=0.1, position=tuple(step * (n + 0.5)), inertia=(1e-4,) * 3))
        if kind == "spring":
            scene.add(pc.Link(above, body, stiffness=5000.0, damping=0.1))
        else:
            scene.add(pc.Joint(kind, above, body, point=tuple(step * n), axis=(0, 1, 0)))
        above = body
    return scene


def _net() -> pc.Scene:
    """It is modelled flat, held at its rim, and sags."""
    scene, knots = pc.Scene(), dict[tuple[int, int], pc.Body | pc.Anchor]()
    for i, j in itertools.product(range(_SIDE), repeat=2):
        at, is_held = (_SPACING * i, _SPACING * j, 0.0), {i, j} & {0, _SIDE - 1}
        knot = pc.Anchor(position=at) if is_held else pc.Body(mass=0.1, position=at)
        knots[i, j] = scene.add(knot)
        for other in (knots.get((i - 1, j)), knots.get((i, j - 1))):
            if other is not None and (not is_held or isinstance(other, pc.Body)):
                scene.add(pc.Link(other, knot, stiffness=500.0, damping=0.1))
    return scene


def main() -> None:
    pc.modes(_chain("ball", _DOWN, 2))
    show("", "modes", "seconds, best of 3")
    for name, scene in {
        "Weights on springs, hanging": _chain("spring", _DOWN),
        "Ball joints, hanging": _chain("ball", _DOWN),
        "A net of springs, modelled flat": _net(),
        "Hinges, modelled level": _chain("hinge", _LEVEL),
    }.items():
        runs = [cost_of(lambda scene=scene: pc.modes(scene)) for _ in range(3)]
        show(name, f"{len(runs[0][1].frequencies):,}", f"{min(c.processor for c, _ in runs):.2f}")
