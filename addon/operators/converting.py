"""Blender's rigid bodies as bodies. Their own settings stay, and their world is switched off."""

import math
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Context, Object, RigidBodyObject, RigidBodyWorld, Scene

from ..bake.curves import copy_curve
from ..bridge import force_fields
from ..bridge.animation import animated_paths, has_plain_keys, keyed_curves
from ..bridge.solids import Solid, measure
from ..bridge.timeline import origin_of
from ..compat import Channels, slot_name
from ..problems import Refusal
from ..properties.access import is_connector, is_editable, role_of
from .base import check_versions
from .contacts import evaluated_solid
from .converting_constraints import convert_constraints
from .linking import home_collection

NOTES = "Conversion Notes"
_MOST_DAMPING = 0.999999  # Blender's 1 stops a body at once, which no rate does
_HELD = "rigid_body.kinematic", "rigid_body.enabled"
_SPEED, _TIME_SCALE = "rigidbody_world.time_scale", "springworks.time_scale"


class Conversion(NamedTuple):
    bodies: list[Object]
    ties: list[Object]
    notes: list[str]  # whatever will not act as it did


def _rate(share: float) -> float:
    """Blender takes away a share of the speed each second: v·(1 − share)^t = v·e^(−rate·t)."""
    return abs(math.log1p(-min(share, _MOST_DAMPING)))


def _free_frames(obj: Object, old: RigidBodyObject, frames: range) -> list[bool]:
    """Whether Blender's simulation moves the object in each frame."""
    curves = {curve.data_path: curve for curve in keyed_curves(obj)}

    def is_on(path: str, frame: int) -> bool:
        return curves[path].evaluate(frame) > 0.5 if path in curves else obj.path_resolve(path)

    if old.type != "ACTIVE":
        return [False]
    frames = frames if curves.keys() & _HELD else frames[:1]
    return [is_on(_HELD[1], frame) and not is_on(_HELD[0], frame) for frame in frames]


def _note_mesh_source(obj: Object, old: RigidBodyObject, solid: Solid, notes: list[str]) -> None:
    """A shape made of points now always has those of the mesh as it is shown at the start."""
    name = f'"{obj.name}"'
    if old.collision_shape == "MESH" and old.use_deform and old.mesh_source != "BASE":
        notes.append(f"{name} had a deforming shape, and now keeps that of the start.")
    base = measure(obj.data).points
    is_rebuilt = base.shape != solid.points.shape
    is_changed = is_rebuilt or not np.allclose(base, solid.points)
    if {"BASE": is_changed, "DEFORM": is_rebuilt}.get(old.mesh_source):
        notes.append(
            f"{name} had the mesh source {old.mesh_source.title()}, and now collides as it is "
            "shown, with all its modifiers."
        )


def _note_shape(obj: Object, old: RigidBodyObject, solid: Solid, notes: list[str]) -> None:
    name, shape = f'"{obj.name}"', old.collision_shape
    if shape in ("MESH", "CONVEX_HULL"):
        _note_mesh_source(obj, old, solid, notes)
    elif shape != "COMPOUND" and np.abs(solid.middle).max() > 1e-3 * solid.size.max():
        notes.append(
            f"{name} had its {shape.title()} shape centered on its origin. The shape is now around "
            "its mesh."
        )
    # Blender takes the margin out of the other shapes, and adds it to these.
    if old.collision_margin and (
        shape in ("MESH", "CONE") or (shape == "CONVEX_HULL" and old.use_margin)
    ):
        notes.append(
            f"{name} had a collision margin of {old.collision_margin:.3g}. Bodies now touch its "
            "surface."
        )


