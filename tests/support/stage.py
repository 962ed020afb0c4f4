"""Building and reading scenes in the real bpy, through what a user has."""

import importlib
from pathlib import Path

import bpy
import checkout
import numpy as np

WEIGHT_AT = (0, 0, -3)


def inside(name):
    return importlib.import_module(f"{checkout.MODULE}.addon.{name}")


def session():
    return inside("runtime.session").session_of(bpy.context.scene)


def problems():
    """The messages in the panel, after a frame change."""
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    return [problem.message for problem in session().problems()]


def assign(settings, **values):
    for name, value in values.items():
        setattr(settings, name, value)


def cube(name, location=(0, 0, 0), size=1, **body):
    bpy.ops.mesh.primitive_cube_add(size=size, location=location)
    obj = bpy.context.object
    obj.name = name
    if body:
        assign(obj.springworks.body, **body)
    return obj


def empty(name, location=(0, 0, 0)):
    obj = bpy.data.objects.new(name, None)
    bpy.context.collection.objects.link(obj)
    obj.location = location
    return obj


def select(*objects):
    """The last one is active."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1] if objects else None


def join(a, b, kind="KELVIN_VOIGT", **settings):
    """Building a look's nodes takes longer than most tests, so those built first are reused."""
    kept, is_first = (
        Path(bpy.utils.resource_path("USER"), f"{kind}.blend"),
        not bpy.data.node_groups,
    )
    if is_first and kept.exists():
        with bpy.data.libraries.load(str(kept)) as (offered, taken):
            taken.node_groups = offered.node_groups
    select(b, a)
    assert bpy.ops.springworks.add_link(kind=kind) == {"FINISHED"}
    if is_first and not kept.exists():
        bpy.data.libraries.write(str(kept), set(bpy.data.node_groups))
    link = bpy.context.object
    assign(link.springworks.link, **settings)
    return link


def hang(kind="KELVIN_VOIGT", hook=None, **settings):
    """A weight 3 m under a hook, on k = 20 and c = 2 unless told otherwise."""
    hook, weight = hook or empty("Hook"), cube("Weight", WEIGHT_AT)
    return hook, weight, join(hook, weight, kind, **{"stiffness": 20, "damping": 2, **settings})


def tumbler():
    """A weight held by a corner, so that it swings and turns."""
    return hang(point_b=(0.5, 0.3, 0.5), damping=0.3)


def key(owner, path, keys, interpolation="BEZIER", index=-1):
    """`keys` maps frames to values. `path` starts at the datablock."""
    head, _, field = path.rpartition(".")
    holder = owner.path_resolve(head) if head else owner
    for frame, value in keys.items():
        if index < 0:
            setattr(holder, field, value)
        else:
            getattr(holder, field)[index] = value
        owner.keyframe_insert(path, frame=frame, index=index)
    found = [curve for curve in curves(owner) if curve.data_path == path]
    for curve in found:
        for point in curve.keyframe_points:
            point.interpolation = interpolation
        curve.update()
    return found


def curves(owner):
    return list(inside("compat").curves_of(owner.animation_data)) if owner.animation_data else []


def matrices(obj, frames):
    found, scene = [], bpy.context.scene
    for frame in frames:
        scene.frame_set(int(np.floor(frame)), subframe=frame - np.floor(frame))
        found.append(np.array(obj.matrix_world))
    return np.array(found, dtype=np.float64)


def path_of(obj, frames):
    return matrices(obj, frames)[:, :3, 3]


def seconds(frames):
    return (np.asarray(frames) - 1) / 24


def reopen(folder):
    path = str(folder / "scene.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    return bpy.data.objects


def live_and_baked(obj, frames):
    """The live matrices, once the bake is seen to give the same."""
    live = matrices(obj, frames)
    bpy.ops.springworks.bake(frame_end=int(max(frames)))
    np.testing.assert_allclose(matrices(obj, frames), live, rtol=0, atol=5e-6)
    bpy.ops.springworks.free_bake()
    return live
