"""Makes the arrays that the impulses of a fixed step are worked out in."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, factor_width
from ..model import impulse_tables
from ..model.contact_tables import Shapes
from ..model.impulse_tables import (
    Direct,
    Held,
    Items,
    Rigs,
)
from ..model.packing import Layout
from ..model.rig_packing import pack_rigs
from ..model.tables import Model, Work
from ..runners.choice import may_need_rows
from .rig_items import pack_reach

_TOUCHES_PER_SHAPE = 16
_FIRST_ITEMS = 256
_CACHE_LINE = 64  # bytes
_MOST_DIRECT, _WIDEST = 300, 144  # items that are solved directly, and the width of their band


class Packed(NamedTuple):
    model: Model
    work: Work
    rigs: Rigs
    items: Items


def _items(model: Model, rigs: Rigs, shapes: Shapes, nodes: int) -> Items:
    bodies, (reach, blocks) = model.body.shape[1], pack_reach(model, rigs, shapes, nodes)
    empty, rows = np.zeros(0), 3 * _MOST_DIRECT
    items = Items(
        *(empty,) * 7,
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
        claimed=np.zeros(_touch_room(shapes), dtype=np.int64),
    )
    return with_room(items, _FIRST_ITEMS + len(rigs.bounded), False)


def _batches(count: int) -> Array:
    """They start on a line of the cache, as vector loads are slow across two."""
    size = count * impulse_tables.BATCH.itemsize
    memory = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(impulse_tables.BATCH)


def with_room(items: Items, count: int, batched: bool) -> Items:
    """Only compiled code gains from batches."""
    return items._replace(
        batches=_batches(count // impulse_tables.LEAST_FILLED * batched),
        jacobian=np.zeros((count, 2, 3, 6)),
        item=np.zeros((count, impulse_tables.ITEM_WIDTH)),
        ends=np.zeros((count, impulse_tables.END_WIDTH), dtype=np.int64),
        amounts=np.zeros((impulse_tables.AMOUNT_KINDS, 3 * count)),
        order=np.zeros(count, dtype=np.int64),
        counting=np.arange(max(count, len(items.members)), dtype=np.int64),
    )


def _touch_room(shapes: Shapes) -> int:
    return _TOUCHES_PER_SHAPE * shapes.shape.shape[1]


def pack_impulses(model: Model, layout: Layout, work: Work, shapes: Shapes, step: float) -> Packed:
    """`step` is the longest that will be taken. The result shares all else with its arguments."""
    model, work, rigs = pack_rigs(model, layout, work, *may_need_rows(model, layout, step))
    return Packed(model, work, rigs, _items(model, rigs, shapes, len(layout.node_island)))


def first_held(model: Model, layout: Layout, shapes: Shapes) -> Held:
    rows = model.row.shape[1]
    loads = [load for island in layout.islands for load in island.loads]
    headings = [layout.numbers.at_start(loads[i].direction) for i in shapes.steered[0].tolist()]  # pyright: ignore[reportAttributeAccessIssue]
    return Held(
        link=np.zeros((impulse_tables.HELD_LINK_ROWS, len(layout.links))),
        row_impulse=np.zeros(rows),
        row_wrench=np.zeros((6, rows)),
        leverage=np.zeros(len(layout.bodies)),
        pull=np.zeros(len(layout.links)),
        heading=np.array(headings, dtype=np.float64).reshape(-1, 3).T.copy(),
        touch=np.zeros((_touch_room(shapes), impulse_tables.TOUCH_WIDTH)),
        touch_start=np.zeros(shapes.shape.shape[1] + 1, dtype=np.int64),
    )
