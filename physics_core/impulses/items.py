"""Sets up the items of the sweeps, and applies their impulses."""

import math

from ..kernels.blocks import add_coupling, rates_of, respond
from ..kernels.primitives import (
    Array,
    Vector,
    kernel,
    law,
    span,
    vector,
    vector_at,
)
from ..laws.vectors import choose, cross, put_vector_at, scale
from ..model.impulse_tables import (
    APPLIED,
    END,
    IMPULSE,
    ITEM,
    REACH,
    SPENT,
    Items,
)

LOCKED = 1e-7  # of what bodies would give if they were free
_ZERO = (0.0, 0.0, 0.0)


@law
def apply(items: Items, c: int, impulse: Vector, speeds: Array) -> None:
    for end in range(2):
        reach = items.reach[items.ends[c, end]]
        first, stop = reach[REACH.first], reach[REACH.stop]
        if first < stop:
            respond(
                items.jacobian,
                c,
                end,
                impulse,
                items.response,
                reach[REACH.block],
                speeds,
                first,
                stop,
            )


@kernel
def copy_speeds(source: Array, target: Array, first: int, stop: int) -> None:
    for k in span(0, 6):
        for b in span(first, stop):
            target[k, b] = source[k, b]


@law
def begin(items: Items, c: int, a: int, b: int, source: int, other: int, impulse: Vector) -> None:
    ends = items.ends[c]
    ends[END.a], ends[END.b], ends[END.source], ends[END.other] = a, b, source, other
    put_vector_at(items.amounts[IMPULSE], 3 * c, impulse)
    put_vector_at(items.amounts[SPENT], 3 * c, _ZERO)
    put_vector_at(items.amounts[APPLIED], 3 * c, _ZERO)
    item = items.item[c]
    item[ITEM.grip] = item[ITEM.slip] = item[ITEM.slip + 1] = item[ITEM.rolling] = 0.0


@law
def frame_of(item: Array) -> tuple[Vector, Vector, Vector]:
    """A contact's normal and tangents."""
    normal, tangent = vector_at(item, ITEM.normal), vector_at(item, ITEM.tangent)
    return normal, tangent, cross(normal, tangent)


@law
def write_jacobian(items: Items, c: int) -> None:
    """Of a contact."""
    item = items.item[c]
    arm_a, arm_b = vector_at(item, ITEM.arm), vector_at(item, ITEM.arm + 3)
    for k, direction in enumerate(frame_of(item)):
        of_a, of_b = items.jacobian[c, 0, k], items.jacobian[c, 1, k]
        put_vector_at(of_a, 0, scale(direction, -1.0))
        put_vector_at(of_a, 3, cross(direction, arm_a))
        put_vector_at(of_b, 0, direction)
        put_vector_at(of_b, 3, cross(arm_b, direction))


@law
def write_rolling_jacobian(items: Items, c: int) -> None:
    for k, direction in enumerate(frame_of(items.item[items.ends[c, END.source]])):
        for end in range(2):
            put_vector_at(items.jacobian[c, end, k], 0, _ZERO)
            put_vector_at(items.jacobian[c, end, k], 3, scale(direction, 2.0 * end - 1.0))


@law
def rates(items: Items, c: int, speeds: Array) -> Vector:
    return rates_of(items.jacobian, c, speeds, items.ends[c, END.a], items.ends[c, END.b])


@law
def parting(items: Items, c: int, speeds: Array) -> float:
    return rates(items, c, speeds)[0]


@law
def set_mobilities(item: Array, mobility: Vector, across: Vector) -> bool:
    """`across` is the triangle of the tangents' matrix. False if nothing can move."""
    floor = LOCKED * item[ITEM.free_mobility]
    p, q, r = across[0] + floor, across[1], across[2] + floor
    moves = mobility[0] + item[ITEM.compliance] > floor
    mobility = choose(moves, mobility, (1.0, 0.0, 0.0))
    item[ITEM.least], item[ITEM.greatest] = moves * item[ITEM.least], moves * item[ITEM.greatest]
    item[ITEM.friction] *= moves
    put_vector_at(item, ITEM.mobility, mobility)
    put_vector_at(item, ITEM.slide_inertia, scale((r, -q, p), 1.0 / (p * r - q * q + 1e-300)))
    item[ITEM.inertia] = 1.0 / (mobility[0] + item[ITEM.compliance])
    spread = math.sqrt((p - r) * (p - r) + 4.0 * q * q)
    item[ITEM.slide_mass] = 1.0 / (0.5 * (p + r + spread) + 1e-150)
    return moves


@kernel
def weigh(items: Items, c: int) -> None:
    """Find how an item gives way."""
    ends, total = items.ends[c], items.coupling
    for k in span(0, 3):
        for m in span(0, 3):
            total[k, m] = 0.0
    for end in range(2):
        reach = items.reach[ends[end]]
        for felt in range(2):
            if reach[REACH.first] <= ends[felt] < reach[REACH.stop]:
                block = reach[REACH.block] + ends[felt] - reach[REACH.first]
                add_coupling(items.jacobian, c, felt, c, end, items.response, block, total)
    across = (total[1, 1], total[1, 2], total[2, 2])
    if not set_mobilities(items.item[c], vector(total, 0, 0), across):
        items.item[c, ITEM.restitution] = 0.0
