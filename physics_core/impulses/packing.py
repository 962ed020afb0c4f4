"""Gives a model the rows that fixed steps need: of joints, and of links that may be stiff."""

from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..kernels.primitives import Array, factor_width
from ..model import impulse_tables
from ..model import tables as base
from ..model.contact_tables import SHAPE_INDEX, Shapes
from ..model.impulse_tables import (
    LOWER_STOP,
    MAIN,
    PART,
    REACH,
    RIG,
    TERM,
    UPPER_STOP,
    Direct,
    Held,
    Items,
    Rigs,
)
from ..model.joint_packing import joint_rows, mechanisms, with_rows
from ..model.packing import Layout, body_entries
from ..model.tables import BODY, BOUNDS, LINK_INDEX, LOCK, MOTION, ROW, ROW_INDEX, Model, Work
from ..runners.choice import may_need_rows
from ..scene.description import ZERO, Link

_MOST_COUPLED = 400  # bodies in a rig: the response to each of them holds a block for all
_TOUCHES_PER_SHAPE = 16
_FIRST_ITEMS = 256
_CACHE_LINE = 64  # bytes
_MOST_DIRECT, _WIDEST = 300, 144  # items that are solved directly, and the width of their band


class Packed(NamedTuple):
    model: Model
    work: Work
    rigs: Rigs
    items: Items


def _ints(rows: object, height: int) -> Array:
    return np.array(rows, dtype=np.int64).reshape(-1, height).T.copy()


def _parts_of(link: Link) -> list[int]:
    stops = ((LOWER_STOP, link.min_length), (UPPER_STOP, link.max_length))
    return [MAIN, *(part for part, limit in stops if limit is not None)]


def _link_row(point_a: Any, point_b: Any) -> tuple[float, ...]:
    """Only its levers are read."""
    return (*ZERO, *point_a, *point_b, 1.0) + (0.0,) * (base.ROW_ROWS - ROW.role)


def _rows(
    model: Model, layout: Layout, step: float
) -> tuple[Array, Array, Array, Array, list[int]]:
    """The tables of rows, of their indices, of link parts and braces, and each rig's first row."""
    chosen, taut = may_need_rows(model, layout, step)
    number: dict[Any, int] = {tie: n for n, tie in enumerate(layout.joints)}
    number |= {layout.links[i]: i for i in np.flatnonzero(chosen).tolist()}
    rows, index, parts, braces, starts = [], [], [], [], []
    for g, island in enumerate(layout.islands):
        for rig in mechanisms([*island.joints, *(k for k in island.links if k in number)]):
            starts.append(len(rows))
            for tie in rig:
                top, n = len(rows), number[tie]
                if isinstance(tie, Link):
                    kinds, across = _parts_of(tie), range(2 * (taut[n] and tie.axis is None))
                    parts += [(top + k, n, kind) for k, kind in enumerate(kinds)]
                    braces += [(top + len(kinds) + k, n, k) for k in across]
                    rows += [_link_row(tie.point_a, tie.point_b)] * len(kinds)
                    rows += [_link_row(ZERO, ZERO)] * len(across)
                else:
                    rows += joint_rows(tie, layout.numbers)
                ends = (layout.node_of[tie.a, g], layout.node_of[tie.b, g])
                index += [(g, *ends, 0 if isinstance(tie, Link) else n)] * (len(rows) - top)
    table = np.array(rows, dtype=np.float64).reshape(-1, base.ROW_ROWS).T.copy()
    part, brace = (
        _ints(sorted(own, key=itemgetter(1)), impulse_tables.PART_ROWS) for own in (parts, braces)
    )
    return table, _ints(index, base.ROW_INDEX_ROWS), part, brace, starts


def _levers(model: Model) -> Array:
    arms = model.row[ROW.arm_a : ROW.placed].reshape(2, 3, -1)
    return np.linalg.norm(arms, axis=1) * model.row[ROW.placed]


def _sizes(model: Model, nodes: int) -> Array:
    radius = np.append(model.body[BODY.radius], np.full(nodes - model.body.shape[1], -np.inf))
    sizes = (radius[model.row_index[[ROW_INDEX.a, ROW_INDEX.b]]] + _levers(model)).max(axis=0)
    return np.where(model.row[ROW.placed] > 0, sizes, 1.0)


