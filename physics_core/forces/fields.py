"""Force fields, applied to bodies or to any points."""

import math
from collections.abc import Sequence

import numpy as np

from ..kernels.primitives import Array, Index, Real, Vector, kernel, law, number, vector
from ..laws import fields
from ..laws.vectors import add, direction_of, dot, norm, scale, subtract
from ..model.channels import Numbers
from ..model.field_packing import FIELD, FIELD_ROWS, fill_fields
from ..scene.fields import FALLOFFS, KINDS, SOURCES, Field

_WIND, _RADIAL, _VORTEX, _WHIRLPOOL, _TURBULENCE, _DRAG = range(len(KINDS))
_POINT, _LINE, _PLANE = range(len(SOURCES))
_SPHERE, _TUBE, _CONE = range(len(FALLOFFS))
_DEGREE = math.pi / 180  # a cone fades by degrees, as the others do by lengths
_WHIRLPOOL_DRAG = 1.0  # N·s/m, wherever it reaches


@law
def _falloff(rows: Array, g: Index, distance: Real, along: Real, across: Real) -> tuple[Real, Real]:
    """Whether the field reaches a point, from 0 to 1, and the share of its strength there."""
    length, falloff = float(rows[FIELD.length, 0]), rows[FIELD.falloff, 0]
    distance = distance if falloff == _SPHERE else abs(along)
    reach = fields.inside(number(rows, FIELD.max_distance, g) / length - distance)
    if rows[FIELD.side, 0]:
        reach = reach * fields.inside(number(rows, FIELD.side, g) * along)
    least = number(rows, FIELD.min_distance, g) / length
    share = fields.fade(distance, least, number(rows, FIELD.power, g))
    if falloff != _SPHERE:
        if falloff == _CONE:
            across, length = np.arctan2(across, along) / _DEGREE, _DEGREE
        reach = reach * fields.inside(number(rows, FIELD.max_radius, g) / length - across)
        least = number(rows, FIELD.min_radius, g) / length
        share = share * fields.fade(across, least, number(rows, FIELD.radial_power, g))
    return reach, reach * share


@kernel
def push_and_drag(rows: Array, g: Index, position: Vector, speed: Real) -> tuple[Vector, Real]:
    """One field's force at rest, and its c in −c·v. `rows` begin with its own."""
    kind, source, length = rows[FIELD.kind, 0], rows[FIELD.source, 0], float(rows[FIELD.length, 0])
    axis = direction_of(vector(rows, FIELD.axis, g))
    offset = scale(subtract(position, vector(rows, FIELD.position, g)), 1.0 / length)
    along = dot(offset, axis)
    from_plane = scale(axis, along)
    from_line = subtract(offset, from_plane)
    away = offset if source == _POINT else from_line if source == _LINE else from_plane
    reach, share = _falloff(rows, g, norm(away), along, norm(from_line))

    drag = number(rows, FIELD.linear_drag, g) + number(rows, FIELD.quadratic_drag, g) * speed
    push, drag = axis, drag * share
    if kind == _RADIAL:
        push = fields.radial(away, rows[FIELD.inverse_square, 0] > 0.0)
    elif kind == _VORTEX:
        push = fields.vortex(axis, away)
    elif kind == _WHIRLPOOL:
        push = fields.whirlpool(axis, offset, number(rows, FIELD.inflow, g) * share)
        drag = drag + _WHIRLPOOL_DRAG * reach
    elif kind == _TURBULENCE:
        place = add(offset, axis) if rows[FIELD.travels, 0] else scale(position, 1.0 / length)
        push = fields.gust(scale(place, 1.0 / number(rows, FIELD.grain, g)))
    strength = 0.0 * share if kind == _DRAG else number(rows, FIELD.strength, g) * share
    return scale(push, strength), drag


@law
def field_force(table: Array, top: int, g: Index, position: Vector, velocity: Vector) -> Vector:
    """The sum over the fields that fill a table from the row `top` down."""
    force, speed = scale(velocity, 0.0), norm(velocity)
    for first in range(top, table.shape[0], FIELD_ROWS):
        push, drag = push_and_drag(table[first:], g, position, speed)
        force = add(force, subtract(push, scale(velocity, drag)))
    return force


class FieldSet:
    """Some fields, to be asked about points that are no bodies."""

    def __init__(self, members: Sequence[Field]) -> None:
        self._numbers = Numbers(field=(len(members) * FIELD_ROWS, np.zeros(1, dtype=np.int64)))
        fill_fields(self._numbers, "field", 0, members)

    def table(self, time: float) -> Array:
        """For `field_force`, with `top` and `g` at 0. The next call overwrites it."""
        self._numbers.go_to(time)
        return self._numbers.tables["field"]

    def force(self, time: float, position: Array, velocity: Array) -> Array:
        """In newtons. All three arrays are (..., 3)."""
        points, rates = (tuple(np.moveaxis(array, -1, 0)) for array in (position, velocity))
        return np.stack(field_force(self.table(time), 0, 0, points, rates), axis=-1)
