"""Places where inputs can be evaluated at other frames than the one shown."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

import bpy
from bpy.types import ID, Depsgraph, Object, Scene
from mathutils import Matrix

from .animation import animated_paths, hides_animation, keyed_curves, rotation_path
from .bake_swap import baked_channels, wear_baked, wear_original
from .dependencies import Node, Part, active_constraints, pose_bone, posing_constraints
from .displacement import Pause, as_quaternion
from .point_caches import first_simulated_frame
from .timeline import remapping, set_frame

Stage = Callable[[float], Depsgraph]
"""Goes to a frame, and returns the dependency graph that is evaluated there."""

NO_SIZE = 1e-6  # what a scale of zero is sampled as

_stepping: list[None] = []
_is_main_thread = ContextVar("is_main_thread", default=False)  # each thread has its own value
_is_main_thread.set(True)  # Blender imports extensions on that thread


def is_stepping() -> bool:
    """Whether a frame change is one of ours, which the handlers must ignore."""
    return bool(_stepping)


def on_main_thread() -> bool:
    return _is_main_thread.get()


@contextmanager
def as_the_user_left_it(nodes: list[Node]) -> Iterator[None]:
    """Take simulated poses and baked keys off the objects among `nodes` for a while."""
    objects = list({node.owner: None for node in nodes if node.owner.id_type == "OBJECT"})
    with ExitStack() as undo:
        _stepping.append(None)
        undo.callback(_stepping.pop)
        undo.callback(Pause(objects).resume)
        for obj in filter(hides_animation, objects):
            for holder, path in baked_channels(obj):
                undo.callback(setattr, holder, path, getattr(holder, path)[:])
            undo.callback(wear_baked, obj, wear_original(obj))
        for constraint in [c for obj in objects for c in posing_constraints(obj) if not c.mute]:
            undo.callback(setattr, constraint, "mute", False)
            constraint.mute = True
        yield


def _depend_on(probe: Object, number: int, node: Node) -> None:
    """Make the helper's empty need a node, so that it is evaluated even when hidden."""
    if node.part is Part.PROPERTY:
        probe[f"v{number}"] = 0.0
        driver = probe.driver_add(f'["v{number}"]').driver  # pyright: ignore
        driver.type = "SUM"
        is_array = hasattr(node.owner.path_resolve(node.name), "__len__")
        for index in range(3 if is_array else 1):
            target = driver.variables.new().targets[0]
            target.id_type, target.id = node.owner.id_type, node.owner
            target.data_path = node.name + (f"[{index}]" if is_array else "")
        return
    follows_curve = node.part is Part.GEOMETRY and node.owner.type != "MESH"
    constraint = probe.constraints.new("FOLLOW_PATH" if follows_curve else "COPY_TRANSFORMS")
    constraint.mute, constraint.target = True, node.owner
    if not follows_curve:
        # Naming a vertex group, even a missing one, makes a constraint need the mesh.
        constraint.subtarget = "-" if node.part is Part.GEOMETRY else node.name


@contextmanager
def helper_stage(scene: Scene, roots: list[Node], nodes: list[Node]) -> Iterator[Stage]:
    """A throw-away scene that evaluates only `roots`. Only the main thread may make one."""
    with as_the_user_left_it(nodes):
        helper: Any = bpy.data.scenes.new(".Springworks")
        probes: list[Object] = []
        try:
            helper.render.fps, helper.render.fps_base = scene.render.fps, scene.render.fps_base
            for number, node in enumerate(roots):
                if number % 32 == 0:  # adding a constraint takes longer the more there are
                    probes.append(bpy.data.objects.new(".Springworks", None))
                    helper.collection.objects.link(probes[-1])
                _depend_on(probes[-1], number, node)
                if node.part is Part.GEOMETRY and node.owner.name not in helper.objects:
                    helper.collection.objects.link(node.owner)

            def go(frame: float) -> Depsgraph:
                set_frame(helper, frame)
                return helper.view_layers[0].depsgraph

            yield go
        finally:
            bpy.data.batch_remove([helper, *probes])


def _unkeyed_values(scene: Scene) -> list[tuple[ID, str, object]]:
    """The present value of each keyed property, which a frame change would overwrite."""
    found = []
    for owner in (scene, *scene.objects):
        for path in animated_paths(owner):
            try:
                value = owner.path_resolve(path)
            except ValueError:
                continue
            found.append((owner, path, value[:] if hasattr(value, "__len__") else value))
    return found


