"""Points and wheels that are fixed in an object or a bone."""

from typing import NamedTuple

import numpy as np

from ..bridge.dependencies import place_node, pose_bone
from ..bridge.plan import Plan
from ..bridge.rotations import carry
from ..bridge.survey import End
from ..bridge.values import Array, Place


def unit(vectors: Array) -> Array:
    """Zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def across(vector: Array, axis: Array) -> Array:
    """The part of a vector that is square to a unit axis."""
    return vector - axis * (vector @ axis)


def start_place(plan: Plan, end: End) -> Place:
    if end.obj in plan.figures and not end.bone:
        return plan.figures[end.obj].place
    return plan.values.place(place_node(end.obj, end.bone))


def shown_world(end: End) -> Array:
    world, bone = end.obj.matrix_world, pose_bone(end.obj, end.bone)
    return np.array(world @ bone.matrix if bone else world)


class Spot(NamedTuple):
    """A wheel or, with no radius, a point. The radius is in Blender units of the world."""

    end: End
    point: Array  # in the end's own space, as is the axis
    axis: Array
    radius: float


class Wheels(NamedTuple):
    """Spots in the world."""

    centres: Array
    axes: Array
    radii: Array


def placed(spots: list[Spot], worlds: list[Array]) -> Wheels:
    pairs = list(zip(spots, worlds, strict=True))
    return Wheels(
        np.array([carry(world, spot.point) for spot, world in pairs]),
        unit(np.array([world[:3, :3] @ spot.axis for spot, world in pairs])),
        np.array([spot.radius for spot in spots]),
    )


def arcs(centres: Array, axes: Array, arms: Array, angles: Array) -> Array:
    """(wheels, 33, 3): the tip of each arm as it turns about its axis by its angle."""
    turn = angles[:, None, None] * np.linspace(0.0, 1.0, 33)[:, None]
    aside = np.cross(axes, arms)
    return centres[:, None] + np.cos(turn) * arms[:, None] + np.sin(turn) * aside[:, None]


def rims(wheels: Wheels) -> Array:
    centres, axes, radii = wheels
    arms = unit(np.cross(axes, np.eye(3)[np.abs(axes).argmin(axis=1)])) * radii[:, None]
    return arcs(centres, axes, arms, np.full(len(radii), 2 * np.pi))
