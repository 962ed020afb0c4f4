"""The lines that show joints: an axis for each freedom, with its range and where B is in it."""

from typing import NamedTuple

import numpy as np

from ..bridge.rotations import unit_columns
from ..bridge.values import Array
from .canvas import segments_of
from .rig import Joint

_ARC = np.linspace(0.0, 1.0, 33)


class Marks(NamedTuple):
    """Segments and triangles in the world."""

    axes: Array
    rings: Array  # of free turns
    limits: Array
    sectors: Array
    needles: Array


def frames_of(joints: list[Joint], worlds: Array) -> Array:
    """(joints, 2, 4, 4): each joint as its two ends carry it."""
    return worlds[np.array([joint.places for joint in joints])] @ [j.frames for j in joints]


def _towards(vectors: Array, axes: Array, otherwise: Array) -> Array:
    """The unit part of each vector across an axis."""
    across = vectors - axes * np.sum(vectors * axes, axis=1, keepdims=True)
    size = np.linalg.norm(across, axis=1, keepdims=True)
    usable = size > 1e-3 * np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(usable, across / np.maximum(size, 1e-300), otherwise)


def _pairs(starts: Array, ends: Array) -> Array:
    return np.stack([starts, ends], axis=1)


def _cones(pivots: Array, axes: Array, sides: Array, radii: Array, angles: Array) -> Array:
    """The rim of each, and eight lines from its tip."""
    around, angles = 2 * np.pi * _ARC[:, None], angles[:, None, None]
    outwards = np.cos(around) * sides[:, None] + np.sin(around) * np.cross(axes, sides)[:, None]
    rims = np.cos(angles) * axes[:, None] + np.sin(angles) * outwards
    rims = pivots[:, None] + radii[:, None] * rims
    spokes = np.stack(np.broadcast_arrays(pivots[:, None], rims[:, :-1:4]), axis=2)
    return np.concatenate([segments_of(rims), spokes.reshape(-1, 2, 3)])


def marks_of(joints: list[Joint], frames: Array, centres: Array, radii: Array) -> Marks:
    """A turn is measured from where the centre of B, in `centres`, is at the start."""
    rows = [(n, freedom) for n, joint in enumerate(joints) for freedom in joint.freedoms]
    joint, each = np.array([n for n, _ in rows], dtype=int), np.arange(len(rows))
    axis = np.array([freedom.axis for _, freedom in rows], dtype=int)
    turns = np.array([freedom.turns for _, freedom in rows], dtype=bool)
    limited = np.array([freedom.limits is not None for _, freedom in rows], dtype=bool)
    limits = np.array([freedom.limits or (0, 2 * np.pi) for _, freedom in rows]).reshape(-1, 2)
    on_a, on_b = (unit_columns(frames[joint, end, :3, :3]) for end in range(2))
    origin, pivot, radius = frames[joint, 0, :3, 3], frames[joint, 1, :3, 3], radii[joint, None]
    along, beside = on_a[each, :, axis], on_a[each, :, (axis + 1) % 3]

    arm = np.einsum("nji,nj->ni", on_b, centres[joint] - pivot)
    arm = _towards(arm, np.eye(3)[axis], np.eye(3)[(axis + 1) % 3])
    zero, needle = (np.einsum("nij,nj->ni", end, arm) * radius for end in (on_a, on_b))
    spans = limits[:, 1:] - limits[:, :1]
    spans = np.where(spans > 2 * np.pi, 2 * np.pi + spans % (2 * np.pi), spans)
    angles = (limits[:, :1] + _ARC * spans)[..., None]
    arcs = np.cos(angles) * zero[:, None] + np.sin(angles) * np.cross(along, zero)[:, None]
    arcs = pivot[:, None] + arcs * np.where(limited, 1.0, 0.45)[:, None, None]
    swings, slides = turns & limited, ~turns & limited
    hubs = pivot[swings, None]
    fans = segments_of(arcs[swings])
    fans = np.concatenate([fans, np.repeat(hubs, len(_ARC) - 1, axis=0)], axis=1)

    stops = origin[:, None] + limits[..., None] * along[:, None]
    bar = 0.25 * radius * beside
    bars = [_pairs(stops[:, n] - bar, stops[:, n] + bar)[slides] for n in range(2)]
    is_ball = np.bincount(joint[turns & ~limited], minlength=len(joints))[joint] == 3
    middle = np.where(turns[:, None], pivot, origin)
    half_angles = np.array([freedom.cone for _, freedom in rows], dtype=float)
    coned, reach = np.isfinite(half_angles), 1.5 * radius
    cones = _cones(*(part[coned] for part in (pivot, along, beside, reach, half_angles)))
    outlines = segments_of(np.concatenate([hubs, arcs[swings], hubs], axis=1))
    needles = (
        _pairs(pivot, pivot + 1.15 * needle)[swings],
        _pairs(pivot - bar, pivot + bar)[~turns],
        _pairs(pivot, pivot + 1.15 * reach * on_b[each, :, axis])[coned],
    )
    return Marks(
        axes=_pairs(middle - along * radius, middle + along * radius)[~(is_ball & turns)],
        rings=segments_of(arcs[turns & ~limited]),
        limits=np.concatenate([outlines, stops[slides], *bars, cones]),
        sectors=fans,
        needles=np.concatenate(needles),
    )
