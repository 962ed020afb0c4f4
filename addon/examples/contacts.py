"""Rigs that touch things."""

import math

import bpy
from bpy.types import Object, Scene

from .kit import (
    BLUE,
    GREY,
    ORANGE,
    assign,
    ball,
    box,
    film,
    floor,
    ground,
    join,
    now,
    ops,
    paint,
    parent_to,
    rod,
    select,
    sheet,
    step_at,
)


def _two_boxes(scene: Scene, kind: str, **law: float) -> None:
    scene.frame_end = 96
    solid = {"role": "DYNAMIC", "collision_shape": "BOX", "restitution": 0.45, "friction": 0.6}
    first = box("First", (-2.6, 0.2, 1.2), **solid)
    second = box("Second", (-1, 0, 2.1), colour=BLUE, **solid)
    assign(first.springworks.body, velocity=(1, 0, 2.5), angular_velocity=(1, 6, 0))
    assign(second.springworks.body, velocity=(3, 0, 0), angular_velocity=(-2, 4, 1))
    ground()
    join(first, second, kind, **law)
    film((-0.2, 0, 1.1), 8.5, (0.1, -1, 0.26))


def spring_3d_floor(scene: Scene) -> None:
    """Two boxes on a spring tumble onto a floor"""
    _two_boxes(scene, "SPRING_3D", stiffness=20)


def damper_floor(scene: Scene) -> None:
    """Two boxes on a damper tumble onto a floor"""
    _two_boxes(scene, "DAMPER", damping=1.5)


def kelvin_voigt_floor(scene: Scene) -> None:
    """Two boxes on a spring and a damper tumble onto a floor"""
    _two_boxes(scene, "KELVIN_VOIGT", stiffness=20, damping=1)


def _frame(half: float, height: float) -> Object:
    corners = [(x * half, y * half) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    frame = bpy.data.objects.new("Frame", None)
    frame.location, frame.empty_display_size = (0, 0, height), 0.1
    frame.springworks.body.role = "ANCHOR"
    now().collection.objects.link(frame)
    for here, there in zip(corners, corners[1:] + corners[:1], strict=True):
        rail = rod("Rail", (*here, height), (*there, height), 0.05)
        leg = rod("Leg", (*here, 0), (*here, height), 0.05)
        parent_to(frame, rail, leg, ball("Corner", (*here, height), 0.07, GREY))
    return frame


def trampoline(scene: Scene) -> None:
    """A ball bounces on a bed that was rigged from a mesh"""
    step_at(scene, 120)
    half, height = 1.3, 1.0
    floor()
    solid = {"collision_shape": "SPHERE", "friction": 0}
    select(sheet("Bed", (0, 0, height), 1.5, 3, BLUE))
    ops.springworks.rig_mesh(pin="NONE", mass=0.4, display="NONE")
    links, frame = [obj.springworks.link for obj in now().selected_objects], _frame(half, height)
    for link in links:
        assign(link, stiffness=700, damping=0.1, rest_length=0.25)
    knots = sorted({end for k in links for end in (k.object_a, k.object_b)}, key=lambda o: o.name)
    paint(knots[0], BLUE)
    for knot in knots:
        assign(knot.springworks.body, **solid)
        x, y, _ = knot.location
        for edge, point in (
            (x, (math.copysign(half, x), y, 0)),
            (y, (x, math.copysign(half, y), 0)),
        ):
            if abs(edge) > 0.74:
                look = {"radius": 0.06, "wire": 0.02, "turns": 7}
                join(
                    frame, knot, "SPRING_3D", point_a=point, stiffness=700, rest_length=0.3, **look
                )
    select(ball("Ball", (0, 0, 2.8), 0.55, ORANGE, role="DYNAMIC", mass=12, **solid))
    film((0, 0, 1.5), 11.5, (0.45, -1, 0.42))


def puck_swarm(scene: Scene) -> None:
    """Twenty pucks that only steer clear of what is near fall into a circuit"""
    scene.frame_end = 1 + 120 * 24
    floor().location.z = -0.03
    half = [(3, -1), (3, 1), (2, 2), (-2, 2)]
    corners = [(sign * x, sign * y, 0) for sign in (1, -1) for x, y in half]
    mesh = bpy.data.meshes.new("Arena")
    mesh.from_pydata(corners, [(i, (i + 1) % 8) for i in range(8)], [])
    arena = bpy.data.objects.new("Arena", mesh)
    now().collection.objects.link(arena)
    for (x0, y0, _), (x1, y1, _) in zip(corners, corners[1:] + corners[:1], strict=True):
        turn, length = math.atan2(y1 - y0, x1 - x0), math.hypot(x1 - x0, y1 - y0)
        middle = ((x0 + x1) / 2 + 0.05 * math.sin(turn), (y0 + y1) / 2 - 0.05 * math.cos(turn), 0)
        height = 0.16 + 0.001 * length  # overlapping tops must not be level
        wall = box("Wall", middle, (length + 0.08, 0.1, height), GREY)
        wall.rotation_euler.z = turn
        parent_to(arena, wall)
    select(arena)
    ops.springworks.add_swarm(count=20, seed=1)
    paint(next(obj for obj in scene.objects if obj.name.startswith("Puck")), ORANGE)
    film((0, -0.15, 0), 10.5, (0, -0.7, 1))
