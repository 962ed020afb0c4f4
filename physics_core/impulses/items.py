"""Sets up the items of the sweeps, and how bodies respond to them.

A body in a rig responds as the whole rig does, with its joints and stiff links held. So a light
wheel under a heavy car is pushed on as the car is, and mass ratios do not slow the sweeps.
"""

import math

from ..constraints.row_algebra import inertia_of
from ..kernels.blocks import add_coupling, respond, subtract_held
from ..kernels.primitives import (
    Array,
    Vector,
    kernel,
    law,
    number,
    quaternion,
    span,
    vector,
    vector_at,
)
from ..laws.rotation import spin_of
from ..laws.vectors import cross, direction_of, put_vector_at, scale, subtract
from ..model.impulse_tables import (
    APPLIED,
    END,
    IMPULSE,
    ITEM,
    REACH,
    RIG,
    RIG_BOUNDS,
    SPENT,
    TERM,
    UNBOUNDED,
    Held,
    Items,
    Rigs,
)
from ..model.tables import BODY, JACOBIAN, MOTION, ROW_INDEX, SOLVE, Model, Work

_LOCKED = 1e-7  # of what bodies would give if they were free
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
def _begin(items: Items, c: int, a: int, b: int, source: int, other: int, impulse: Vector) -> None:
    ends = items.ends[c]
    ends[END.a], ends[END.b], ends[END.source], ends[END.other] = a, b, source, other
    put_vector_at(items.amounts[IMPULSE], 3 * c, impulse)
    put_vector_at(items.amounts[SPENT], 3 * c, _ZERO)
    put_vector_at(items.amounts[APPLIED], 3 * c, _ZERO)


@law
def add_contact(
    items: Items,
    node: Array,
    c: int,
    nodes: tuple[int, int],
    pair: tuple[int, int],
    points: tuple[Vector, Vector],
    normal: Vector,
    gap: float,
) -> None:
    """`points` are on A and on B, and `normal` points to B. The caller sets what it is made of."""
    _begin(items, c, nodes[0], nodes[1], pair[0], pair[1], _ZERO)
    item, aside = items.item[c], (1.0, 0.0, 0.0) if abs(normal[0]) < 0.7 else (0.0, 1.0, 0.0)
    put_vector_at(item, ITEM.normal, normal)
    put_vector_at(item, ITEM.tangent, direction_of(cross(normal, aside)))
    put_vector_at(item, ITEM.arm, subtract(points[0], vector(node, MOTION.position, nodes[0])))
    put_vector_at(item, ITEM.arm + 3, subtract(points[1], vector(node, MOTION.position, nodes[1])))
    item[ITEM.gap], item[ITEM.least], item[ITEM.greatest] = gap, 0.0, UNBOUNDED
    item[ITEM.compliance] = item[ITEM.friction] = item[ITEM.restitution] = 0.0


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


@kernel
def add_rows(
    model: Model, work: Work, rigs: Rigs, items: Items, held: Held, g: int, first: int
) -> int:
    """Add an island's bounded rows that can act, from item `first` on. Returns the new count."""
    c, rows = first, model.row.shape[1]
    for k in range(rigs.bounds[RIG_BOUNDS.bounded, g], rigs.bounds[RIG_BOUNDS.bounded, g + 1]):
        r = rigs.bounded[k]
        if rigs.term[TERM.greatest, r] <= 0.0:
            continue
        a, b = model.row_index[ROW_INDEX.a, r], model.row_index[ROW_INDEX.b, r]
        _begin(items, c, a, b, r, -1, (held.row_impulse[r], 0.0, 0.0))
        for end in range(2):
            for m in span(0, 6):
                items.jacobian[c, end, 0, m] = work.jacobian[m, end * rows + r]
                items.jacobian[c, end, 1, m] = items.jacobian[c, end, 2, m] = 0.0
        for m in span(TERM.target, TERM.direct):  # an item starts as a term does
            items.item[c, m] = rigs.term[m, r]
        item = items.item[c]
        item[ITEM.friction] = item[ITEM.restitution] = item[ITEM.gap] = item[ITEM.size] = 0.0
        c += 1
    return c


