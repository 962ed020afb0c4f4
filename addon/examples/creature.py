"""A skinned character with spring bones."""

import math

import numpy as np
from bpy.types import Object, Scene

from .figures import skeleton, tube_skin
from .kit import BLUE, GREY, ORANGE, YELLOW, Point, assign, film, ground, select

_HOP = 15  # frames
_RING = 0.9  # the radius of its round


def _tail(count: int = 8) -> list[Point]:
    shares = np.linspace(0.0, 1.0, count + 1).tolist()
    return [(0.0, -0.25 - 0.95 * s, 0.3 + 0.42 * s * s) for s in shares]


def _ear(side: int) -> list[Point]:
    return [(side * (0.08 + 0.04 * i), 0.22 - 0.025 * i, 0.76 + 0.14 * i) for i in range(4)]


def _hop_about(rig: Object, last: int) -> None:
    """Three hops along a circle, then a rest in which it looks round, and so on."""
    angle, body, head = 0.0, rig.pose.bones["Body"], rig.pose.bones["Head"]
    body.rotation_mode = head.rotation_mode = "XYZ"
    for start in range(1, last + 2, _HOP):
        hops = start // _HOP % 4 < 3
        for frame, share, height, pitch in (
            (0, 0, 0, 0),
            (3, 0, -0.04, -0.12),
            (8, 0.55, 0.3, 0.2),
        ):
            at = angle + hops * share * math.tau / 12
            rig.location = (_RING * math.cos(at), _RING * math.sin(at), hops * height)
            rig.rotation_euler.z, body.rotation_euler.x = at, hops * pitch
            head.rotation_euler.y = 0.0 if hops else 1.4 * share
            for path in ("location", "rotation_euler"):
                rig.keyframe_insert(path, frame=start + frame)
            for bone in (body, head):
                bone.keyframe_insert("rotation_euler", frame=start + frame)
        angle += hops * math.tau / 12


def creature(scene: Scene) -> None:
    """A creature hops about, and its tail, ears and belly follow through on spring bones"""
    limbs: dict[str, tuple[str, list[Point]]] = {
        "Body": ("", [(0, -0.36, 0.2), (0, 0.3, 0.42)]),
        "Head": ("Body", [(0, 0.24, 0.44), (0, 0.26, 0.84)]),
        "Belly": ("Body", [(0, -0.04, 0.34), (0, 0.29, 0.17)]),
        "Tail #": ("Body", _tail()),
        "Ear #.L": ("Head", _ear(-1)),
        "Ear #.R": ("Head", _ear(1)),
    }
    rig, names = skeleton("Creature", limbs)
    looks = {"Body": ([0.27, 0.23], ORANGE), "Head": ([0.2], ORANGE), "Belly": ([0.15], YELLOW)}
    looks["Tail #"] = ([0.07, 0.05, 0.14], BLUE)
    for limb, (_, joints) in limbs.items():
        tube_skin(rig, names[limb], joints, *looks.get(limb, ([0.05, 0.08], BLUE)))
    tube_skin(rig, ["Head"], [(0, 0.38, 0.61), (0, 0.53, 0.58)], [0.075], YELLOW)
    for side in (-1, 1):
        tube_skin(
            rig, ["Head"], [(side * 0.09, 0.37, 0.7), (side * 0.1, 0.44, 0.71)], [0.033], GREY
        )
        tube_skin(
            rig, ["Body"], [(side * 0.17, -0.2, 0.07), (side * 0.2, 0.14, 0.06)], [0.06], YELLOW
        )
    _hop_about(rig, scene.frame_end)

    def chain(bone: str, **settings: object) -> None:
        assign(rig.pose.bones[bone].springworks.chain, enabled=True, **settings)

    chain("Tail 1", frequency=1.3, damping_ratio=0.35, gravity=0.15, taper=0.2, radius=0.07)
    chain("Belly", frequency=4.0, damping_ratio=0.2, stretch=1.0, collide=False)
    for bone in ("Ear 1.L", "Ear 1.R"):
        chain(bone, frequency=2.4, damping_ratio=0.25, gravity=0.1, radius=0.04)
        assign(rig.pose.bones[bone].springworks.chain, use_angle_limit=True, angle_limit=0.7)
    ground()
    film((0, 0, 0.5), 6.2, (1, 0.35, 0.35))
    select(rig)
