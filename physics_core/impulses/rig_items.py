"""Where the rows of joints and links meet the solve of contacts.

A bounded row is an item, as a contact is. A body in a rig responds as the whole rig does, with its
direct rows held. So a light wheel under a heavy car is pushed on as the car is.
"""

import numpy as np

from ..kernels.blocks import respond
from ..kernels.primitives import (
    Array,
    kernel,
    law,
    number,
    quaternion,
    span,
    substitute,
    unsigned,
    vector_at,
)
from ..laws.rotation import spin_of
from ..laws.vectors import add, put_vector_at, scale, subtract
from ..model.contact_tables import SHAPE_INDEX, Shapes
from ..model.impulse_tables import (
    APPLIED,
    FREE,
    IMPULSE,
    ITEM,
    NOW,
    REACH,
    REACH_WIDTH,
    RIG,
    RIG_BOUNDS,
    SPENT,
    TERM,
    Held,
    Items,
    Rigs,
)
from ..model.item_tables import inertia_of
from ..model.row_tables import ROW_END
from ..model.tables import BODY, BOUNDS, JACOBIAN, MOTION, ROW_INDEX, SOLVE, Model, Work
from .items import begin, copy_speeds
from .rows import meet_targets

_MOST_COUPLED = 400  # bodies in a rig: the response to each of them holds a block for all


def pack_reach(model: Model, rigs: Rigs, shapes: Shapes, nodes: int) -> tuple[Array, int]:
    """`Items.reach`, and the count of blocks in `Items.response`."""
    bodies, ends = model.body.shape[1], model.row_index[1:3]
    reach = np.full((nodes, REACH_WIDTH), -1, dtype=np.int64)
    reach[model.row_end[ROW_END.node], REACH.rig] = rigs.row_rig[model.row_end[ROW_END.row]]
    reach[bodies:] = [-1 if field == "rig" else 0 for field in REACH._fields]
    touched = np.unique(np.append(shapes.index[SHAPE_INDEX.node], ends[:, rigs.bounded]))
    touched = touched[reach[touched, REACH.rig] >= 0]
    spans = (rigs.rig[RIG.stop_body] - rigs.rig[RIG.first_body])[reach[touched, REACH.rig]]
    touched, spans = touched[spans <= _MOST_COUPLED], spans[spans <= _MOST_COUPLED]
    reach[touched, REACH.rig_block] = bodies + np.cumsum(spans) - spans
    return reach, bodies + int(spans.sum())


@law
def _ends_of(model: Model, rigs: Rigs, rig: int, block: int) -> tuple[int, int]:
    """A rig's ends A, its ends B, or its further ends, for a `block` of 0, 1 or 2."""
    row, shift = RIG.first_row if block < 2 else RIG.first_end, model.row.shape[1] * (block == 1)
    return rigs.rig[row, rig] + shift, rigs.rig[row + 1, rig] + shift


def held_back(model: Model, work: Work, rigs: Rigs, rig: int, bodies: Array) -> Array:
    """What a rig's direct rows take from the response of its bodies: Gᵀ·(J·M⁻¹·Jᵀ)⁻¹·G.

    G = J·M⁻¹. The result has six rows for each of the rig's bodies, and six columns for each of
    the `bodies` that are pushed. This is the array form.
    """
    top, bottom, first, stop = rigs.rig[: RIG.stop_body + 1, rig].tolist()
    dense, line = np.zeros((bottom - top, stop - first + 1, 6)), np.arange(bottom - top)
    for block in (1, 0, 2):  # a row on one node has an empty end B on it
        ends = slice(*_ends_of(model, rigs, rig, block))
        rows, nodes = model.row_end[:, ends]
        gives = work.jacobian[JACOBIAN.linear_give :, ends]
        dense[rows - top, np.minimum(nodes, stop) - first] = gives.T
    solved = dense[:, bodies - first].reshape(len(line), -1)
    substitute(work.band[top:bottom], work.factor[top:bottom], solved, 0, len(line))
    return dense[:, :-1].reshape(len(line), -1).T @ solved