def _assign(owner: ID, path: str, value: object) -> None:
    if path.endswith('"]'):
        head, _, key = path[:-2].rpartition('["')
        (owner.path_resolve(head) if head else owner)[key] = value
    else:
        head, _, field = path.rpartition(".")
        setattr(owner.path_resolve(head) if head else owner, field, value)


@contextmanager
def scene_stage(scene: Scene, nodes: list[Node], keep_edits: bool) -> Iterator[Stage]:
    """The real scene, for what only it can evaluate. It ends at the frame where it began."""
    shown, rate = scene.frame_current + scene.frame_subframe, remapping(scene)
    edits = _unkeyed_values(scene) if keep_edits else []
    reached = [first_simulated_frame(scene) - 1]

    def go(frame: float) -> Depsgraph:
        while reached[0] < frame - 1:
            reached[0] += 1
            set_frame(scene, reached[0] / rate)
        reached[0] = max(reached[0], math.floor(frame))
        set_frame(scene, frame / rate)
        return scene.view_layers[0].depsgraph

    # A hidden object is not evaluated.
    hidden = {n.owner for n in nodes if getattr(n.owner, "hide_viewport", False)}
    layer = scene.view_layers[0].objects
    outside = {n.owner for n in nodes if n.owner.id_type == "OBJECT" and n.owner.name not in layer}
    hidden, outside = (hidden, outside) if on_main_thread() else ((), ())
    with as_the_user_left_it(nodes):
        for obj in hidden:
            obj.hide_viewport = False
        for obj in outside:
            scene.collection.objects.link(obj)
        try:
            yield go
        finally:
            for obj in outside:
                scene.collection.objects.unlink(obj)
            for obj in hidden:
                obj.hide_viewport = True
            set_frame(scene, shown)
    for owner, path, value in edits:
        now = owner.path_resolve(path)
        if (now[:] if hasattr(now, "__len__") else now) != value:
            _assign(owner, path, value)


def _rows(matrix: Matrix) -> list[float]:
    return [*matrix[0], *matrix[1], *matrix[2]]


def _has_size(obj: Object) -> bool:
    return min(map(abs, (obj.scale * obj.delta_scale)[:])) >= NO_SIZE


def _sized_basis(obj: Object) -> Matrix:
    """A scale of zero would lose the rotation."""
    if _has_size(obj):
        return obj.matrix_basis
    mode, path = obj.rotation_mode, rotation_path(obj.rotation_mode)
    turn = as_quaternion(mode, getattr(obj, path))
    if mode != "AXIS_ANGLE":
        turn = as_quaternion(mode, getattr(obj, f"delta_{path}")) @ turn
    scale = [s if abs(s) >= NO_SIZE else NO_SIZE for s in obj.scale * obj.delta_scale]
    return Matrix.LocRotScale(obj.location + obj.delta_location, turn, scale)  # pyright: ignore


def _parent_frame(obj: Object) -> Matrix:
    parent = obj.parent
    if _has_size(obj) and not active_constraints(obj):
        return obj.matrix_world @ obj.matrix_basis.inverted_safe()
    if parent is None:
        return Matrix()
    frame = parent.matrix_world.copy()
    if bone := pose_bone(parent, obj.parent_bone if obj.parent_type == "BONE" else ""):
        tail = bone.matrix.copy()
        tail.translation = bone.tail
        frame = frame @ tail
    return frame @ obj.matrix_parent_inverse


def read(node: Node, graph: Depsgraph) -> list[float]:
    """A node's numbers. A matrix gives its top three rows; a basis gives its parent frame first."""
    owner = node.owner.evaluated_get(graph)
    if node.part is Part.PROPERTY:
        value = owner.path_resolve(node.name)
        return list(value) if hasattr(value, "__len__") else [value]
    if node.part is Part.BONE:
        return _rows(owner.matrix_world @ owner.pose.bones[node.name].matrix)
    if node.part is Part.BASIS:
        return _rows(_parent_frame(owner)) + _rows(_sized_basis(owner))
    if not (_has_size(owner) or active_constraints(owner)):
        return _rows(_parent_frame(owner) @ _sized_basis(owner))
    return _rows(owner.matrix_world)


def key_reader(node: Node) -> Callable[[float], list[float]]:
    """Reads a plainly keyed property straight from its F-curves."""
    value = node.owner.path_resolve(node.name)
    still = list(value) if hasattr(value, "__len__") else [value]
    curves = {c.array_index: c for c in keyed_curves(node.owner) if c.data_path == node.name}
    return lambda frame: [
        curves[i].evaluate(frame) if i in curves else v for i, v in enumerate(still)
    ]
