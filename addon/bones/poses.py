"""The animated poses of spring bones, sampled ahead. Holds numbers only, so it outlives undo."""

from __future__ import annotations

import math
import time
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, PoseBone, Scene

from ..bridge.dependencies import Node, active_constraints
from ..bridge.digests import bulk
from ..bridge.evaluation import on_main_thread
from ..bridge.rotations import to_quaternions
from ..bridge.sampling import Route, open_stage
from ..bridge.shadow import unposed
from ..engine import chains
from .layout import Layout

_BATCH = 16  # samples that are converted at once
_SHEARED = 1e-4
_ASIDE = np.array([[0.0, 0.0, 1.0], [0.0, 0.0, 0.0], [-1.0, 0.0, 0.0]])


class Grid(NamedTuple):
    """The frames of the samples. A loop's samples end where they began."""

    first: float
    spacing: float
    period: int | None

    def place(self, frame: float) -> float:
        place = (frame - self.first) / self.spacing
        return round(place) if abs(place - round(place)) < 1e-4 else place

    def frame(self, place: float) -> float:
        return self.first + place * self.spacing


def _unit(vectors: np.ndarray, fallback: tuple[float, ...] | np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.where(lengths > 1e-12, vectors / np.maximum(lengths, 1e-12), fallback)


def split(linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A rotation that has its Y along the bone, and what is left: scale, mirroring and shear."""
    y = _unit(linear[..., 1], (0.0, 1.0, 0.0))
    z = _unit(np.cross(linear[..., 0], y), _unit(y @ _ASIDE, (0.0, 0.0, 1.0)))
    turns = np.stack([np.cross(y, z), y, z], axis=-1)
    return turns, turns.swapaxes(-1, -2) @ linear


def inverted(matrices: np.ndarray) -> np.ndarray:
    """Of 3 × 3 or affine matrices, by cofactors, since LAPACK would wake threads for each.

    A matrix that flattens things has no inverse, and any will do in its place.
    """
    rows, found = matrices[..., :3, :3], matrices.astype(float)
    cofactors = np.cross(rows[..., [1, 2, 0], :], rows[..., [2, 0, 1], :])
    volumes = (cofactors[..., :1, :] * rows[..., :1, :]).sum(axis=-1, keepdims=True)
    found[..., :3, :3] = np.eye(3)
    linear = found[..., :3, :3]
    np.divide(cofactors.swapaxes(-1, -2), volumes, out=linear, where=np.abs(volumes) > 1e-30)
    found[..., :3, 3:] = -linear @ matrices[..., :3, 3:]
    return found


def _has_parents_shape(bone: PoseBone) -> bool:
    inherits = bone.bone.use_inherit_rotation and bone.bone.inherit_scale == "FULL"
    return inherits and not active_constraints(bone)


class Sample(NamedTuple):
    """What the core's animation lacks. A base is the bone or armature that a root hangs from."""

    shapes: np.ndarray  # of the bones, as `split` leaves them
    root_turns: np.ndarray  # quaternions, from the base's own rotation
    root_heads: np.ndarray
    unshaping: np.ndarray  # the inverse of the base's shape
    bases: np.ndarray  # in their armatures


class _Rows(NamedTuple):
    """Where one armature's numbers come from, and where they go."""

    uid: int
    bones: np.ndarray  # among its pose bones. The armature itself comes after the last
    rows: np.ndarray  # the spring bones, then the trees' bases, then their topmost bones


class Poses:
    def __init__(self, layout: Layout, grid: Grid, unit: float) -> None:
        self.grid, self._unit, springs = grid, unit, layout.springs
        self.skeleton = chains.Skeleton([chains.Bone(s.name, s.parent, s.chain) for s in springs])
        self.animation = chains.Animation(self.skeleton, splits_frames=grid.spacing < 0.75)
        self._samples: list[Sample] = []
        self.sheared = np.zeros(len(springs), dtype=bool)
        self.vanished: dict[int, float] = {}  # bones of no length, and the first such frame
        self._lengths = np.array([layout.bone(spring).bone.length for spring in springs])
        self._inherits = np.array([_has_parents_shape(layout.bone(s)) for s in springs])
        roots = springs[: layout.trees]
        wanted = [(s.uid, s.name) for s in springs] + [(s.uid, s.base) for s in roots]
        wanted += [(s.uid, s.top) for s in roots]
        self._rows, self._width = [], len(wanted)
        for uid, armature in layout.armatures.items():
            index = {name: i for i, name in enumerate([*armature.pose.bones.keys(), ""])}
            rows = [row for row, (owner, _) in enumerate(wanted) if owner == uid]
            self._rows.append(
                _Rows(uid, np.array([index[wanted[r][1]] for r in rows]), np.array(rows))
            )

    def __len__(self) -> int:
        return len(self._samples)

    def extend(
        self,
        scene: Scene,
        layout: Layout,
        stage: tuple[list[Node], Route, bool],
        count: int,
        deadline: float = math.inf,
    ) -> None:
        is_apart = stage[1] is Route.HELPER and on_main_thread()
        with (
            unposed(layout.armatures.values() if is_apart else ()),
            open_stage(scene, *stage) as go,
        ):
            batch = []
            for place in range(len(self), count):
                batch.append(self._read(layout, go(self.grid.frame(place))))
                is_late = time.monotonic() > deadline
                if is_late or place == count - 1 or len(batch) == _BATCH:
                    self._add(np.nan_to_num(np.array(batch), posinf=0.0, neginf=0.0))
                    batch = []
                if is_late:
                    break

    def _read(self, layout: Layout, graph: Depsgraph) -> np.ndarray:
        """Matrices in the world, and then those of the bases in their armatures."""
        found = np.empty((2, self._width, 4, 4))
        for uid, bones, rows in self._rows:
            armature = layout.armatures[uid].evaluated_get(graph)
            posed = bulk(armature.pose.bones, "matrix", 16).reshape(-1, 4, 4)
            posed = np.concatenate([posed, np.eye(4)[None]])[bones].swapaxes(1, 2)
            found[0, rows], found[1, rows] = np.array(armature.matrix_world) @ posed, posed
        count, trees = self.skeleton.count, self.skeleton.trees
        return np.concatenate([found[0], found[1, count : count + trees]])

    def _add(self, matrices: np.ndarray) -> None:
        count, trees = self.skeleton.count, self.skeleton.trees
        places = matrices[..., :3, 3]
        turns, shapes = split(matrices[:, : count + trees, :3, :3])
        lengths = shapes[:, :count, 1, 1] * self._lengths * self._unit
        for place, bone in zip(*np.nonzero(lengths < chains.SHORTEST), strict=True):
            self.vanished.setdefault(int(bone), self.grid.frame(len(self) + place))
        tops = places[:, count + trees : count + 2 * trees]
        quaternions = to_quaternions(turns[:, :count])
        self.animation.extend(
            places[:, :count] * self._unit, quaternions, lengths, tops * self._unit
        )

        unturning = turns[:, count:].swapaxes(-1, -2)
        arms = places[:, :trees] - places[:, count : count + trees]
        parts = (
            shapes[:, :count].astype(np.float32),
            to_quaternions(unturning @ turns[:, :trees]),
            (unturning @ arms[..., None])[..., 0],
            inverted(shapes[:, count:]),
            matrices[:, -trees:].copy(),
        )
        self._samples += map(Sample, *parts)
        # A bone can be sheared against its base if it or anything above it is unevenly scaled.
        sizes = np.abs(shapes)
        uneven = np.abs(sizes[..., 1, 1, None, None] * np.eye(3) - sizes).max(axis=(2, 3))
        is_off = (uneven > _SHEARED * sizes.max(axis=(2, 3))).any(axis=0)
        self.sheared |= is_off[:count] | is_off[count:][self.skeleton.tree]

    def at(self, place: float) -> Sample:
        period = self.grid.period
        number, share = divmod(place % period if period else max(place, 0.0), 1.0)
        before = self._samples[int(number)]
        if not share:
            return before
        after = self._samples[(int(number) + 1) % (period or len(self))]
        signs = np.sign((before.root_turns * after.root_turns).sum(axis=1, keepdims=True) + 1e-9)
        after = after._replace(root_turns=after.root_turns * signs)
        return Sample(*(a + share * (b - a) for a, b in zip(before, after, strict=True)))

    def against_bases(self, pose: chains.Pose, place: float) -> np.ndarray:
        """Each bone's matrix (n, 3, 4) in the space of its base.

        So a chain stays on its character exactly, between samples too.
        """
        sample, tree = self.at(place), self.skeleton.tree
        inwards = chains.matrices_of(sample.root_turns) @ pose.root_turns.swapaxes(1, 2)
        found = np.empty((len(tree), 3, 4))
        found[:, :, :3] = pose.turns @ sample.shapes
        found[:, :, 1] *= pose.stretch[:, None]
        found[:, :, 3] = (pose.heads - pose.heads.take(tree, axis=0)) / self._unit
        found = (sample.unshaping @ inwards).take(tree, axis=0) @ found
        found[:, :, 3:] += (sample.unshaping @ sample.root_heads[..., None]).take(tree, axis=0)
        if self.sheared.any() or (pose.stretch[self.skeleton.trees :] != 1.0).any():
            self._inherit_shear(found[:, :, :3])
        return found

    def _inherit_shear(self, linear: np.ndarray) -> None:
        """Give bones the shapes that their channels could, so that a bake equals the preview.

        A bone that turns under a stretched parent is sheared by it. Heads and tails do not move.
        """
        for bones, parents in ((slice(self.skeleton.trees), None), *self.skeleton.levels):
            above = np.eye(3) if parents is None else linear[parents]
            turns, shapes = split(inverted(above) @ linear[bones])
            reached = above @ (turns * np.diagonal(shapes, axis1=1, axis2=2)[:, None])
            np.copyto(linear[bones], reached, where=self._inherits[bones, None, None])
