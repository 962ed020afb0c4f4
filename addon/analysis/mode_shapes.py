"""A mode as a moving wireframe over the viewport. No object is touched."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from bpy.types import Mesh

from ..bridge.adapter import Body, BoneBody
from ..bridge.plan import Plan
from ..engine import analysis, pc

_MOST_EDGES = 40_000  # in all; a body with more than its share is drawn as its box
_BOX = [
    (0, 1),
    (1, 2),
    (2, 3),
    (3, 0),
    (4, 5),
    (5, 6),
    (6, 7),
    (7, 4),
    *((n, n + 4) for n in range(4)),
]
_SWING = 0.12  # of the rig's size
_WIDEST_TURN = 0.5


def _edges(obj: Body, most: int) -> np.ndarray:
    """(edges, 2, 3) in the object's space."""
    if isinstance(obj, BoneBody):
        return np.array([[(0, 0, 0), (0, obj.pose_bone.bone.length, 0)]])
    mesh = obj.data
    if isinstance(mesh, Mesh) and 0 < len(mesh.edges) <= most:
        points, ends = np.empty(3 * len(mesh.vertices), "f4"), np.empty(2 * len(mesh.edges), "i4")
        mesh.vertices.foreach_get("co", points)
        mesh.edges.foreach_get("vertices", ends)
        return points.reshape(-1, 3)[ends.reshape(-1, 2)]
    corners = np.array(obj.bound_box)
    if corners.any():
        return corners[np.array(_BOX)]
    return np.stack([-np.eye(3), np.eye(3)], axis=1) * obj.empty_display_size


def _turned(points: np.ndarray, half_cosine: np.ndarray, half_sines: np.ndarray) -> np.ndarray:
    """By quaternions, given as their two parts."""
    return points + 2 * np.cross(half_sines, np.cross(half_sines, points) + half_cosine * points)


class ModeShapes:
    """Segments have ends that each ride on a body; the last body stands for all anchors."""

    def __init__(self, plan: Plan, modes: analysis.Modes, bodies: list[pc.Body]) -> None:
        self._unit = unit = plan.timeline.metres_per_unit
        number: dict[object, int] = {body: n for n, body in enumerate(bodies)}
        poses = np.array([*map(modes.rest_pose, bodies), (0, 0, 0, 1, 0, 0, 0)])
        motions = [np.hstack([modes.shift(body), modes.turn(body)]) for body in bodies]
        self._motions = np.stack([*motions, 0 * motions[0]], axis=1)
        arms, riders = [], []
        for figure in plan.figures.values():
            if figure.body in number:
                edges = _edges(figure.obj, _MOST_EDGES // len(bodies))
                arms.append((edges - figure.centre) @ figure.stretch.T * unit)
                riders.append(np.full((len(edges), 2), number[figure.body]))
        self.body_edges = sum(map(len, arms))
        links = (link for link in plan.links.values() if not link.twist)
        lines = [((link.a, link.point_a), (link.b, link.point_b)) for link in links]
        for rope in plan.ropes.values():
            lines += pairwise(point[:2] for point in rope.points)
        for ends in lines:
            if any(end in number for end, _ in ends):
                arms.append([[p if end in number else modes.rest_pose(end)[:3] for end, p in ends]])
                riders.append([[number.get(end, -1) for end, _ in ends]])
        self._riders = np.concatenate(riders)
        own = poses[self._riders]
        self._centres = own[..., :3]
        self._arms = _turned(np.concatenate(arms), own[..., 3:4], own[..., 4:])
        self._size = float(np.ptp((self._centres + self._arms).reshape(-1, 3), axis=0).max())

    def segments(self, mode: int, swing: float) -> np.ndarray:
        """(segments, 2, 3) in the world, bodies first, at a swing from −1 to 1."""
        motion = self._motions[mode]
        shifts, turns = np.linalg.norm(motion.reshape(-1, 2, 3), axis=2).max(axis=0)
        motion = motion * swing / max(shifts / (_SWING * self._size), turns / _WIDEST_TURN)
        angles = np.linalg.norm(motion[:, 3:], axis=1, keepdims=True)
        cosines, sines = np.cos(angles / 2), motion[:, 3:] * np.sinc(angles / (2 * np.pi)) / 2
        arms = _turned(self._arms, cosines[self._riders], sines[self._riders])
        return (self._centres + motion[self._riders, :3] + arms) / self._unit