def _convert_surface(obj: Object, old: RigidBodyObject, notes: list[str]) -> None:
    body, name = obj.springworks.body, f'"{obj.name}"'
    shape = old.collision_shape
    if shape in ("CONE", "COMPOUND") or (shape == "MESH" and body.role == "DYNAMIC"):
        exact = f" Choose {shape.title()} to keep its hollows." * (shape != "CONE")
        parts = ", without its children" * (shape == "COMPOUND")
        notes.append(
            f"{name} had a {shape.title()} shape, and now has its convex hull{parts}.{exact}"
        )
        shape = "CONVEX_HULL"
    body.collision_shape, body.collision_groups = shape, old.collision_collections[:]
    body.friction, body.restitution = old.friction, old.restitution


def _note_mixing(bodies: list[RigidBodyObject], notes: list[str]) -> None:
    """The typed numbers are kept, though Blender gives a touching pair their product."""
    if len(bodies) < 2:
        return
    if any(old.friction not in (0, 1) for old in bodies):
        notes.append(
            "Friction is as typed, but a pair now has the geometric mean of its two, not their "
            "product. Square each value to slide as before."
        )
    if any(old.restitution for old in bodies):
        notes.append(
            "Bounciness is as typed, but a pair now has the larger of its two, not their product. "
            "Lower it to bounce as before."
        )


def _convert_body(obj: Object, old: RigidBodyObject, frames: range, notes: list[str]) -> None:
    body, name = obj.springworks.body, f'"{obj.name}"'
    free = _free_frames(obj, old, frames)
    body.role = "DYNAMIC" if any(free) else "ANCHOR"
    keyed = [p for p in animated_paths(obj) if p.startswith("rigid_body.") and p not in _HELD]
    if keyed:
        notes.append(f"{name} has keys on {', '.join(keyed)}. Key its Springworks settings anew.")
    _convert_surface(obj, old, notes)
    if not any(free):
        return
    body.mass = old.mass
    body.lock_location, body.lock_rotation = obj.lock_location[:], obj.lock_rotation[:]
    body.linear_damping, body.angular_damping = map(
        _rate, (old.linear_damping, old.angular_damping)
    )
    if obj.type == "MESH" and (obj.modifiers or np.any(measure(obj.data).centre)):
        body.use_center_of_mass, body.center_of_mass = True, (0, 0, 0)  # as Blender has it
    if not free[0]:
        body.use_release, body.release_frame = True, frames[free.index(True) - 1]
    if not all(free[free.index(True) :]):
        notes.append(f"{name} was caught again after its release, and now stays free.")
    if old.use_deactivation and old.use_start_deactivated:
        notes.append(f"{name} started asleep, and now moves at once. Use Release Later to hold it.")


def _convert_speed(scene: Scene, world: RigidBodyWorld, notes: list[str]) -> None:
    scene.springworks.time_scale = world.time_scale
    if _SPEED not in animated_paths(scene):
        return
    if not has_plain_keys(scene, _SPEED) or _TIME_SCALE in animated_paths(scene):
        notes.append("The world's speed was animated, which is not converted. Key Time Scale anew.")
        return
    curve = next(curve for curve in keyed_curves(scene) if curve.data_path == _SPEED)
    data = scene.animation_data
    assert data is not None and data.action is not None
    copy_curve(curve, Channels(data.action, scene, slot_name(data)), _TIME_SCALE)


def _note_world(scene: Scene, world: RigidBodyWorld, notes: list[str]) -> None:
    if (end := world.point_cache.frame_end) < scene.frame_end:
        notes.append(f"The rigid bodies stopped at the cache's end, frame {end}. They now move on.")
    paths = [p for p in animated_paths(scene) if p.startswith("rigidbody_world.") and p != _SPEED]
    if paths:
        notes.append(f"The scene has keys on {', '.join(paths)}, which are not converted.")


def _convert_fields(
    scene: Scene, world: RigidBodyWorld, bodies: list[Object], notes: list[str]
) -> None:
    weights = world.effector_weights
    for obj in bodies:
        obj.springworks.body.field_weight = weights.all
    for obj in scene.objects:
        if not obj.field or obj.field.type == "NONE":
            continue
        name = f'The force field "{obj.name}"'
        if obj.field.type not in force_fields.KINDS:
            notes.append(f"{name} is of a type that does not act on converted bodies.")
        elif weights.collection and obj.name not in weights.collection.all_objects:
            notes.append(f"{name} was outside the effector collection, and now acts. Disable it.")
        elif (weight := getattr(weights, obj.field.type.lower())) != 1:
            notes.append(f"{name} had a field weight of {weight:g}. Scale its strength by that.")


