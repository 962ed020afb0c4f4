"""Reading what an object looks like, with the extension and without."""

from contextlib import contextmanager

import bpy
import checkout
import numpy as np


def points_of(obj, frame=None, material=None):
    """The evaluated vertices in the world; only those of a material, if one is named."""
    if frame is not None:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh, world = shown.data, np.array(shown.matrix_world, dtype=np.float64)
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    if material:
        slots = [i for i, m in enumerate(mesh.materials) if m and material in m.name]
        faces = [face for face in mesh.polygons if face.material_index in slots]
        points = points[sorted({index for face in faces for index in face.vertices})]
    return points @ world[:3, :3].T + world[:3, 3]


def wire_of(points, sides=8):
    """The centre line of a swept wire, and its thickness at each point."""
    rings = points.reshape(-1, sides, 3)
    centres = rings.mean(axis=1)
    return centres, 2 * np.linalg.norm(rings - centres[:, None], axis=2).mean(axis=1)


def length_of(line):
    return np.linalg.norm(np.diff(line, axis=0), axis=1).sum()


def turns_of(line):
    """About the world's Z."""
    angles = np.unwrap(np.arctan2(line[:, 1], line[:, 0]))
    return (angles[-1] - angles[0]) / (2 * np.pi)


@contextmanager
def without_the_extension(folder):
    path = str(folder / "farm.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.preferences.addon_disable(module=checkout.MODULE)
    try:
        bpy.ops.wm.open_mainfile(filepath=path)
        yield bpy.data.objects
    finally:
        bpy.ops.preferences.addon_enable(module=checkout.MODULE)
