"""Whole frame changes in Blender."""

from typing import Any

import bpy
import kit
import numpy as np
from measuring import each_backend, show, timed
from net import BOX, CELLS, DAMPING, PAIRS, STIFFNESS, is_rim

_FRAMES = 48
context: Any = bpy.context


def _copies(first: Any, places: Any) -> list[Any]:
    made = [first, *(first.copy() for _ in places[1:])]
    for obj, place in zip(made, places, strict=True):
        obj.location = place
        if obj is not first:
            context.collection.objects.link(obj)
    return made


def _boxes() -> dict[Any, Any]:
    kit.begin()
    made = _copies(kit.box("Box", (0, 0, 0), (BOX, BOX, BOX)), [(*cell, 0) for cell in CELLS])
    return dict(zip(CELLS, made, strict=True))


def _per_frame() -> str:
    context.scene.frame_set(1)
    seconds = timed(lambda: [context.scene.frame_set(f) for f in range(2, _FRAMES + 2)])[0]
    return f"{1000 * seconds / _FRAMES:.1f} ms"


def _our_net() -> None:
    boxes = _boxes()
    for cell, obj in boxes.items():
        obj.springworks.body.role = "ANCHOR" if is_rim(cell) else "DYNAMIC"
    law = {"stiffness": STIFFNESS, "damping": DAMPING, "display": "NONE"}
    first = kit.join(boxes[PAIRS[0][0]], boxes[PAIRS[0][1]], "KELVIN_VOIGT", **law)
    context.scene.frame_set(1)
    for obj, (a, b) in zip(_copies(first, [(0, 0, 0)] * len(PAIRS)), PAIRS, strict=True):
        kit.assign(obj.springworks.link, object_a=boxes[a], object_b=boxes[b])


def _stock_net() -> None:
    boxes = _boxes()
    kit.ops.object.select_all(action="SELECT")
    kit.ops.rigidbody.objects_add()
    for cell, obj in boxes.items():
        kind = "PASSIVE" if is_rim(cell) else "ACTIVE"
        kit.assign(
            obj.rigid_body, type=kind, collision_shape="BOX", linear_damping=0, angular_damping=0
        )
    kit.ops.object.empty_add()
    kit.ops.rigidbody.constraint_add(type="GENERIC_SPRING")
    for axis in "xyz":
        values = {"use_spring": True, "spring_stiffness": STIFFNESS, "spring_damping": DAMPING}
        kit.assign(
            context.object.rigid_body_constraint, **{f"{k}_{axis}": v for k, v in values.items()}
        )
    middles = [(*np.add(a, b) / 2, 0) for a, b in PAIRS]
    joints = context.scene.rigidbody_world.constraints.objects
    for obj, (a, b) in zip(_copies(context.object, middles), PAIRS, strict=True):
        if obj.name not in joints:
            joints.link(obj)
        kit.assign(obj.rigid_body_constraint, object1=boxes[a], object2=boxes[b])


def net() -> None:
    """The net in Blender: time for each of 48 frames, links at the centres and not shown."""
    _stock_net()
    show("Generic Spring", f"first {_per_frame()}", f"again {_per_frame()}")
    for name in each_backend():
        _our_net()
        played = f"first {_per_frame()}", f"again {_per_frame()}"
        context.scene.springworks.accuracy = "DRAFT"
        draft = f"first {_per_frame()}"
        context.scene.springworks.accuracy, context.scene.frame_end = "STANDARD", 250
        baking = timed(kit.ops.springworks.bake)[0]
        show(f"Springworks {name}", *played, f"bake 250: {baking:.1f} s", f"baked {_per_frame()}")
        show(f"Springworks {name}, Draft", draft)


def attraction() -> None:
    """1,000 attracting bodies in Blender: a star in a disc, softening 0.1 m, default accuracy."""
    random = np.random.default_rng(1)
    radius, angle = np.sqrt(random.uniform(5**2, 20**2, 999)), random.uniform(0, 2 * np.pi, 999)
    outward = np.stack([np.cos(angle), np.sin(angle), random.normal(0, 0.02, 999)], axis=1)
    for name in each_backend():
        scene = kit.begin()
        scene.use_gravity = False
        kit.assign(scene.springworks, attraction=1, softening=0.1)
        kit.ball("Star", (0, 0, 0), role="DYNAMIC", mass=100)
        first = kit.box("Dust", (0, 0, 0), (0.1, 0.1, 0.1), role="DYNAMIC", mass=0.001)
        for obj, r, way in zip(
            _copies(first, outward * radius[:, None]), radius, outward, strict=True
        ):
            obj.springworks.body.velocity = np.sqrt(100 / r) * np.cross((0, 0, 1), way)
        show(f"Springworks {name}", f"first {_per_frame()}", f"again {_per_frame()}")
