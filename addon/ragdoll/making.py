"""Make Ragdoll: chooses the bones that become bodies, and sizes them from the skin."""

from __future__ import annotations

import math
import re
from collections.abc import Collection

import numpy as np
from bpy.types import Bone, Object, Scene

from ..bones.holders import parts_of
from ..bones.layout import chain_head
from ..bridge.timeline import timeline_of
from ..problems import Refusal
from ..properties.access import baked_objects, is_editable
from .anatomy import Parents, is_limb, leaders, parents_among, rest_bones
from .limits import guess_limits, limits_of
from .skin import Skin, fit_capsule, surface_points

MOST_LIMBS = 200
_ALIKE = 1.05  # limbs whose inertias differ by less are left and right, and stay or go together
_LIGHTEST = 0.002  # of the whole, for a limb whose skin is a sheet
_THINNEST = 0.1  # of the thickest limb
_MAIN_WEIGHT = 4.0
_QUICKEST = 60.0  # 1/s: damping that slows a twist faster than this makes the steps short
_SLOWING = 4.0  # 1/s: at which a joint's damping slows the swing of its own limb
_FRICTION = 0.7


def _check(scene: Scene, rig: Object) -> None:
    if not is_editable(rig):
        raise Refusal(f'"{rig.name}" is linked from a library. Make a library override of it.')
    if rig in baked_objects(scene):
        raise Refusal(f'"{rig.name}" is baked. Use Free Bake first.')


def _only_twists(bone: Bone, above: Bone) -> bool:
    """Whether it is a piece of the bone above, which spreads that one's twist along the skin."""
    is_piece = bone.name.startswith("DEF-") and bone.name.rpartition(".")[0] == above.name
    ways = [other.tail_local - other.head_local for other in (bone, above)]
    is_piece = is_piece and ways[0].angle(ways[1], 0.0) < math.radians(0.5)
    return is_piece or bool(re.search(r"twist|roll(?!er)", bone.name.lower()))


def _main_limbs(rig: Object, skin: Skin, parents: Parents, most: int) -> set[str]:
    """The limb whose skin has the least inertia about its joint joins the one above, and so on."""
    bones, moments = rest_bones(rig), {}
    for name in parents:
        points, areas = surface_points(skin.patch([name]))
        terms = np.column_stack([points[:, 0] ** 0, points, (points * points).sum(axis=1)])
        moments[name] = areas @ terms

    below = dict(moments)
    for name, parent in list(parents.items())[:0:-1]:
        below[parent] = below[parent] + below[name]

    def inertia(name: str) -> float:
        if _only_twists(bones[name], bones[parents[name]]):
            return -1.0
        head = np.array(bones[name].head_local)
        own = _MAIN_WEIGHT * below[name] if limits_of(bones[name]).is_main else moments[name]
        return float(own @ (head @ head, *(-2 * head), 1.0))

    limbs, last, top = set(parents), 0.0, next(iter(parents))
    inertias = {name: inertia(name) for name, parent in parents.items() if parent}
    while inertias:
        name = min(inertias, key=inertias.__getitem__)
        is_twin = len(limbs) == most and last <= inertias[name] < _ALIKE * last
        if len(limbs) <= most and inertias[name] > 0.0 and not is_twin:
            if moments[top][0] > 0.0:
                break
            next_down = (
                other for other in inertias if leaders(parents, limbs)[parents[other]] == top
            )
            name = max(next_down, key=lambda other: moments[other][0])
        last, above = inertias.pop(name), parents[name]
        limbs.remove(name)
        while above not in limbs:
            above = parents[above]
        moments[above] = moments[above] + moments[name]
        if above in inertias:
            inertias[above] = inertia(above)
    return limbs


def _read_skin(scene: Scene, rig: Object) -> tuple[Skin, bool]:
    """And whether the armature has one of its own."""
    bones = {
        name: bone
        for name, bone in rest_bones(rig).items()
        if bone.use_deform and bone.length > 0.0 and chain_head(rig.pose.bones[name]) is None
    }
    if not bones:
        raise Refusal(
            f'"{rig.name}" has no deforming bone, apart from spring bones. Turn on Deform for the '
            "bones of its body."
        )
    skin = Skin(scene, rig, list(bones))
    if skin.bones():
        return skin, True
    for bone in bones.values():
        skin.stand_in_for(bone)
    return skin, False


