"""From the poses of spring bones to the values of their channels."""

import time
from collections.abc import Generator

import numpy as np
from bpy.types import Bone, Object, PoseBone, Scene
from mathutils import Matrix

from ..bake.continuity import channel_of, continuous
from ..bridge.animation import rotation_path
from ..bridge.dependencies import active_constraints
from ..bridge.features import Keys
from ..bridge.rotations import to_quaternions
from ..problems import Refusal
from .poses import inverted, split
from .runs import MOST_SAMPLES, Runs

_SLICE = 0.05  # seconds between reports of progress


def _converted(bone: Bone, matrices: np.ndarray, parents: np.ndarray, invert: bool) -> np.ndarray:
    """Between a bone's own space and its armature's, in every frame."""
    rest = bone.matrix_local
    above = bone.parent.matrix_local if bone.parent else Matrix.Identity(4)
    if bone.use_inherit_rotation and bone.inherit_scale == "FULL" and bone.use_local_location:
        spaces = parents @ np.linalg.inv(np.array(above, dtype=float)) @ np.array(rest)
        return (inverted(spaces) if invert else spaces) @ matrices
    return np.array(
        [
            bone.convert_local_to_pose(
                Matrix(own), rest, parent_matrix=Matrix(parent), parent_matrix_local=above,
                invert=invert,
            )
            for own, parent in zip(matrices.tolist(), parents.tolist(), strict=True)
        ]
    )  # fmt: skip


def _keys_of(
    bone: PoseBone, frames: np.ndarray, poses: np.ndarray, parents: np.ndarray
) -> tuple[Keys, np.ndarray]:
    """Also gives the poses that the keys reach. Channels hold no shear, but the tail is exact."""
    bases = _converted(bone.bone, poses, parents, invert=True)
    turns, shapes = split(bases[:, :3, :3])
    scales = np.diagonal(shapes, axis1=1, axis2=2)
    bases[:, :3, :3] = turns * scales[:, None]
    if bone.bone.use_connect:
        bases[:, :3, 3] = 0.0
    mode = bone.rotation_mode
    rotations = continuous(channel_of(to_quaternions(turns), mode), mode, np.zeros(1, dtype=int))
    values = {"location": bases[:, :3, 3], rotation_path(mode): rotations, "scale": scales}
    keys = Keys(
        bone.id_data,  # pyright: ignore[reportArgumentType]
        bone.name,
        {path: (frames, rows) for path, rows in values.items()},
        tuple(constraint.name for constraint in active_constraints(bone)),
    )
    return keys, _converted(bone.bone, bases, parents, invert=False)


def all_keys(
    scene: Scene, runs: Runs, frames: np.ndarray, armatures: list[Object]
) -> Generator[float, None, list[Keys]]:
    """For the spring bones of some armatures. Yields the share done now and then."""
    layout, count = runs.setup.layout, len(frames)
    if count * len(layout.springs) > MOST_SAMPLES:
        raise Refusal(
            f"{len(layout.springs):,} spring bones × {count:,} keys is past the limit "
            f"of {MOST_SAMPLES:,}. Bake fewer frames, or use a larger step."
        )
    while not runs.reach(
        scene, runs.poses.grid.place(frames[-1].item()), time.monotonic() + _SLICE
    ):
        yield 0.0
    matrices = np.zeros((count, len(layout.springs), 4, 4))
    bases = np.empty((count, layout.trees, 4, 4))
    matrices[..., 3, 3], reported = 1.0, time.monotonic()
    for row, frame in enumerate(frames.tolist()):
        matrices[row, :, :3] = runs.picture(scene, frame).matrices
        bases[row] = runs.bases(scene, frame)
        if time.monotonic() > reported + _SLICE:
            yield 0.5 * row / count
            reported = time.monotonic()
    found = []
    for number in sorted(n for obj in armatures for n in layout.of(obj.session_uid)):
        spring, base = layout.springs[number], bases[:, runs.poses.skeleton.tree[number]]
        parents = base if spring.parent < 0 else matrices[:, spring.parent]
        wanted = base @ matrices[:, number]
        keys, matrices[:, number] = _keys_of(layout.bone(spring), frames, wanted, parents)
        found.append(keys)
        if time.monotonic() > reported + _SLICE:
            yield 0.5 + 0.5 * number / len(layout.springs)
            reported = time.monotonic()
    return found