def _rigs(
    model: Model, layout: Layout, work: Work, part: Array, brace: Array, starts: list[int]
) -> Rigs:
    count, bodies, ends = model.row.shape[1], len(layout.bodies), model.row_index[1:3]
    rig = np.zeros((impulse_tables.RIG_ROWS, len(starts)), dtype=np.int64)
    if starts:
        rig[RIG.first_row], rig[RIG.stop_row] = starts, [*starts[1:], count]
        rig[RIG.first_body] = np.minimum.reduceat(ends.min(axis=0), starts)
        rig[RIG.stop_body] = np.maximum.reduceat((ends * (ends < bodies)).max(axis=0), starts) + 1
    is_bounded = model.row[ROW.role] != LOCK
    is_cord = model.link[base.LINK.pull_only, part[PART.link]] > 0
    is_bounded[part[PART.row]] = is_cord | (part[PART.kind] != MAIN)
    bounded, first_rows = np.flatnonzero(is_bounded).astype(np.int64), model.bounds[BOUNDS.row]
    bounds = [
        np.searchsorted(starts, first_rows),
        np.searchsorted(part[PART.link], model.bounds[BOUNDS.link]),
        np.searchsorted(brace[PART.link], model.bounds[BOUNDS.link]),
        np.searchsorted(bounded, first_rows),
    ]
    term, is_rate = np.zeros((impulse_tables.TERM_ROWS, count)), np.zeros(len(model.state_island))
    term[TERM.size] = _sizes(model, len(layout.node_island))
    is_rate[body_entries(model)[MOTION.velocity :]] = 1.0
    link_ends = model.link_index[[LINK_INDEX.a, LINK_INDEX.b]]
    return Rigs(
        rig=rig,
        bounds=np.array(bounds, dtype=np.int64),
        part=part,
        brace=brace,
        bounded=bounded,
        lever=_levers(model),
        leverage=np.zeros((impulse_tables.LOAD_ON_ROWS, len(layout.node_island))),
        pull=np.zeros((impulse_tables.LOAD_ON_ROWS, len(layout.links))),
        row_rig=np.repeat(np.arange(len(starts), dtype=np.int64), np.diff([*starts, count])),
        engaged=np.zeros((1, len(starts))),
        term=term,
        crowd=np.bincount(link_ends.ravel())[link_ends].astype(np.float64),
        scratch=np.zeros((6, count)),
        next_node=work.node.copy(),
        is_rate=is_rate,
        has_joints=bool(layout.joints),
    )


def _items(model: Model, rigs: Rigs, shapes: Shapes, nodes: int) -> Items:
    bodies, ends = model.body.shape[1], model.row_index[1:3]
    reach = np.full((nodes, impulse_tables.REACH_WIDTH), -1, dtype=np.int64)
    reach[ends, REACH.rig] = rigs.row_rig
    reach[bodies:] = [-1 if field == "rig" else 0 for field in REACH._fields]
    touched = np.unique(np.append(shapes.index[SHAPE_INDEX.node], ends[:, rigs.bounded]))
    touched = touched[reach[touched, REACH.rig] >= 0]
    spans = (rigs.rig[RIG.stop_body] - rigs.rig[RIG.first_body])[reach[touched, REACH.rig]]
    touched, spans = touched[spans <= _MOST_COUPLED], spans[spans <= _MOST_COUPLED]
    reach[touched, REACH.rig_block] = bodies + np.cumsum(spans) - spans
    empty, rows = np.zeros(0), 3 * _MOST_DIRECT
    items = Items(
        *(empty,) * 7,
        members=np.zeros(bodies, dtype=np.int64),
        cluster_start=np.zeros((bodies + 1, 2), dtype=np.int64),
        group=np.zeros((bodies, impulse_tables.GROUP_WIDTH), dtype=np.int64),
        reach=reach,
        response=np.zeros((bodies + spans.sum(), 6, 6)),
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
    row, index, part, brace, starts = _rows(model, layout, step)
    model, work = with_rows(model, work, row, index)
    # The step itself sees to the joints.
    model = model._replace(uses=model.uses._replace(joints=False, implicit=part.shape[1] > 0))
    rigs = _rigs(model, layout, work, part, brace, starts)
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
