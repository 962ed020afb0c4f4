"""A mesh that follows bodies, with a bone for each vertex."""

import numpy as np
from bpy.types import Depsgraph, NodesModifier, Object

from ...bridge.digests import bulk
from ...bridge.values import Array
from ...problems import Refusal
from .armatures import Motion

BONE = "Springworks Vertex"


def best_turns(rest: Array, moved: Array) -> Array:
    """The rotations (n, 3, 3) that best take arms (k, 3) to arms (n, k, 3), after Kabsch."""
    left, _, right = np.linalg.svd(np.swapaxes(moved, 1, 2) @ rest)
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    return left @ right


class RiggedMesh:
    def __init__(self, obj: Object, modifier: NodesModifier, bodies: list[Object]) -> None:
        if len(bodies) != len(obj.data.vertices):
            raise Refusal(
                f'"{obj.name}" has {len(obj.data.vertices):,} vertices but follows '
                f"{len(bodies):,} bodies. Rig it again, or turn off its modifier {modifier.name}."
            )
        self.obj, self.modifier, self.bodies = obj, modifier, bodies
        self.worlds: list[Array] = []
        self._points: list[Array] = []

    def follow(self, graph: Depsgraph) -> None:
        world = self.obj.evaluated_get(graph).matrix_world
        back = np.array(world.inverted_safe())
        places = np.array([o.evaluated_get(graph).matrix_world.translation for o in self.bodies])
        self.worlds.append(np.array(world))
        self._points.append(places @ back[:3, :3].T + back[:3, 3])

    def motions(self) -> list[Motion]:
        """In the object's space. A bone turns with its vertex's edges, so that normals do."""
        rest = bulk(self.obj.data.vertices, "co", 3).astype(np.float64)
        edges, points = bulk(self.obj.data.edges, "vertices", 2, np.int32), np.array(self._points)
        around: list[list[int]] = [[number] for number in range(len(rest))]
        for a, b in edges.tolist():
            around[a].append(b)
            around[b].append(a)
        length = 0.25 * float(np.median(np.linalg.norm(np.diff(rest[edges], axis=1), axis=2))) or 1
        found = []
        for number, near in enumerate(around):
            heads = points[:, number]
            turns = best_turns(rest[near] - rest[number], points[:, near] - heads[:, None])
            found.append(Motion(f"{BONE} {number}", rest[number], length, heads, turns))
        return found
