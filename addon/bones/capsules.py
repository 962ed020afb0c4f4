"""Fit Colliders: a capsule on each bone, from the part of the skin that the bone moves most."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Bone, Mesh, Object, Scene
from mathutils import Matrix

from ..bridge.digests import bulk
from ..bridge.survey import Survey
from ..problems import Refusal
from .exporting import FITTED, collection_for, put_capsules_away
from .layout import chain_head, spring_names, swings

_FEWEST_POINTS = 6
_SIDES = 16
_ROUNDEST = 1.5  # of the skin's lesser half width, so that a wing or a hand gets no balloon
_MOST_SHRUNK = 0.5  # of its radius: a capsule that must be thinner to clear a chain is left out


class Capsule(NamedTuple):
    """Along a bone, in its space."""

    centre: np.ndarray
    radius: float
    height: float  # of the straight part


def skins_of(scene: Scene, armature: Object) -> list[Object]:
    def is_skin(obj: Object) -> bool:
        bound = any(m.type == "ARMATURE" and m.object == armature for m in obj.modifiers)  # pyright: ignore
        return bound or (obj.parent == armature and obj.parent_type == "ARMATURE")

    return [obj for obj in scene.objects if obj.type == "MESH" and is_skin(obj)]


def _owned_points(armature: Object, skin: Object) -> Iterator[tuple[str, np.ndarray]]:
    """Each bone's vertices at rest, in the armature's space."""
    bones, mesh = armature.data.bones, skin.data  # pyright: ignore
    assert isinstance(mesh, Mesh)
    names = {
        g.index: g.name for g in skin.vertex_groups if g.name in bones and bones[g.name].use_deform
    }
    owners = np.array(
        [
            max(
                ((g.weight, g.group) for g in v.groups if g.group in names and g.weight),
                default=(0, -1),
            )[1]
            for v in mesh.vertices
        ]
    )
    matrix = np.array(armature.matrix_world.inverted_safe() @ skin.matrix_world)
    points = bulk(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
    for index, name in names.items():
        yield name, points[owners == index]


def _fit(bone: Bone, points: np.ndarray) -> Capsule:
    inwards = np.array(bone.matrix_local.inverted_safe())
    points = points @ inwards[:3, :3].T + inwards[:3, 3]
    low, high = np.percentile(points, (2, 98), axis=0)
    centre = (low + high) / 2
    across = np.hypot(*(points - centre)[:, ::2].T)
    radius = float(min(np.percentile(across, 70), _ROUNDEST * (high - low)[::2].min() / 2))
    # It spans its bone, so that the capsules of a limb overlap at the joints and leave no notch.
    ends = np.clip((0.0, bone.length), low[1], high[1])
    start = min(ends[0] if bone.parent else math.inf, low[1] + radius)
    stop = max(ends[1] if bone.children else -math.inf, high[1] - radius)
    centre[1] = (start + stop) / 2
    return Capsule(centre, radius, max(stop - start, 0.0))


def _spring_tails(armature: Object) -> np.ndarray:
    """At rest, with the radius (n, 4) of each colliding spring bone, in the armature's space."""
    scale, found = abs(armature.matrix_world.median_scale) or 1.0, []
    for bone in (armature.pose.bones[name] for name in spring_names(armature)):
        if (head := chain_head(bone)) and (chain := head.springworks.chain).collide:
            found.append((*bone.bone.tail_local, chain.radius / scale))
    return np.reshape(found, (-1, 4))


def _cleared(bone: Bone, capsule: Capsule, tails: np.ndarray) -> Capsule:
    """Thin enough to leave spring bones where they are at rest."""
    inwards = np.array(bone.matrix_local.inverted_safe())
    arms = tails[:, :3] @ inwards[:3, :3].T + inwards[:3, 3] - capsule.centre
    arms[:, 1] -= arms[:, 1].clip(-capsule.height / 2, capsule.height / 2)
    room = float((np.linalg.norm(arms, axis=1) - tails[:, 3]).min(initial=capsule.radius))
    return capsule._replace(radius=room if room >= _MOST_SHRUNK * capsule.radius else 0.0)


