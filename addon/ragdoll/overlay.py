"""Draws the cones and twist limits of ragdolls. Their capsules are collision shapes."""

from __future__ import annotations

import numpy as np
from bpy.types import Context

from ..bones.overlay import cone_lines
from ..bridge.rotations import carry, unit_columns
from ..views.canvas import Canvas, segments_of
from ..views.rig import session_to_draw
from .feature import Ragdolls

_CONE, _TWIST = (1.0, 0.6, 0.2, 0.9), (0.8, 0.55, 1.0, 0.9)
_SIZE = 2.0  # in radii of the limb


def twist_lines(head: np.ndarray, axes: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """A sector about the bone, in which its X may lie."""
    angles = np.linspace(*limits, 9)
    rim = head + np.column_stack([np.cos(angles), 0 * angles, -np.sin(angles)]) @ axes.T
    return segments_of(np.vstack([head, rim, head])[None])


def draw(canvas: Canvas, context: Context) -> None:
    session = session_to_draw(context.scene)
    if session is None or not context.scene.springworks.view.show_joints:
        return
    ragdolls = next(feature for feature in session.features if isinstance(feature, Ragdolls))
    cones, sectors = [], []
    for limb, pivot in ragdolls.pivots.items():
        rig = limb.armature
        if rig.mode != "EDIT" and rig.visible_get() and limb.bone in rig.pose.bones:
            world = np.array(pivot.above.matrix_world)
            head, axes = carry(world, pivot.point), world[:3, :3] @ pivot.axes * limb.rod[1]
            size = _SIZE * np.linalg.norm(axes[:, 1])
            cones.append((head, unit_columns(axes), size, pivot.joint.cone))
            sectors.append(twist_lines(head, axes, pivot.joint.twist_limits))
    if cones:
        canvas.lines(cone_lines(*map(np.array, zip(*cones, strict=True))), _CONE, 1.2)
        canvas.lines(np.concatenate(sectors), _TWIST)