def _convert_world(
    scene: Scene, world: RigidBodyWorld, is_first_rig: bool, notes: list[str]
) -> None:
    settings = scene.springworks
    start, weights = world.point_cache.frame_start, world.effector_weights
    is_keyed = bool(animated_paths(scene).keys() & {_SPEED, _TIME_SCALE})
    _note_world(scene, world, notes)
    if is_first_rig:
        _convert_speed(scene, world, notes)
        if start != scene.frame_start:
            settings.use_start_frame, settings.start_frame = True, start
    elif is_keyed or (start, world.time_scale) != (origin_of(scene), settings.time_scale):
        speed = "their own speed" if is_keyed else f"a speed of {world.time_scale:g}"
        notes.append(
            f"The rigid bodies started at frame {start} with {speed}. They "
            "now share the start and the time scale of the scene's other Springworks bodies."
        )
    if scene.use_gravity and weights.gravity * weights.all != 1:
        notes.append("The field weight of gravity is not converted. Scale the scene's gravity.")
    world.enabled = False


def _members(scene: Scene, collection: Collection | None) -> list[Object]:
    inside = set(collection.all_objects) if collection else ()
    return [obj for obj in scene.objects if obj in inside]


def _is_compound_part(obj: Object) -> bool:
    whole = obj.parent and obj.parent.rigid_body
    return whole is not None and whole.collision_shape == "COMPOUND"


def convert_rigid_bodies(context: Context) -> Conversion:
    """All of the scene's, because those that were left could not feel the others."""
    scene, world = context.scene, context.scene.rigidbody_world
    members = _members(scene, world and world.collection)
    found = {obj: obj.rigid_body for obj in members if obj.rigid_body}
    if not (world and found):
        raise Refusal(f'Scene "{scene.name}" has no rigid bodies, so there is nothing to convert.')
    if not world.enabled:
        raise Refusal(
            f'The rigid body world of "{scene.name}" is off, as it is after a conversion. To '
            "convert it, turn it on in the Scene properties."
        )
    check_versions(*found)
    for owner in (scene, *found):
        if not is_editable(owner):
            raise Refusal(
                f'"{owner.name}" is linked from a library. Make a library override of it.'
            )
    is_first_rig = not any(role_of(obj) == "DYNAMIC" for obj in scene.objects)
    frames = range(world.point_cache.frame_start, world.point_cache.frame_end + 1)
    bodies, notes = [], []
    if scene.frame_current != frames.start:
        scene.frame_set(frames.start)  # where Blender sets its shapes and constraints up
    solids = {obj: evaluated_solid(context, obj) for obj in found if obj.type == "MESH"}
    for obj, old in found.items():
        if role_of(obj) != "NONE" or is_connector(obj):
            notes.append(
                f'"{obj.name}" is part of a Springworks rig already, and is left as it is.'
            )
        elif not _is_compound_part(obj):
            _convert_body(obj, old, frames, notes)
            bodies.append(obj)
            if obj in solids:
                _note_shape(obj, old, solids[obj], notes)
    _note_mixing([found[obj] for obj in bodies], notes)
    _convert_fields(scene, world, bodies, notes)
    _convert_world(scene, world, is_first_rig, notes)
    context.view_layer.update()
    holders = _members(scene, world.constraints)
    ties = convert_constraints(scene, world, holders, set(found), notes)
    for obj in ties:
        home_collection(context).objects.link(obj)
    return Conversion(bodies, ties, notes)


def keep_notes(notes: list[str]) -> str:
    """Write them into a new text, and return its name."""
    text = bpy.data.texts.new(NOTES)
    text.write("".join(f"{note}\n" for note in notes))
    return text.name
