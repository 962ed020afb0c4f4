"""Makes the arrays that the impulses of a fixed step are worked out in."""

from typing import NamedTuple

import numpy as np

from ..constraints.readings import LOAD_ROWS
from ..kernels.primitives import Array, factor_width
from ..model import impulse_tables
from ..model.contact_tables import SHAPE, Shapes
from ..model.crowd_tables import crowd_for
from ..model.impulse_tables import (
    Direct,
    Held,
    Items,
    Rigs,
    Surfaces,
)
from ..model.node_packing import acts_on_all, pack_nodes
from ..model.packing import Layout, body_entries
from ..model.rig_packing import pack_rigs
from ..model.tables import Model, Work
from .rig_items import pack_reach

_TOUCHES_PER_SHAPE, _BLOWS_PER_BODY, _SPARE = 12, 2, 128  # what a state has room for
_FIRST_ITEMS = 256
_MOST_DIRECT, _WIDEST = 300, 144  # items that are solved directly, and the width of their band


class Packed(NamedTuple):
    model: Model
    work: Work
    rigs: Rigs
    items: Items


def _surfaces(shapes: Shapes) -> Surfaces:
    shape = shapes.shape
    return Surfaces(
        bounce=bool(shape[SHAPE.restitution].any()),
        stick=bool((shape[SHAPE.static_friction] > shape[SHAPE.friction]).any()),
        resist_rolling=bool(shape[SHAPE.rolling_friction].any()),
        yield_softly=bool((shape[SHAPE.stiffness] < np.inf).any()),
    )


def _items(model: Model, layout: Layout, rigs: Rigs, shapes: Shapes) -> Items:
    nodes = len(layout.node_island)
    bodies, (reach, blocks) = model.body.shape[1], pack_reach(model, rigs, shapes, nodes)
    entry_body = np.zeros(len(model.state_island), dtype=np.int64)
    entry_body[body_entries(model)] = np.arange(bodies)
    empty, rows = np.zeros(0), 3 * _MOST_DIRECT
    items = Items(
        *(empty,) * 7,
        crowd=crowd_for(0, nodes),
        members=np.zeros(bodies, dtype=np.int64),
        cluster_start=np.zeros((bodies + 1, 2), dtype=np.int64),
        group=np.zeros((bodies, impulse_tables.GROUP_WIDTH), dtype=np.int64),
        reach=reach,
        response=np.zeros((blocks, 6, 6)),
        speeds=np.zeros((impulse_tables.SPEED_KINDS, 6, nodes)),
        coupling=np.zeros((3, 3)),
        direct=Direct(
            np.zeros(_MOST_DIRECT, dtype=np.int64),
            np.zeros((rows, _WIDEST)),
            np.zeros((rows, factor_width(_WIDEST))),
            np.zeros(rows),
            np.zeros(rows),
        ),
        claimed=np.zeros(len(_touches(shapes)), dtype=np.int64),
        touch=_touches(shapes),
        blow=_blows(model, shapes),
        counts=np.zeros(impulse_tables.COUNT_KINDS, dtype=np.int64),
        node=pack_nodes(model, layout, rigs, shapes, reach),
        entry_body=entry_body,
        acts_on_all=acts_on_all(model),
        surfaces=_surfaces(shapes),
    )
    return with_room(items, _FIRST_ITEMS + len(rigs.bounded), False)


def with_room(items: Items, count: int, batched: bool) -> Items:
    """Only compiled code gains from batches."""
    return items._replace(
        crowd=crowd_for(count * batched, len(items.reach)),
        jacobian=np.zeros((count, 2, 3, 6)),
        item=np.zeros((count, impulse_tables.ITEM_WIDTH)),
        ends=np.zeros((count, impulse_tables.END_WIDTH), dtype=np.int64),
        amounts=np.zeros((impulse_tables.AMOUNT_KINDS, 3 * count)),
        order=np.zeros(count, dtype=np.int64),
        chosen=np.zeros(count, dtype=np.int64),
        counting=np.arange(max(count, len(items.members)), dtype=np.int64),
    )


def _touches(shapes: Shapes) -> Array:
    room = (_TOUCHES_PER_SHAPE * shapes.shape.shape[1] + _SPARE) * (shapes.island >= 0)
    return np.zeros((room, impulse_tables.TOUCH_WIDTH))


def _blows(model: Model, shapes: Shapes) -> Array:
    room = (_BLOWS_PER_BODY * model.body.shape[1] + _SPARE) * _surfaces(shapes).bounce
    return np.zeros((room, impulse_tables.BLOW_WIDTH))


def pack_impulses(
    model: Model, layout: Layout, work: Work, shapes: Shapes, quick: Array, stiff: Array
) -> Packed:
    """Links that are `quick` or `stiff` get rows. All else is shared with the arguments."""
    model, work, rigs = pack_rigs(model, layout, work, quick, stiff)
    return Packed(model, work, rigs, _items(model, layout, rigs, shapes))


def first_held(model: Model, layout: Layout, shapes: Shapes) -> Held:
    rows = model.row.shape[1]
    loads = [load for island in layout.islands for load in island.loads]
    headings = [layout.numbers.at_start(loads[i].direction) for i in shapes.steered[0].tolist()]  # pyright: ignore[reportAttributeAccessIssue]
    return Held(
        link=np.zeros((impulse_tables.HELD_LINK_ROWS, len(layout.links))),
        row_impulse=np.zeros(rows),
        row_wrench=np.zeros((LOAD_ROWS, rows)),
        leverage=np.zeros(len(layout.bodies)),
        pull=np.zeros(len(layout.links)),
        heading=np.array(headings, dtype=np.float64).reshape(-1, 3).T.copy(),
        touch=_touches(shapes),
        blow=_blows(model, shapes),
        body=np.zeros((impulse_tables.HELD_BODY_ROWS, len(layout.bodies))),
        acceleration=np.zeros((6, len(layout.node_island))),
        trend=np.zeros(len(model.state_island)),
        jump=np.zeros(len(model.state_island)),
        opening=np.zeros((2, rows)),
        inputs=np.zeros(model.channel.shape[1]),
        timing=np.zeros(impulse_tables.TIMING_ROWS),
    )
