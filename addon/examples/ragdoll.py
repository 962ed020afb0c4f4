"""A character that falls down stairs."""

import math

import numpy as np
from bpy.types import Object, Scene

from .figures import skeleton, tube_skin
from .kit import BLUE, GREY, ORANGE, PALE, YELLOW, Point, box, film, ground, ops, select, step_at

_STEPS, _RISE, _TREAD = 6, 0.19, 0.3
_TRIP = 25  # the frame at which it is released
_STRIDE = 8  # frames to a step

Limbs = dict[str, tuple[str, list[Point]]]


def _mannequin() -> Object:
    """It faces −Y, with its knees and elbows a little bent."""
    limbs: Limbs = {
        "Hips": ("", [(0, 0, 0.92), (0, 0, 1.14)]),
        "Chest": ("Hips", [(0, 0, 1.14), (0, 0, 1.5)]),
        "Head": ("Chest", [(0, 0, 1.52), (0, 0, 1.78)]),
    }
    looks = {"Hips": (0.15, BLUE), "Chest": (0.17, ORANGE), "Head": (0.105, YELLOW)}
    for side, x in (("L", 1), ("R", -1)):
        knee, elbow = (0.1 * x, -0.03, 0.5), (0.25 * x, 0.03, 1.14)
        limbs[f"Thigh.{side}"] = ("Hips", [(0.09 * x, 0, 0.94), knee])
        limbs[f"Shin.{side}"] = (f"Thigh.{side}", [knee, (0.1 * x, 0, 0.05)])
        limbs[f"Arm.{side}"] = ("Chest", [(0.19 * x, 0, 1.43), elbow])
        limbs[f"Forearm.{side}"] = (f"Arm.{side}", [elbow, (0.3 * x, -0.03, 0.8)])
    looks |= {"Thigh": (0.088, BLUE), "Shin": (0.066, BLUE)}
    looks |= {"Arm": (0.056, ORANGE), "Forearm": (0.048, YELLOW)}
    rig, _ = skeleton("Mannequin", limbs)
    for name, (_, (head, tail)) in limbs.items():
        radius, colour = looks[name.partition(".")[0]]
        over = 0.0 if name == "Head" else 0.6 * radius / math.dist(head, tail)
        ends = (head + np.outer((-over, 1 + over), np.subtract(tail, head))).tolist()
        tube_skin(rig, [name], ends, [radius], colour)
    return rig


def _run(rig: Object) -> None:
    """Towards the top step, where it trips."""
    top = _STEPS * _RISE
    for frame in range(1, _TRIP + 3):
        swing = math.sin(math.pi * (frame - 3) / _STRIDE)
        lean = 0.1 + 0.5 * max(1 - (_TRIP - frame) / 7, 0.0) ** 2
        rig.location = (0, 0.35 + 0.085 * (_TRIP - frame), top - 0.03)
        rig.keyframe_insert("location", frame=frame)
        turns = {"Hips": lean}
        for side, way in (("L", swing), ("R", -swing)):
            turns |= {f"Thigh.{side}": -0.5 * way - lean, f"Shin.{side}": 0.4 - 0.3 * way}
            turns |= {f"Arm.{side}": 0.6 * way, f"Forearm.{side}": -0.8}
        for name, angle in turns.items():
            bone = rig.pose.bones[name]
            axis = bone.bone.matrix_local[0].xyz  # the world's X
            bone.rotation_quaternion = (math.cos(angle / 2), *(math.sin(angle / 2) * axis))
            bone.keyframe_insert("rotation_quaternion", frame=frame)


def ragdoll_on_stairs(scene: Scene) -> None:
    """A mannequin runs on its keyframes, trips, and tumbles down stairs as a ragdoll"""
    for step in range(_STEPS):
        height, depth = (_STEPS - step) * _RISE, _TREAD if step else 3.0
        at = (0, depth / 2 - step * _TREAD, height / 2)
        solid = {"role": "ANCHOR", "collision_shape": "BOX", "friction": 0.4}
        box("Step", at, (2.4, depth, height), GREY if step % 2 else PALE, **solid)
    ground()
    rig = _mannequin()
    _run(rig)
    select(rig)
    ops.springworks.make_ragdoll(release_frame=_TRIP)
    rig.springworks.ragdoll.self_collide = False  # quicker without Numba
    scene.frame_end = 100
    step_at(scene, 48)
    film((0, -0.4, 1.1), 10.5, (1, -0.55, 0.25))
    select(rig)
