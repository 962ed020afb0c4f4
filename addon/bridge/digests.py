"""Values that differ whenever an edit could change what a node evaluates to."""

import hashlib
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from bpy.types import ID, FCurve, Mesh, Object, PoseBone, RigidBodyWorld, bpy_struct

from ..properties.access import is_baked_body
from .animation import (
    POSE_PATHS,
    TRANSFORM_PATHS,
    animated_paths,
    drivers_of,
    keyed_curves,
    strips_of,
)
from .dependencies import Node, Part, acting_on, active_constraints, modifier_values, pose_bone
from .displacement import own_bone_value, own_value
from .point_caches import unbaked

_COSMETIC = {"name", "active", "select", "lock", "is_active", "use_pin_to_last", "is_valid"}
KEY_FIELDS = (
    ("co", 2, np.float32),
    ("handle_left", 2, np.float32),
    ("handle_right", 2, np.float32),
    ("back", 1, np.float32),
    ("amplitude", 1, np.float32),
    ("period", 1, np.float32),
    ("interpolation", 1, np.int32),
    ("easing", 1, np.int32),
)
_BONE_FIELDS = ("matrix_local", "length", "use_inherit_rotation", "inherit_scale", "use_connect")
_FIELD_ALIASES = (  # each row is one number of a force field
    ("strength", "inflow", "quadratic_drag"),
    ("linear_drag", "harmonic_damping"),
    ("size", "rest_length"),
)
_PARENT_FIELDS = (
    "parent",
    "parent_type",
    "parent_bone",
    "parent_vertices",
    "matrix_parent_inverse",
)


def bulk(items: Any, field: str, width: int = 1, kind: type = np.float32) -> np.ndarray:
    """One field of a whole collection, as rows."""
    values = np.empty(len(items) * width, dtype=kind)
    items.foreach_get(field, values)
    return values.reshape(-1, width)


def plain(value: Any) -> Any:
    """A property's value in a form that can be kept and compared, NaN included."""
    if isinstance(value, float):
        return value if value == value else "nan"
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, set):
        return tuple(sorted(value))
    if hasattr(value, "bl_rna"):
        return getattr(value, "session_uid", None)
    return tuple(map(plain, value)) if hasattr(value, "__len__") else None


@cache
def editable_fields(kind: Any) -> tuple[str, ...]:
    return tuple(
        p.identifier
        for p in kind.bl_rna.properties
        if not p.is_readonly and p.identifier not in _COSMETIC and p.identifier != "show_expanded"
    )


def _still(value: object, moving: set[int] | None) -> object:
    """The components that animation does not overwrite."""
    value = plain(value)
    if moving is None:
        return value
    return [v for i, v in enumerate(value) if i not in moving] if isinstance(value, tuple) else None


def _settings(
    struct: bpy_struct | None, animated: dict[str, set[int]], fields: Iterable[str] = ()
) -> list[object]:
    if struct is None:
        return []
    prefix = f"{struct.path_from_id()}." if animated else ""
    fields = fields or editable_fields(type(struct))
    return [_still(getattr(struct, field), animated.get(prefix + field)) for field in fields]


def curve_digest(curve: FCurve) -> tuple:
    keys = curve.keyframe_points
    modifiers = [
        (m.type, _settings(m, {}), [_settings(p, {}) for p in getattr(m, "control_points", ())])
        for m in curve.modifiers
    ]
    return (
        (curve.data_path, curve.array_index, curve.extrapolation, curve.mute, modifiers),
        [bulk(keys, *field).tobytes() for field in KEY_FIELDS] if keys else None,
        bulk(curve.sampled_points, "co", 2).tobytes(),
    )


def animation_digest(owner: ID, curves: list[FCurve], drivers: list[FCurve]) -> list[object]:
    found: list[object] = list(map(curve_digest, curves))
    if found and (data := owner.animation_data):
        found += [data.action_blend_type, data.action_influence, data.action_extrapolation]
        found += [track.is_solo for track in data.nla_tracks]
        for strip in strips_of(data):
            timed = [curve.data_path for curve in strip.fcurves] + ["strip_time"]
            timed += [] if strip.use_animated_influence else ["influence"]
            fields = [field for field in editable_fields(type(strip)) if field not in timed]
            found += [_settings(strip, {}, fields), [curve_digest(c) for c in strip.fcurves]]
    for curve in drivers:
        found += [curve_digest(curve), _settings(curve.driver, {})]
        for variable in curve.driver.variables:
            found += [variable.name, variable.type, [_settings(t, {}) for t in variable.targets]]
    return found


@cache
def _constraint_fields(kind: type) -> tuple[str, ...]:
    """Whether it is muted shows in whether it is listed at all."""
    return tuple(field for field in editable_fields(kind) if field not in ("mute", "enabled"))


def _constraints(holder: Object | PoseBone, animated: dict[str, set[int]]) -> list[object]:
    return [
        (
            c.type,
            _settings(c, animated, _constraint_fields(type(c))),
            [_settings(t, {}) for t in getattr(c, "targets", ())],
        )
        for c in active_constraints(holder)
    ]