def outline(radius: float, height: float) -> np.ndarray:
    """Four closed lines (4, points, 3) around a capsule along Z."""
    angles = np.linspace(0.0, math.pi, _SIDES // 2 + 1)
    angles = np.concatenate([angles, angles + math.pi])
    x, y = radius * np.cos(angles), radius * np.sin(angles)
    z, half = (
        y + np.repeat([height / 2, -height / 2], len(angles) // 2),
        np.full_like(x, height / 2),
    )
    return np.array([(x, 0 * x, z), (0 * x, x, z), (x, y, half), (x, y, -half)]).swapaxes(1, 2)


def _shape(obj: Object, capsule: Capsule) -> None:
    lines, mesh = outline(capsule.radius, capsule.height), obj.data
    assert isinstance(mesh, Mesh)
    numbers = np.arange(lines.size // 3).reshape(len(lines), -1)
    edges = np.stack([numbers, np.roll(numbers, 1, axis=1)], axis=2).reshape(-1, 2)
    mesh.clear_geometry()
    mesh.from_pydata(lines.reshape(-1, 3).tolist(), edges.tolist(), [])


def _collider(scene: Scene, armature: Object, bone: Bone) -> Object:
    """The one from an earlier fit, or a new one."""
    for obj in armature.children:
        if FITTED in obj and obj.parent_bone == bone.name and obj.library is None:
            return obj
    name = f"{bone.name} Collider"
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    collection_for(scene, armature).objects.link(obj)
    obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", bone.name
    obj.hide_render, obj.display_type, obj[FITTED] = True, "WIRE", True
    obj.springworks.body.role, obj.springworks.body.collision_shape = "ANCHOR", "CAPSULE"
    return obj


def fit_colliders(scene: Scene, armature: Object, names: set[str], smallest: float) -> list[Object]:
    """On the named bones, but for those that swing and those thinner than `smallest` allows."""
    owned: dict[str, list[np.ndarray]] = {}
    for skin in skins_of(scene, armature):
        for name, points in _owned_points(armature, skin):
            owned.setdefault(name, []).append(points)
    bones = armature.pose.bones
    fitted = {
        bones[name].bone: _fit(bones[name].bone, points)
        for name, parts in owned.items()
        if name in names and not swings(bones[name])
        if len(points := np.concatenate(parts)) >= _FEWEST_POINTS
    }
    thickest = max((capsule.radius for capsule in fitted.values()), default=0.0)
    if not thickest > 0.0:
        raise Refusal(
            f'No mesh is weighted to these bones of "{armature.name}", apart from spring bones. '
            "Give its skin an Armature modifier and vertex groups.",
            armature,
        )
    put_capsules_away(scene, False)
    made, tails = [], _spring_tails(armature)
    for bone, whole in fitted.items():
        capsule = _cleared(bone, whole, tails)
        if capsule.radius >= max(smallest, 1e-3) * thickest:
            made.append(obj := _collider(scene, armature, bone))
            _shape(obj, capsule)
            place = capsule.centre - (0.0, bone.length, 0.0)  # a child counts from the tail
            obj.matrix_basis = Matrix.Translation(place.tolist()) @ Matrix.Rotation(
                -math.pi / 2, 4, "X"
            )
    return made


def note_lost_bones(found: Survey) -> None:
    for obj in found.colliders:
        parent, bone = obj.parent, obj.parent_bone
        if FITTED in obj and parent and parent.pose and bone not in parent.pose.bones:
            message = f'Collider "{obj.name}" is on the bone "{bone}", which "{parent.name}" no'
            found.note(obj, f"{message} longer has. Delete it, or pick another bone.", False)