@kernel
def add_rows(
    model: Model, work: Work, rigs: Rigs, items: Items, held: Held, g: int, first: int
) -> int:
    """Add an island's bounded rows that can act, from item `first` on. Returns the new count."""
    c, rows = first, model.row.shape[1]
    for k in range(rigs.bounds[RIG_BOUNDS.bounded, g], rigs.bounds[RIG_BOUNDS.bounded, g + 1]):
        r = rigs.bounded[k]
        if rigs.term[TERM.greatest, r] <= 0.0 or work.solve[SOLVE.give, r] == 0.0:
            continue
        a, b = model.row_index[ROW_INDEX.a, r], model.row_index[ROW_INDEX.b, r]
        begin(items, c, a, b, r, -1, (held.row_impulse[r], 0.0, 0.0))
        for end in range(2):
            for m in span(0, 6):
                items.jacobian[c, end, 0, m] = work.jacobian[m, end * rows + r]
                items.jacobian[c, end, 1, m] = items.jacobian[c, end, 2, m] = 0.0
        for m in span(TERM.target, TERM.direct):  # an item starts as a term does
            items.item[c, m] = rigs.term[m, r]
        item = items.item[c]
        item[ITEM.free_mobility] = work.solve[SOLVE.give, r]
        item[ITEM.friction] = item[ITEM.restitution] = item[ITEM.gap] = item[ITEM.size] = 0.0
        c += 1
    return c


@kernel
def _subtract_held(model: Model, work: Work, rigs: Rigs, rig: int, n: int, blocks: Array) -> None:
    """The loop form of `held_back`, for one body that is pushed."""
    top, bottom = _ends_of(model, rigs, rig, 0)
    gives, solved, first = (
        work.jacobian[JACOBIAN.linear_give :],
        rigs.scratch,
        rigs.rig[RIG.first_body, rig],
    )
    rows, nodes = model.row_end[ROW_END.row], model.row_end[ROW_END.node]
    for m in range(6):
        for r in range(top, bottom):
            solved[r] = 0.0
        for block in range(3):
            start, stop = _ends_of(model, rigs, rig, block)
            for e in range(start, stop):
                solved[rows[e]] += gives[m, e] * (nodes[e] == n)
        substitute(work.band, work.factor, solved, top, bottom)
        for block in range(3):
            start, stop = _ends_of(model, rigs, rig, block)
            for e in range(start, stop):
                for k in range(6 if nodes[e] - first < len(blocks) else 0):
                    blocks[nodes[e] - first, k, m] -= gives[k, e] * solved[rows[e]]


@law
def _find_response(model: Model, work: Work, rigs: Rigs, items: Items, n: int) -> None:
    reach, own, free = items.reach[n], items.response[n], number(model.body, BODY.free, n)
    turn, inertia = quaternion(work.node, MOTION.orientation, n), inertia_of(model.body, n)
    for k, axis in enumerate(((free, 0.0, 0.0), (0.0, free, 0.0), (0.0, 0.0, free))):
        own[k, k] = free * model.body[BODY.mobility + k, n] / number(model.body, BODY.mass, n)
        put_vector_at(
            own[3 + k], 3, scale(spin_of(turn, axis, inertia), model.body[BODY.agility, n])
        )
    reach[REACH.first], reach[REACH.stop], reach[REACH.block] = n, n + 1, n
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
    _subtract_held(model, work, rigs, rig, n, blocks)


@kernel
def find_responses(model: Model, work: Work, rigs: Rigs, items: Items, count: int, g: int) -> bool:
    """Of the bodies that the items act on. True if one is in a rig whose response is not known."""
    first, stop = model.bounds[BOUNDS.body, g], model.bounds[BOUNDS.body, g + 1]
    reach, loose = items.reach, False
    for n in span(first, stop):
        reach[n, REACH.ready] = 0
    for c in range(count):
        for end in range(2):
            reach[unsigned(items.ends[c, end]), REACH.ready] = 1
    for n in range(max(first, 0), stop):
        if reach[n, REACH.ready]:
            _find_response(model, work, rigs, items, n)
            if reach[n, REACH.rig] >= 0 and reach[n, REACH.rig_block] < 0:
                loose = loose or rigs.engaged[0, reach[n, REACH.rig]] > 0.0
    return loose


@kernel
def pass_to_rigs(model: Model, work: Work, rigs: Rigs, items: Items, count: int, g: int) -> None:
    """Let the direct rows answer the items' impulses, which also gives the rows' own."""
    amounts, free = items.amounts, items.speeds[FREE]
    for c in range(count):
        whole = add(vector_at(amounts[IMPULSE], 3 * c), vector_at(amounts[SPENT], 3 * c))
        more = subtract(whole, vector_at(amounts[APPLIED], 3 * c))
        put_vector_at(amounts[APPLIED], 3 * c, whole)
        for end in range(2):
            n = items.ends[c, end]
            if n < model.body.shape[1]:
                respond(items.jacobian, c, end, more, items.response, n, free, n, n + 1)
    meet_targets(model, work, rigs, g, g + 1, free)
    copy_speeds(
        free, items.speeds[NOW], model.bounds[BOUNDS.body, g], model.bounds[BOUNDS.body, g + 1]
    )
