"""A link's look as skinned meshes: one for the whole link, and one for its stubs once broken."""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object
from mathutils import Matrix

from ...bridge.digests import bulk
from ...bridge.rotations import rotation_part
from ...bridge.values import Array
from ...runtime.recordings import Recording
from ...visuals.modifiers import hooked_ends
from ...visuals.states import look_frames
from ...visuals.styles import style_of
from .armatures import Motion
from .skinning import bone_motion, decompose, ring_starts, rings_of

_STUDIED = 10  # poses for each of time, length and the look's own measure
_TOLERANCE = 0.1  # of the wire's diameter


def _spread(values: Array) -> Array:
    """The numbers of a few that are spread evenly over the range of all."""
    wanted = np.linspace(values.min(), values.max(), _STUDIED)
    return np.abs(values - wanted[:, None]).argmin(axis=1)


class Part:
    """A look in those frames, by number, in which it has the same vertices."""

    def __init__(self, link: Object, recording: Recording, is_shown: Array) -> None:
        self.link, self.is_shown, self._recording = link, is_shown, recording
        numbers = np.flatnonzero(is_shown)
        measures = (numbers, recording.lengths[numbers], recording.measures[numbers])
        self._studied = set(numbers[np.concatenate(list(map(_spread, measures)))].tolist())
        self.mesh: Mesh | None = None
        self._poses: dict[int, Array] = {}
        self._ends: list[list[Matrix]] = []
        self._followed: list[Array] = []

    def _rings(self, graph: Depsgraph) -> Array:
        shown = self.link.evaluated_get(graph)
        world = np.array(shown.matrix_world, float)
        if self.mesh is None:
            self.mesh = bpy.data.meshes.new_from_object(shown)
            self.mesh.transform(shown.matrix_world)
            edges = bulk(self.mesh.edges, "vertices", 2, np.int32)
            self._starts = ring_starts(edges, len(self.mesh.vertices))
        points = bulk(shown.data.vertices, "co", 3) @ world[:3, :3].T + world[:3, 3]
        return rings_of(points, self._starts)

    def study(self, graph: Depsgraph, number: int) -> None:
        """The first pass over the frames."""
        self._ends.append(hooked_ends(self.link, graph))
        if number in self._studied:
            self._poses[number] = self._rings(graph)

    def fit(self) -> None:
        link, ends = self.link.springworks.link, np.array(self._ends, float)
        style, numbers = style_of(link) or "", list(self._poses)
        gaps = ends[:, 1, :3, 3] - ends[:, 0, :3, 3]
        if style == "Spiral":
            frames = rotation_part(ends[:, 0, :3, :3])
        else:
            frames = look_frames(style, self._recording.headings, gaps)
        self._turns = frames @ frames[numbers[0]].T
        poses = np.array(list(self._poses.values()))
        self._skin = decompose(poses, self._turns[numbers], link.wire * _TOLERANCE)
        self._poses, self._ends = {}, []

    def follow(self, graph: Depsgraph, number: int) -> None:
        """The second pass."""
        if self.is_shown[number]:
            self._followed.append(self._rings(graph)[[bone.ring for bone in self._skin.bones]])

    def weights(self) -> tuple[Array, Array]:
        """The two bones of each vertex, and the share of the second."""
        assert self.mesh is not None
        sizes = np.diff(self._starts, append=len(self.mesh.vertices))
        return self._skin.pairs.repeat(sizes, axis=0), self._skin.shares.repeat(sizes)

    def motions(self, names: Iterator[str]) -> list[Motion]:
        """Where the part is not shown, its bones shrink it into one point."""
        nearest = (np.cumsum(self.is_shown) - 1).clip(0)
        followed, found = np.array(self._followed)[nearest], []
        turns, length = self._turns[self.is_shown][nearest], self.link.springworks.link.radius
        is_shown = None if self.is_shown.all() else self.is_shown
        for bone, moved in zip(self._skin.bones, np.swapaxes(followed, 0, 1), strict=True):
            heads, own = bone_motion(bone, moved, turns)
            size = max(length, 1e-4 * np.abs(heads[0]).max(), 1e-4)  # Blender drops a shorter bone
            shown_at = np.where(self.is_shown[:, None], heads, followed[:, 0, 0])
            found.append(Motion(next(names), heads[0], size, shown_at, own, is_shown))
        return found


def parts_of(link: Object, recording: Recording) -> list[Part]:
    broken = recording.broken
    return [Part(link, recording, frames) for frames in (~broken, broken) if frames.any()]
