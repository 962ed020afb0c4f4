"""Armatures and their skins, for the examples that have a character."""

import math
from itertools import pairwise

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from .kit import Point, assign, now, ops, paint, select

_SIDES = 20


def tube_skin(
    rig: Object, bones: list[str], path: list[Point], radii: list[float], colour: Point
) -> None:
    """A closed tube along a path. Its bones share its length evenly, and blend where they meet."""
    shares = (1 - np.cos(np.linspace(0.0, math.pi, 8 * len(bones) + 17))) / 2
    knots = np.linspace(0.0, 1.0, len(path))
    centres = np.array([np.interp(shares, knots, axis) for axis in np.transpose(path)]).T
    bulge = np.polyval(np.polyfit(np.linspace(0, 1, len(radii)), radii, len(radii) - 1), shares)
    sizes = bulge * 2 * np.sqrt(shares * (1 - shares))
    points, angles = [], np.linspace(0.0, math.tau, _SIDES, endpoint=False)
    for centre, way, size in zip(centres, np.gradient(centres, axis=0), sizes, strict=True):
        turn = Vector((0, 1, 0)).rotation_difference(Vector(way)).to_matrix()
        ring = size * np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
        points += (centre + ring @ np.array(turn).T).tolist()
    rings = np.arange(len(points)).reshape(-1, _SIDES)
    beside = np.roll(rings, -1, axis=1)
    faces = np.stack([rings[:-1], beside[:-1], beside[1:], rings[1:]], axis=2).reshape(-1, 4)
    mesh = bpy.data.meshes.new(bones[0])
    mesh.from_pydata(points, [], faces.tolist(), shade_flat=False)
    obj = bpy.data.objects.new(f"{bones[0]} Skin", mesh)
    now().collection.objects.link(obj)
    paint(obj, colour)
    places = np.clip(shares * len(bones) - 0.5, 0, len(bones) - 1)
    for number, name in enumerate(bones):
        group = obj.vertex_groups.new(name=name)
        for ring, weight in zip(rings.tolist(), 1 - np.abs(places - number), strict=True):
            if weight > 0:
                group.add(ring, weight, "REPLACE")
    obj.parent = rig
    assign(obj.modifiers.new("Armature", "ARMATURE"), object=rig)


def skeleton(
    name: str, limbs: dict[str, tuple[str, list[Point]]]
) -> tuple[Object, dict[str, list[str]]]:
    """From each limb's parent and joints. Also gives the names of each limb's bones."""
    data = bpy.data.armatures.new(name)
    rig = bpy.data.objects.new(name, data)
    now().collection.objects.link(rig)
    select(rig)
    ops.object.mode_set(mode="EDIT")
    names: dict[str, list[str]] = {}
    for limb, (parent, joints) in limbs.items():
        above = data.edit_bones.get(parent)
        for number, (head, tail) in enumerate(pairwise(joints)):
            bone = data.edit_bones.new(limb.replace("#", str(number + 1)))
            assign(bone, head=head, tail=tail, parent=above, use_connect=number > 0)
            names.setdefault(limb, []).append((above := bone).name)
    ops.object.mode_set(mode="OBJECT")
    data.display_type = "STICK"
    return rig, names
