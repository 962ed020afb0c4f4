"""A character's skin at rest, shared out among its bones, and the bulk of each share."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from bpy.types import Armature, Bone, Mesh, Object, Scene

from ..bones.capsules import skins_of
from ..bridge.dependencies import Node, Part
from ..bridge.digests import bulk
from ..bridge.point_caches import without_simulations
from ..bridge.sampling import Route, open_stage
from ..bridge.timeline import origin_of

_WELD = 1e-6  # of the skin's size: importers split vertices along seams
_ROD_SIDES = 8
_ROD_RADIUS = 0.15  # of the length


class Patch(NamedTuple):
    """Triangles in the armature's space."""

    corners: np.ndarray  # (triangles, 3, 3)
    volume: float


class Capsule(NamedTuple):
    ends: np.ndarray  # (2, 3): the centres of its caps
    radius: float


def _rims(edges: np.ndarray) -> list[int]:
    """For each edge, a number that it shares with those that it is connected to."""
    links: dict[int, int] = {}

    def top(vertex: int) -> int:
        while (above := links.setdefault(vertex, vertex)) != vertex:
            links[vertex] = vertex = links[above]
        return vertex

    for a, b in edges.tolist():
        links[top(a)] = top(b)
    return list(map(top, edges[:, 0].tolist()))


def enclosed_volume(points: np.ndarray, triangles: np.ndarray) -> float:
    """With each hole closed by a fan, so that neighbouring patches share the cut between them."""
    edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).astype(np.int64)
    rim = edges[~np.isin(edges @ (len(points), 1), edges @ (1, len(points)))]
    _, holes = np.unique(np.array(_rims(rim), dtype=int), return_inverse=True)
    middles = np.zeros((len(rim), 3))
    np.add.at(middles, holes, points[rim[:, 0]])
    middles = middles[holes] / np.bincount(holes, minlength=1)[holes, None]
    fans = np.stack([points[rim[:, 1]], points[rim[:, 0]], middles], axis=1)
    corners = np.concatenate([points[triangles], fans])
    return abs(float(np.linalg.det(corners - corners[0, 0]).sum())) / 6


def _owners(
    obj: Object, mesh: Mesh, triangles: np.ndarray, names: list[str]
) -> tuple[np.ndarray, list[int]]:
    """For each triangle, the bone that moves it most, or −1. Also all bones that move any."""
    if obj.parent_type == "BONE" and obj.parent_bone in names:
        number = names.index(obj.parent_bone)
        return np.full(len(triangles), number), [number]
    numbers = {g.index: names.index(g.name) for g in obj.vertex_groups if g.name in names}
    rows = [
        (vertex.index, numbers[entry.group], entry.weight)
        for vertex in mesh.vertices
        for entry in vertex.groups
        if entry.group in numbers and entry.weight > 0.0
    ]
    vertices, bones, weights = np.reshape(rows, (-1, 3)).T
    owners, most = np.full(len(triangles), -1), np.zeros(len(triangles))
    for bone in (used := np.unique(bones).astype(int).tolist()):
        own = bones == bone
        pull = np.bincount(vertices[own].astype(int), weights[own], len(mesh.vertices))
        pull = pull[triangles].sum(axis=1)
        owners[pull > most], most = bone, np.maximum(most, pull)
    return owners, used


class Skin:
    """Of the named bones. With its modifiers, since a Mirror makes half of it."""

    def __init__(self, scene: Scene, rig: Object, names: list[str]) -> None:
        self._numbers = {name: number for number, name in enumerate(names)}
        self._meshes: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._used: set[int] = set()
        pinned = [o for o in rig.children if o.type == "MESH" and o.parent_type == "BONE"]
        objects = dict.fromkeys([*skins_of(scene, rig), *pinned])
        nodes = [Node(obj, Part.GEOMETRY) for obj in objects if obj.name in scene.objects]
        data = rig.data
        assert isinstance(data, Armature)
        shown, data.pose_position = data.pose_position, "REST"
        try:
            with (
                without_simulations(nodes) as roots,
                open_stage(scene, [*roots, Node(rig, Part.TRANSFORM)], Route.HELPER) as go,
            ):
                graph = go(origin_of(scene))
                inwards = rig.evaluated_get(graph).matrix_world.inverted_safe()
                for root in roots:
                    obj = root.owner.evaluated_get(graph)
                    self._add(obj, np.array(inwards @ obj.matrix_world), names)
        finally:
            data.pose_position = shown

    def _add(self, obj: Object, matrix: np.ndarray, names: list[str]) -> None:
        mesh = obj.to_mesh()
        triangles = bulk(mesh.loop_triangles, "vertices", 3, np.int32)
        points = bulk(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
        if len(triangles) and np.isfinite(points).all() and (size := np.ptp(points, 0).max()):
            cells = np.round(points / (_WELD * size)) + 0.0
            _, first, same = np.unique(cells, axis=0, return_index=True, return_inverse=True)
            welded = first[same.ravel()][triangles]
            owners, used = _owners(obj, mesh, triangles, names)
            self._meshes.append((points, welded, owners))
            self._used.update(used)
        obj.to_mesh_clear()

    def stand_in_for(self, bone: Bone) -> None:
        """Put a tube around a bone that has no patch."""
        matrix, length, number = np.array(bone.matrix_local), bone.length, self._numbers[bone.name]
        angles, k = np.linspace(0, 2 * np.pi, _ROD_SIDES, endpoint=False), np.arange(_ROD_SIDES)
        ring = _ROD_RADIUS * length * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
        points = np.vstack([ring, np.add(ring, (0, length, 0))]) @ matrix[:3, :3].T + matrix[:3, 3]
        beside = (k + 1) % _ROD_SIDES
        quads = np.column_stack([k, k + _ROD_SIDES, beside + _ROD_SIDES, beside])
        triangles = np.vstack([quads[:, :3], quads[:, [0, 2, 3]]])
        self._meshes.append((points, triangles, np.full(len(triangles), number)))
        self._used.add(number)

    def bones(self) -> list[str]:
        """Those that move it at all. Where others move it more, a bone's patch is empty."""
        return [name for name, number in self._numbers.items() if number in self._used]

    def patch(self, names: Collection[str]) -> Patch:
        numbers, corners, volume = (
            [self._numbers[name] for name in names],
            [np.zeros((0, 3, 3))],
            0.0,
        )
        for points, triangles, owners in self._meshes:
            if len(own := triangles[np.isin(owners, numbers)]):
                corners.append(points[own])
                volume += enclosed_volume(points, own)
        return Patch(np.concatenate(corners), volume)


def surface_points(patch: Patch) -> tuple[np.ndarray, np.ndarray]:
    """The middles of the edges, and areas by which they integrate a quadratic exactly."""
    a, b, c = patch.corners.swapaxes(0, 1)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) + 1e-30
    return np.vstack([a + b, b + c, c + a]) / 2, np.tile(areas / 6, 3)


def fit_capsule(patch: Patch) -> Capsule:
    """Along the patch's longest spread, as thick as it is on average, and no longer than it."""
    points, areas = surface_points(patch)
    weights = areas / areas.sum()
    centre = weights @ points
    offsets = points - centre
    axis = np.linalg.eigh((offsets * weights[:, None]).T @ offsets)[1][:, -1]
    heights = (patch.corners.reshape(-1, 3) - centre) @ axis
    low, high = heights.min(), heights.max()
    radius = float(weights @ np.linalg.norm(np.cross(offsets, axis), axis=1))
    half = max((high - low) / 2 - radius, 0.0)
    return Capsule(centre + np.outer((low + high) / 2 + np.array([-half, half]), axis), radius)
