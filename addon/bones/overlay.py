"""Draws the capsules of spring bones, and the cones of their angle limits."""

from __future__ import annotations

import numpy as np
from bpy.types import Context, Object

from ..bridge.digests import bulk
from ..bridge.rotations import to_matrices
from ..runtime.session import sessions
from ..views.canvas import MANY, Canvas, faded, segments_of
from .capsules import outline
from .feature import spring_bones_of
from .poses import split

_CAPSULE, _LIMIT = (0.35, 0.75, 1.0, 0.75), (1.0, 0.6, 0.2, 0.9)
_CONE_LENGTH = 0.6  # of the bone
_ROUND = np.linspace(0.0, 2 * np.pi, 17)
_TO_BONE = [0, 2, 1]  # a capsule's axis is Z, and a bone's is Y


def _world_matrices(armature: Object, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """And the bones' lengths at rest."""
    bones = armature.pose.bones
    rows = [bones.find(name) for name in names]
    posed = bulk(bones, "matrix", 16).reshape(-1, 4, 4)[rows].swapaxes(1, 2)
    lengths = [bones[row].bone.length for row in rows]
    return np.array(armature.matrix_world) @ posed, np.array(lengths)


def capsule_lines(
    heads: np.ndarray, turns: np.ndarray, lengths: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    ball = outline(1.0, 0.0)[..., _TO_BONE]
    shaft = outline(0.0, 1.0)[..., _TO_BONE] + (0.0, 0.5, 0.0)
    if len(heads) > MANY:
        ball, shaft = ball[:2, ::2], shaft[:2, ::2]
    own = np.multiply.outer(radii, ball) + np.multiply.outer(lengths, shaft)
    own = np.concatenate([own, own[:, :, :1]], axis=2)
    return segments_of(own @ turns.swapaxes(1, 2)[:, None] + heads[:, None, None])


def cone_lines(
    heads: np.ndarray, turns: np.ndarray, lengths: np.ndarray, angles: np.ndarray
) -> np.ndarray:
    """`turns` are the animated ones, against each bone's simulated parent."""
    across, along = np.sin(angles)[:, None], np.cos(angles)[:, None] + 0.0 * _ROUND
    rims = np.stack([across * np.cos(_ROUND), along, across * np.sin(_ROUND)], axis=2)
    rims = (_CONE_LENGTH * lengths[:, None, None] * rims) @ turns.swapaxes(1, 2) + heads[:, None]
    spokes = np.stack(np.broadcast_arrays(heads[:, None], rims[:, :-1:4]), axis=2)
    return np.concatenate([segments_of(rims), spokes.reshape(-1, 2, 3)])


def _unbending(bends: np.ndarray) -> np.ndarray:
    halves = np.linalg.norm(bends, axis=1, keepdims=True) / 2
    return to_matrices(np.hstack([np.cos(halves), -bends / 2 * np.sinc(halves / np.pi)]))


def draw(canvas: Canvas, context: Context) -> None:
    scene = context.scene
    session = sessions.get(scene.session_uid)
    if session is None or session.plan is None:
        return
    feature, view = spring_bones_of(scene), scene.springworks.view
    layout, described = feature.layout, feature.described
    if layout is None or not described:
        return
    for uid, armature in layout.armatures.items():
        numbers = layout.of(uid)
        names = [layout.springs[number].name for number in numbers]
        if armature.mode == "EDIT" or not armature.visible_get() or not names:
            continue
        matrices, lengths = _world_matrices(armature, names)
        (turns, shapes), heads = split(matrices[:, :3, :3]), matrices[:, :3, 3]
        lengths = lengths * shapes[:, 1, 1]
        own = [described[layout.springs[number].chain] for number in numbers]
        collides = np.array([bool(chain.collision_groups) for chain in own])
        if view.show_shapes and collides.any():
            radii = feature.radii()[numbers] / session.plan.timeline.metres_per_unit
            parts = (part[collides] for part in (heads, turns, lengths, radii))
            canvas.lines(capsule_lines(*parts), faded(_CAPSULE, 1.0 if len(own) <= MANY else 0.4))
        angles = np.array([chain.angle_limit for chain in own], dtype=float)
        if view.show_joints and (limited := ~np.isnan(angles)).any():
            if feature.shown is not None:
                turns = turns @ _unbending(feature.shown.bends[numbers])
            parts = (part[limited] for part in (heads, turns, lengths, angles))
            canvas.lines(cone_lines(*parts), _LIMIT, 1.2)
