"""Rigs with ropes, gears and hollow bodies."""

import math

import bmesh
from bmesh.types import BMesh
from bpy.types import Object, Scene

from .kit import (
    BLUE,
    GREY,
    ORANGE,
    PALE,
    YELLOW,
    Point,
    assign,
    box,
    film,
    floor,
    hook_on_stand,
    joint,
    now,
    ops,
    parent_to,
    prop,
    rod,
    select,
    step_at,
)

_MODULE = 0.05  # a gear's pitch diameter for each tooth
_TOOTH = ((-0.5, -1.2), (-0.32, -1.2), (-0.23, 0.0), (-0.1, 0.9), (0.1, 0.9), (0.23, 0.0))
_TOOTH += ((0.32, -1.2),)  # along the rim in teeth, and outwards in modules
_FRONT = (0, -1, 0)


def _key(obj: Object, path: str, keys: dict[int, float]) -> None:
    head, _, name = path.rpartition(".")
    for frame, value in keys.items():
        setattr(obj.path_resolve(head), name, value)
        obj.keyframe_insert(path, frame=frame)


def hoist(scene: Scene) -> None:
    """A winch lifts a crate of 200 kg on four falls of rope, and lowers it again"""
    floor()
    beam = box("Beam", (0, 0, 3.6), (3.6, 0.3, 0.25), YELLOW)
    for x in (-1.6, 1.6):
        post = box("Post", (x, 0, 1.76), (0.2, 0.22, 3.44), YELLOW)
        parent_to(beam, post, box("Foot", (x, 0, 0.05), (0.3, 1.6, 0.1), GREY))
    crate = box("Crate", (0, 0, 0.55), (1.0, 0.8, 0.7), BLUE, mass=200, velocity=(0.25, 0, 0))
    select(beam, crate)
    ops.springworks.add_tackle(falls=4)
    rope = now().object
    settings = rope.springworks.rope
    (x, _, z), length = settings.points[0].object.location, settings.rest_length
    drum = rod("Drum", (x + 0.13, -0.2, z), (x + 0.13, 0.2, z), 0.16, ORANGE)
    parent_to(beam, drum, box("Bracket", (x / 2 + 0.85, 0, z), (1.5 - x, 0.2, 0.14), GREY))
    lengths = {1: length, 80: length - 5.6, 130: length - 5.6, 230: length}
    _key(rope, "springworks.rope.rest_length", lengths)
    film((0, 0, 1.85), 11.5, (0.35, -1, 0.16))


def _gear_shape(teeth: int, phase: float, rim: float, way: int = 1) -> BMesh:
    """In the XZ plane, from its teeth to a circle of radius `rim`. `way` is −1 for inner teeth."""
    shape, rings = bmesh.new(), []
    for tooth in range(teeth):
        for along, out in _TOOTH:
            angle = math.tau * (tooth + phase + along) / teeth
            x, z, radius = math.cos(angle), -math.sin(angle), _MODULE * (teeth / 2 + way * out)
            corners = ((radius, -0.06), (radius, 0.06), (rim, 0.06), (rim, -0.06))
            rings.append([shape.verts.new((r * x, y, r * z)) for r, y in corners])
    return _skinned(shape, rings)


def _skinned(shape: BMesh, rings: list[list]) -> BMesh:
    """Close a tube through rings of vertices."""
    for before, ring in zip([rings[-1], *rings], rings, strict=False):
        for n in range(len(ring)):
            shape.faces.new((before[n - 1], before[n], ring[n], ring[n - 1]))
    bmesh.ops.recalc_face_normals(shape, faces=shape.faces[:])
    return shape


def _couple(a: Object, b: Object, kind: str, teeth_a: int, teeth_b: int) -> None:
    select(a, b)
    ops.springworks.add_coupling(kind=kind)
    assign(now().object.springworks.coupling, teeth_a=teeth_a, teeth_b=teeth_b)


def planetary_train(scene: Scene) -> None:
    """A servo turns the sun, and three planets take their carrier round at 3/10 of its speed"""
    floor()
    sun_teeth, planet_teeth, ring_teeth, height = 18, 12, 42, 1.45
    centre, moving = (0, 0, height), {"role": "DYNAMIC", "mass": 2}
    ring = prop("Ring", centre, _gear_shape(ring_teeth, 0, 1.25, -1), GREY, {"role": "ANCHOR"})
    parent_to(ring, box("Stand", (0, 0, 0.13), (1.2, 0.7, 0.26), GREY))
    sun = prop("Sun", centre, _gear_shape(sun_teeth, 0, 0.05), YELLOW, moving)
    carrier = rod("Carrier", (0, -0.17, height), (0, -0.09, height), 0.13, BLUE, **moving)
    drive, bearing = (joint(ring, part, "HINGE", centre, _FRONT) for part in (sun, carrier))
    reach = _MODULE * (sun_teeth + planet_teeth) / 2
    for n in range(3):
        x, z = reach * math.cos(n * math.tau / 3), height + reach * math.sin(n * math.tau / 3)
        planet = prop("Planet", (x, 0, z), _gear_shape(planet_teeth, 0.5, 0.05), ORANGE, moving)
        arm = rod("Arm", (0, -0.13, height), (x, -0.13, z), 0.035, BLUE)
        parent_to(carrier, arm, rod("Pin", (x, -0.18, z), (x, 0.06, z), 0.06, PALE))
        pin = joint(carrier, planet, "HINGE", (x, 0, z), _FRONT)
        _couple(drive, pin, "GEARS", sun_teeth, planet_teeth)
        _couple(bearing, pin, "RING", ring_teeth, planet_teeth)
    _key(drive, "springworks.joint.motor_target", {1: 0, 240: math.tau * 10 / 3})
    select(drive)
    film((0, 0, 1.35), 8.2, (0.3, -1, 0.14))


def _ring(name: str, at: Point, turn: Point, colour: Point, **body: object) -> Object:
    shape, sides, around = bmesh.new(), 16, 6
    section = [math.tau * n / around for n in range(around)]
    profile = [(0.3 + 0.06 * math.cos(angle), 0.06 * math.sin(angle)) for angle in section]
    angles = [math.tau * n / sides for n in range(sides)]
    rings = [
        [shape.verts.new((r * math.cos(a), r * math.sin(a), z)) for r, z in profile] for a in angles
    ]
    for face in _skinned(shape, rings).faces:
        face.smooth = True
    obj = prop(name, at, shape, colour, {"collision_shape": "MESH", "friction": 0.3, **body})
    obj.rotation_euler = turn
    return obj


def ring_chain(scene: Scene) -> None:
    """Six rings hold one another by their shapes alone, and swing"""
    scene.frame_end, top, pitch = 120, 3.15, 0.475
    step_at(scene, 48)
    hook_on_stand()
    turns = ((0, math.pi / 2, 0), (math.pi / 2, 0, 0))
    _ring("Eye", (0, 0, top), turns[0], GREY, role="ANCHOR")
    for n in range(1, 6):
        start = {"role": "DYNAMIC", "velocity": (0.25 * n, 0, 0)}
        _ring("Ring", (0, 0, top - n * pitch), turns[n % 2], (ORANGE, BLUE)[n % 2], **start)
    film((-0.3, 0, 1.9), 11.0, (0.55, -1, 0.16))
