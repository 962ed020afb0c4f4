"""Dynamic objects and bones as bodies of the core."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ..engine import declarations, embedding, pc
from ..problems import Refusal
from ..properties.access import has_settings
from ..properties.body import ROUND
from ..properties.declared import Settings
from ..properties.versions import predates_fields
from .adapter import Body, BoneBody
from .colliders import Frame, read_surface
from .declared import read_declared
from .dependencies import Node, Part, own_node
from .masses import mass_of
from .rotations import unit_columns
from .solids import Solid
from .values import Array, Place, Values

_UNEVEN = 1e-4
_ROUNDING = 1e-14


class Figure(NamedTuple):
    """A dynamic object or bone, and how it sits on its body."""

    obj: Body
    body: pc.Body
    place: Place
    centre: Array  # of mass, in the object's space
    stretch: Array  # from the object's space to the body's axes: its scale and mirroring
    carrier: Body | None
    influence: Callable[[float], float] | None = None  # at a frame, unless it is always 1


def centre_of(values: Values, obj: Body, solid: Solid) -> Array:
    if has_settings(obj) and obj.springworks.body.use_center_of_mass:
        return np.array(values.constant(obj.springworks.body, "center_of_mass"))
    return solid.centre


def solid_of_bone(body: BoneBody) -> Solid:
    """A cylinder between the ends of its rod, and no shorter than it is thick."""
    ends, radius = body.rod
    if not (0.0 < radius < math.inf and np.isfinite(ends).all()):
        raise Refusal(f'Body "{body.name}" has no size. Set its Radius above 0.', body)
    along, middle = ends[1] - ends[0], ends.mean(axis=0)
    length = max(float(np.linalg.norm(along)), math.sqrt(3) * radius)
    axis = along / (np.linalg.norm(along) or 1.0)
    spread = radius**2 / 4 * np.eye(3) + (length**2 / 12 - radius**2 / 4) * np.outer(axis, axis)
    size = np.abs(along) + 2 * radius
    return Solid(middle, spread, size, middle, volume=math.pi * radius**2 * length)


def is_uneven(frames: Array) -> bool:
    """Whether any of these matrices scales one direction more than another."""
    squares = np.swapaxes(frames[..., :3, :3], -1, -2) @ frames[..., :3, :3]
    size = squares[..., :1, :1]
    return bool((np.abs(squares - size * np.eye(3)) > _UNEVEN * size).any())


def _check_place(values: Values, obj: Body, place: Place) -> None:
    name = f'Body "{obj.name}"'
    if math.isnan(place.thinnest):
        raise Refusal(f"{name} has a transform that is not a number. Type a new one.", obj)
    if place.thinnest < 1e-12:
        if obj.parent and np.linalg.norm(place.parent[:3, :3], axis=0).min() < 1e-12:
            raise Refusal(
                f'{name} starts under "{obj.parent.name}", which has a scale of zero. Key the '
                "body's own scale instead, or start the simulation once its parent has grown.",
                obj,
            )
        raise Refusal(f"{name} has a scale of zero. Give it a size along every axis.", obj)
    if obj.parent is None:
        return
    frames = place.parent
    if place.key:
        rows = values.samples.pieces(place.key)[1][:, 0, :12].reshape(-1, 3, 4)
        frames = rows[np.abs(np.linalg.det(rows[:, :, :3])) > 1e-30]
    if is_uneven(frames):
        raise Refusal(
            f'{name} has a non-uniformly scaled parent, "{obj.parent.name}", which would shear it '
            "as it turns. Apply the parent's scale, or clear the parent.",
            obj,
        )


def _spin(values: Values, settings: Settings) -> dict[str, Any]:
    field = "angular_momentum" if settings.spin_mode == "MOMENTUM" else "angular_velocity"
    return {field: values.constant(settings, field)}


def _influence(values: Values, settings: Settings) -> Callable[[float], float] | None:
    if settings.influence == 1.0 and not values.is_animated(settings, "influence"):
        return None
    return values.by_frame(settings, "influence")


def read_body(values: Values, obj: Body, solid: Solid, carrier: Body | None) -> Figure:
    settings, timeline = obj.springworks.body, values.timeline
    place, unit = values.place(own_node(obj)), timeline.metres_per_unit
    _check_place(values, obj, place)
    stretch = place.stretch
    centre = centre_of(values, obj, solid)
    declared = read_declared(values, settings, declarations.BODY, without=("mass",))
    declared["mass"] = mass_of(values, obj, solid, stretch * unit)
    released = settings.use_release and settings.release_frame >= timeline.start
    if isinstance(obj, Object) and predates_fields(obj):
        declared["field_weight"] = 0.0
    if settings.use_follow and carrier is not None:
        raise Refusal(
            f'Body "{obj.name}" follows an animation under the simulated "{carrier.name}", which '
            "makes a loop. Clear its parent, or join the two with a link.",
            obj,
        )
    if released and carrier is not None:
        raise Refusal(
            f'Body "{obj.name}" waits for its release under the simulated "{carrier.name}", which '
            "makes a loop. Clear its parent, or hold it with a link that is keyed off.",
            obj,
        )
    surface = read_surface(values, obj, solid, Frame(centre, stretch * unit))
    if settings.use_inertia:
        inertia = values.constant(settings, "inertia")
    elif solid.spread is None and settings.collision_shape in ROUND:
        inertia = None  # that of the shape
    else:
        tensor = solid.inertia(declared["mass"], stretch * unit)
        is_principal = np.count_nonzero(np.abs(tensor) > _ROUNDING * tensor.trace()) == 3
        inertia = tensor.diagonal() if is_principal else tensor
    body = pc.Body(
        obj.name,
        inertia=inertia,
        release_time=timeline.release_time(settings.release_frame) if released else None,
        **values.pose(place, centre, moving=released or settings.use_follow),
        **_spin(values, settings),
        **surface,
        **declared,
    )
    return Figure(obj, body, place, centre, stretch, carrier, _influence(values, settings))


def placed_copy(values: Values, alike: Figure, obj: Body, place: Place) -> Figure:
    """For an object that differs from another only in its name, location and rotation."""
    _check_place(values, obj, place)
    body = embedding.variant(alike.body, name=obj.name, **values.pose(place, alike.centre))
    return Figure(obj, body, place, alike.centre, alike.stretch, None, alike.influence)


def _steering(values: Values, obj: Body) -> pc.Steering | None:
    settings = obj.springworks.body
    if not settings.use_steering:
        return None
    if settings.collision_shape not in ROUND or not settings.use_soft_contact:
        raise Refusal(
            f'Body "{obj.name}" has nothing to steer by. Give it a round collision shape with Soft '
            "Contact, or turn Steer off.",
            obj,
        )
    sensing, turn = (
        values.constant(settings, name) for name in ("sensing_factor", "steering_angle")
    )
    return pc.Steering(sensing=sensing, turn=turn)


def read_loads(values: Values, figure: Figure) -> list[pc.Load | pc.Thrust]:
    settings, loads = figure.obj.springworks.body, []

    def acts(name: str) -> bool:
        value = getattr(settings, name)
        return values.is_animated(settings, name) or (
            bool(value) if name == "thrust" else any(value)
        )

    def directed(name: str, own_axes: bool) -> Any:
        return values.varying(settings, name, unit_columns(figure.stretch) if own_axes else 1.0)

    if acts("force") or acts("torque"):
        own = settings.load_axes == "BODY"
        force, torque = directed("force", own), directed("torque", own)
        loads.append(pc.Load(figure.body, force=force, torque=torque, body_axes=own))
    if acts("thrust"):
        own = settings.thrust_axes == "BODY"
        size, direction = values.varying(settings, "thrust"), directed("thrust_direction", own)
        steering = _steering(values, figure.obj)
        if steering and not isinstance(direction, pc.Track):
            direction, own = (
                figure.place.world[:3, :3] @ settings.thrust_direction if own else direction,
                False,
            )
        loads.append(
            pc.Thrust(figure.body, size=size, direction=direction, body_axes=own, steering=steering)
        )
    return loads


def read_sun(values: Values, obj: Body, solid: Solid) -> pc.Body:
    """An anchor that attracts is a body that is never released."""
    place = values.place(Node(obj, Part.TRANSFORM))
    pose = values.pose(place, centre_of(values, obj, solid), turning=False)
    mass = values.constant(obj.springworks.body, "mass")
    return pc.Body(obj.name, mass=mass, release_time=math.inf, **pose)
