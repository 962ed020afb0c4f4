"""Children with collision shapes as parts of a body."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from bpy.types import Object

from ..engine import embedding
from ..problems import Refusal
from ..properties.access import has_settings, role_of
from ..properties.versions import FORMAT
from .colliders import Frame, own_shape
from .dependencies import Node, Part, place_node
from .solids import Member, Solid
from .values import Values

SolidOf = Callable[[Object], Solid]


def shape_name(obj: Object) -> str:
    """In an older format, a shape meant nothing without a role."""
    if not has_settings(obj) or (role_of(obj) == "NONE" and 0 < obj.springworks.version < FORMAT):
        return "NONE"
    return obj.springworks.body.collision_shape


def holder_of(obj: Object) -> Object | None:
    """The body, or else the compound anchor, whose shape an object is a part of."""
    if obj.parent is None or role_of(obj) == "DYNAMIC" or shape_name(obj) in ("NONE", "COMPOUND"):
        return None
    holder, above = None, obj.parent
    while above is not None and role_of(above) != "DYNAMIC":
        if role_of(above) == "ANCHOR" and shape_name(above) == "COMPOUND":
            holder = above
        above = above.parent
    return above or holder


def _bulk(obj: Object, solid: Solid) -> embedding.Bulk:
    """What its mesh encloses or, failing that, its shape."""
    if solid.spread is not None:
        return embedding.Bulk(solid.volume, solid.centre, solid.spread)
    shape = own_shape(obj, solid, Frame(np.zeros(3), np.eye(3)), moves=True)
    return embedding.bulk_of(shape)  # pyright: ignore[reportArgumentType]  # what moves is solid


def _is_sheet(obj: Object, solid: Solid) -> bool:
    return solid.spread is None and shape_name(obj) == "MESH"


def _whole(values: Values, obj: Object, parts: list[Object], solid_of: SolidOf) -> Solid:
    node = Node(obj, Part.BASIS) if role_of(obj) == "DYNAMIC" else place_node(obj)
    inwards, own = np.linalg.pinv(np.nan_to_num(values.place(node).world)), solid_of(obj)
    members = []
    for part in parts:
        place = values.place(place_node(part))
        if not place.thinnest >= 1e-12:
            raise Refusal(
                f'"{part.name}", a part of "{obj.name}", has a scale of zero or a transform that '
                "is not a number. Give it a size along every axis.",
                part,
            )
        members.append(Member(part, solid_of(part), inwards @ place.world))
    has_shape = shape_name(obj) not in ("NONE", "COMPOUND")
    if role_of(obj) != "DYNAMIC" or (own.spread is not None and not has_shape):
        return own._replace(members=tuple(members))  # the parts only stand in for its own mesh
    bulks = [_bulk(m.obj, m.solid).carried(m.matrix[:3, :3], m.matrix[:3, 3]) for m in members]
    volume, centre, spread = embedding.combined(bulks + ([_bulk(obj, own)] if has_shape else []))
    if _is_sheet(obj, own) or any(_is_sheet(m.obj, m.solid) for m in members):
        volume = 0.0
    return own._replace(centre=centre, spread=spread, volume=volume, members=tuple(members))


def with_parts(values: Values, parts: dict[Object, list[Object]], solid_of: SolidOf) -> SolidOf:
    """Like `solid_of`, but a body and its parts are one solid, and an open mesh is a sheet."""
    wholes: dict[Object, Solid] = {}

    def whole_of(obj: Object) -> Solid:
        solid = solid_of(obj)
        if obj not in parts and not (_is_sheet(obj, solid) and role_of(obj) == "DYNAMIC"):
            return solid
        if obj not in wholes:
            wholes[obj] = _whole(values, obj, parts.get(obj, []), solid_of)
        return wholes[obj]

    return whole_of