def _with_aliases(animated: dict[str, set[int]]) -> dict[str, set[int]]:
    found = dict(animated)
    for names in _FIELD_ALIASES:
        if any(f"field.{name}" in animated for name in names):
            found |= {f"field.{name}": {0} for name in names}
    return found


def _transform(node: Node, animated: dict[str, set[int]]) -> list[object]:
    obj = node.owner
    found = [_still(own_value(obj, path), animated.get(path)) for path in TRANSFORM_PATHS]
    found += _settings(obj, {}, ("rotation_mode", *_PARENT_FIELDS))
    found.append(is_baked_body(obj) and bool(animated))
    if node.part is Part.TRANSFORM:
        found += [_constraints(obj, animated), _settings(obj.rigid_body, animated)]
        found.append(_settings(obj.rigid_body_constraint, animated))
        found.append(
            _settings(obj.field, _with_aliases(animated))
            if obj.field and obj.field.type != "NONE"
            else 0
        )
    return found


def _bone(node: Node, animated: dict[str, set[int]]) -> list[object]:
    bone = pose_bone(node.owner, node.name)
    if bone is None:
        return []
    solver = [field for field in editable_fields(type(bone)) if "ik_" in field]
    return [
        _settings(bone, animated, ("rotation_mode", *solver)),
        [
            _still(own_bone_value(bone, p), animated.get(bone.path_from_id(p)))
            for p in (*POSE_PATHS, "scale")
        ],
        _settings(bone.bone, {}, _BONE_FIELDS),
        _constraints(bone, animated),
        bone.parent and bone.parent.name,
        node.owner.data.pose_position,
    ]


def _geometry(obj: Object, animated: dict[str, set[int]]) -> list[object]:
    """All but a mesh's own points, which are many and have `mesh_digest`."""
    data = obj.data
    found: list[object] = [plain(data), animated_paths(data), len(unbaked(obj))]
    for modifier in obj.modifiers:
        values = None if animated else plain(modifier_values(modifier))
        found += [modifier.type, _settings(modifier, animated), values]
    if keys := getattr(data, "shape_keys", None):
        moving = animated_paths(keys)
        found += [_settings(block, moving, ("value", "mute")) for block in keys.key_blocks]
    if hasattr(data, "splines"):
        moving = animated_paths(data)
        fields = [f for f in editable_fields(type(data)) if f not in moving and f != "tag"]
        found.append(_settings(data, {}, [f for f in fields if not f.startswith("texspace")]))
        for spline in data.splines:
            found += [_settings(spline, {}), bulk(spline.points, "co", 4).tobytes()]
            found += [
                bulk(points, "tilt").tobytes() for points in (spline.points, spline.bezier_points)
            ]
            found += [bulk(spline.bezier_points, f, 3).tobytes() for f, *_ in KEY_FIELDS[:3]]
    return found


def own_digest(node: Node, animated: dict[str, set[int]]) -> list[object]:
    """All but its keys and drivers."""
    if node.part is Part.PROPERTY:
        try:
            value = None if node.name.startswith("frame_") else node.owner.path_resolve(node.name)
        except ValueError:
            value = None
        own = [_still(value, animated.get(node.name))]
    elif node.part is Part.BONE:
        own = _bone(node, animated)
    elif node.part is Part.GEOMETRY:
        own = _geometry(node.owner, animated)
    else:
        own = _transform(node, animated)
    return own


def by_owner(nodes: Iterable[Node]) -> dict[ID, list[Node]]:
    found: dict[ID, list[Node]] = {}
    for node in nodes:
        found.setdefault(node.owner, []).append(node)
    return found


def digests(nodes: Iterable[Node]) -> list[object]:
    found: list[object] = []
    for owner, own in by_owner(nodes).items():
        animated = animated_paths(owner)
        curves, drivers = (acting_on(own, find(owner)) for find in (keyed_curves, drivers_of))
        found += [owner.session_uid, animation_digest(owner, curves, drivers)]
        found += [(node.part, node.name, own_digest(node, animated)) for node in own]
    return found


def world_digest(world: RigidBodyWorld | None) -> list[object]:
    """The settings of Blender's rigid body world."""
    if world is None:
        return []
    cache = world.point_cache
    members = [
        plain(getattr(group, "all_objects", ())) for group in (world.collection, world.constraints)
    ]
    moving = animated_paths(world.id_data)
    return [
        _settings(world, moving),
        world.effector_weights.gravity,
        cache.frame_start,
        cache.frame_end,
        members,
    ]


def mesh_digest(mesh: Mesh) -> bytes:
    points, corners = bulk(mesh.vertices, "co", 3), bulk(mesh.loops, "vertex_index", 1, np.int32)
    if not len(corners):
        corners = bulk(mesh.edges, "vertices", 2, np.int32)
    return hashlib.blake2b(points.tobytes() + corners.tobytes(), digest_size=16).digest()
