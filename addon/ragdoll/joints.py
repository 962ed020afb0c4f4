"""A ragdoll's joints: pivots from the pose at its release, and angles from its rest pose."""

from __future__ import annotations

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..bones.holders import distances_to
from ..bridge.adapter import BoneBody
from ..bridge.dependencies import own_node
from ..bridge.plan import Plan
from ..bridge.rotations import carry, from_vectors, rotation_part, to_matrices, to_quaternions
from ..bridge.survey import End
from ..engine import pc

_ROOM = 1e-3  # radians left beyond a released pose that lies outside its limits
_ALONG = np.linspace(0.0, 1.0, 17)[:, None]


class Pivot(NamedTuple):
    """A joint as it is simulated. The first three are in the space of the bone above."""

    point: np.ndarray
    axes: np.ndarray  # those of the limb's bone, when it lies in the middle of its cone
    above: BoneBody
    joint: pc.Joint


def release_of(plan: Plan, limb: BoneBody) -> float:
    body = limb.springworks.body
    return max(body.release_frame if body.use_release else -math.inf, plan.timeline.start)


def _joint_axes(bone_axes: np.ndarray) -> np.ndarray:
    """A rotation whose Z lies along a bone, however that is scaled or mirrored."""
    z = bone_axes[:, 1] / np.linalg.norm(bone_axes[:, 1])
    y = np.cross(z, bone_axes[:, 0])
    y /= np.linalg.norm(y)
    return np.column_stack([np.cross(y, z), y, z])


def _swing_and_twist(turn: np.ndarray) -> tuple[float, float]:
    swing = math.acos(min(max(turn[2, 2], -1.0), 1.0))
    return swing, math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])


def join(plan: Plan, limb: BoneBody, above: BoneBody) -> Pivot:
    """`above` holds it by its animation, unless it is a body."""
    values, unit, settings = plan.values, plan.timeline.metres_per_unit, limb.springworks.ragdoll
    frame = max(release_of(plan, bone) for bone in (limb, above) if bone in plan.figures)
    worlds = np.array([values.world_at(own_node(bone), frame) for bone in (above, limb)])
    point = carry(np.linalg.pinv(worlds[0]), worlds[1, :3, 3])
    rests = [np.array(bone.pose_bone.bone.matrix_local)[:3, :3] for bone in (above, limb)]
    axes = rests[0].T @ rests[1] @ to_matrices(from_vectors(np.array(settings.lean)))
    parts, frames, turns = [], [], []
    for bone, world, at, own in zip(
        (above, limb), worlds, (point, np.zeros(3)), (axes, np.eye(3)), strict=True
    ):
        turn = rotation_part(world[None, :3, :3])[0]
        if figure := plan.figures.get(bone):
            centre = carry(world, figure.centre)
            parts.append(figure.body)
            arm = turn.T @ (carry(world, at) - centre) * unit
        else:
            parts.append(plan.anchor(End(bone.armature, bone.bone, None), at, turning=True))
            arm = np.zeros(3)
        turns.append(_joint_axes(world[:3, :3] @ own))
        frames.append((arm.tolist(), to_quaternions(turn.T @ turns[-1]).tolist()))
    swing, twist = _swing_and_twist(turns[0].T @ turns[1])
    least, greatest = settings.twist_limits
    if np.linalg.det(worlds[1]) < 0:
        least, greatest = -greatest, -least
    joint = pc.Joint(
        "ball",
        *parts,
        name=limb.name,
        frames=frames,
        cone=settings.cone,
        twist_limits=(least, greatest),
        stiffness=settings.stiffness,
        damping=settings.damping,
    )
    joint.check()
    if swing > settings.cone - _ROOM:
        joint.cone = min(swing + _ROOM, math.pi)
    joint.twist_limits = (min(least, twist - _ROOM), max(greatest, twist + _ROOM))
    plan.add(joint)
    return Pivot(point, axes, above, joint)


def _capsule(plan: Plan, limb: BoneBody) -> tuple[np.ndarray, float]:
    """Its ends and radius in the world, at its release."""
    world, (ends, radius) = plan.values.world_at(own_node(limb), release_of(plan, limb)), limb.rod
    return ends @ world[:3, :3].T + world[:3, 3], radius * abs(np.linalg.det(world)) ** (1 / 3)


def keep_apart(plan: Plan, limbs: list[BoneBody], only_overlapping: bool) -> None:
    """Limbs that overlap as they are released would be pushed apart against their joints."""
    capsules = {limb: _capsule(plan, limb) for limb in limbs}
    for a, b in combinations(limbs, 2):
        (ends, radius), (others, other_radius) = capsules[a], capsules[b]
        gap = distances_to(ends[0] + _ALONG * (ends[1] - ends[0]), *others).min()
        if not only_overlapping or gap < 1.05 * (radius + other_radius):
            plan.scene.exclude_collision(plan.figures[a].body, plan.figures[b].body)