@law
def _find_response(model: Model, work: Work, rigs: Rigs, items: Items, n: int) -> None:
    reach, own, free = items.reach[n], items.response[n], number(model.body, BODY.free, n)
    turn, inertia = quaternion(work.node, MOTION.orientation, n), inertia_of(model.body, n)
    for k, axis in enumerate(((free, 0.0, 0.0), (0.0, free, 0.0), (0.0, 0.0, free))):
        own[k, k] = free * model.body[BODY.mobility + k, n] / number(model.body, BODY.mass, n)
        put_vector_at(
            own[3 + k], 3, scale(spin_of(turn, axis, inertia), model.body[BODY.agility, n])
        )
    reach[REACH.first], reach[REACH.stop], reach[REACH.block], reach[REACH.ready] = n, n + 1, n, 1
    rig, block = reach[REACH.rig], reach[REACH.rig_block]
    if block < 0 or rigs.engaged[0, rig] == 0.0:
        return
    first, stop = rigs.rig[RIG.first_body, rig], rigs.rig[RIG.stop_body, rig]
    reach[REACH.first], reach[REACH.stop], reach[REACH.block] = first, stop, block
    blocks = items.response[block : block + stop - first]
    for k in span(0, 6):
        for m in span(0, 6):
            for b in span(0, stop - first):
                blocks[b, k, m] = 0.0
            blocks[n - first, k, m] = own[k, m]
    subtract_held(
        work.jacobian[JACOBIAN.linear_give :],
        model.row_index[ROW_INDEX.a : ROW_INDEX.b + 1],
        (rigs.rig[RIG.first_row, rig], rigs.rig[RIG.stop_row, rig]),
        work.band,
        work.factor,
        rigs.scratch,
        n,
        first,
        blocks,
    )


@kernel
def find_responses(model: Model, work: Work, rigs: Rigs, items: Items, count: int) -> bool:
    """Of the bodies that the items act on. True if one is in a rig whose response is not known."""
    bodies, loose = model.body.shape[1], False
    for c in range(count):
        for end in range(2):
            n = items.ends[c, end]
            if n < bodies and not items.reach[n, REACH.ready]:
                _find_response(model, work, rigs, items, n)
                rig = items.reach[n, REACH.rig]
                if rig >= 0 and items.reach[n, REACH.rig_block] < 0:
                    loose = loose or rigs.engaged[0, rig] > 0.0
    return loose


@law
def set_gives(item: Array, give: Vector, across: Vector, free_give: float) -> bool:
    """`across` is the triangle of the tangents' matrix. False if nothing can move."""
    floor = _LOCKED * free_give
    p, q, r = across[0] + floor, across[1], across[2] + floor
    moves = give[0] + item[ITEM.compliance] > floor
    if not moves:
        give = (1.0, 0.0, 0.0)
        item[ITEM.least] = item[ITEM.greatest] = item[ITEM.friction] = item[ITEM.restitution] = 0.0
    put_vector_at(item, ITEM.give, give)
    put_vector_at(item, ITEM.slide_inertia, scale((r, -q, p), 1.0 / (p * r - q * q + 1e-300)))
    item[ITEM.inertia] = 1.0 / (give[0] + item[ITEM.compliance])
    spread = math.sqrt((p - r) * (p - r) + 4.0 * q * q)
    item[ITEM.slide_mass] = 1.0 / (0.5 * (p + r + spread) + 1e-150)
    return moves


@law
def weigh(model: Model, work: Work, items: Items, c: int) -> None:
    """Find how an item gives way."""
    ends, total, free_give = items.ends[c], items.coupling, 0.0
    for k in span(0, 3):
        for m in span(0, 3):
            total[k, m] = 0.0
    for end in range(2):
        n = ends[end]
        if n >= model.body.shape[1]:
            continue
        reach = items.reach[n]
        free_give += model.body[BODY.free, n] / model.body[BODY.mass, n]
        for felt in range(2):
            if reach[REACH.first] <= ends[felt] < reach[REACH.stop]:
                block = reach[REACH.block] + ends[felt] - reach[REACH.first]
                add_coupling(items.jacobian, c, felt, c, end, items.response, block, total)
    if ends[END.other] < 0:
        free_give = work.solve[SOLVE.give, ends[END.source]]
    set_gives(
        items.item[c], vector(total, 0, 0), (total[1, 1], total[1, 2], total[2, 2]), free_give
    )