def _filled_up(volumes: np.ndarray, whole: float) -> np.ndarray:
    """Where several limbs meet, their cuts leave out a core, which goes to the thick ones."""
    missing = whole - volumes.sum()
    shares = volumes**2 if missing > 0.0 else volumes
    return volumes + missing * shares / shares.sum()


def remove_ragdoll(scene: Scene, rig: Object) -> None:
    _check(scene, rig)
    for name in parts_of(rig):
        settings = rig.pose.bones[name].springworks
        if is_limb(rig, name):
            settings.body.role, settings.body.collision_shape = "NONE", "NONE"
        settings.ragdoll.is_part = False


def make_ragdoll(
    scene: Scene, rig: Object, most: int, chosen: Collection[str] | None, mass: float, release: int
) -> str:
    """Of the `chosen` bones, or else of the main ones. A `mass` of 0 is that of as much water.

    Returns what to tell the user.
    """
    _check(scene, rig)
    scale = abs(rig.matrix_world.determinant()) ** (1 / 3) * timeline_of(scene, 1.0).metres_per_unit
    if not 0.0 < scale < math.inf:
        raise Refusal(f'"{rig.name}" has a scale of zero. Give it a size along every axis.')
    skin, has_skin = _read_skin(scene, rig)
    parents = parents_among(rig, skin.bones())
    limbs = _main_limbs(rig, skin, parents, most) if chosen is None else set(parents) & set(chosen)
    if not 0 < len(limbs) <= MOST_LIMBS:
        raise Refusal(
            f'{len(limbs)} of the selected bones of "{rig.name}" move its skin, and a ragdoll '
            f"takes 1 to {MOST_LIMBS}. Select its main deforming bones."
        )
    leader, bones = leaders(parents, limbs), rest_bones(rig)
    groups = {n: [other for other in parents if leader[other] == n] for n in parents if n in limbs}
    for name, group in groups.items():
        if not len(skin.patch(group).corners):
            skin.stand_in_for(bones[name])
    patches = {name: skin.patch(group) for name, group in groups.items()}
    capsules = {name: fit_capsule(patch) for name, patch in patches.items()}
    volumes = np.array([patch.volume for patch in patches.values()]) * scale**3
    thickest = max(capsule.radius for capsule in capsules.values())
    if not volumes.sum() > 1e-6 * (thickest * scale) ** 3:
        raise Refusal(f'The skin of "{rig.name}" is flat, so it has no mass. Give it a thickness.')
    whole = skin.patch([name for name in parents if leader[name]]).volume * scale**3
    volumes = _filled_up(volumes, whole)
    volumes = np.maximum(volumes, _LIGHTEST * volumes.sum())
    masses = volumes * (mass / volumes.sum() if mass else 1000.0)

    radii = np.maximum([capsule.radius for capsule in capsules.values()], _THINNEST * thickest)
    spins = dict(zip(capsules, (masses * radii**2 / 2).tolist(), strict=True))

    remove_ragdoll(scene, rig)
    for name in parents:
        rig.pose.bones[name].springworks.ragdoll.is_part = True
    for (name, capsule), own_mass, radius in zip(capsules.items(), masses, radii, strict=True):
        settings, inwards = (
            rig.pose.bones[name].springworks,
            np.array(bones[name].matrix_local.inverted_safe()),
        )
        ends = capsule.ends @ inwards[:3, :3].T + inwards[:3, 3]
        settings.use_ends, (settings.end_a, settings.end_b) = True, ends
        settings.radius = radius
        body = settings.body
        body.role, body.collision_shape, body.friction = "DYNAMIC", "CAPSULE", _FRICTION
        body.mass_from, body.mass = "MASS", own_mass
        if above := leader.get(parents[name]) or parents[name]:
            reach = (ends.mean(axis=0) ** 2).sum() + np.ptp(ends, axis=0).max() ** 2 / 12
            most_damping = _QUICKEST * min(spins[name], spins.get(above, math.inf))
            damping = min(_SLOWING * own_mass * (reach + radius**2), most_damping)
            settings.ragdoll.damping = damping * scale**2
            for setting, value in guess_limits(bones[name], bones[above]).items():
                setattr(settings.ragdoll, setting, value)
    rig.springworks.ragdoll.release_frame = release
    count = f"{len(limbs)} {'body' if len(limbs) == 1 else 'bodies'}"
    source = "its skin" if has_skin else "its bones, since no mesh is weighted to them"
    return f"Made a ragdoll of {count} and {masses.sum():,.4g} kg, sized from {source}"
