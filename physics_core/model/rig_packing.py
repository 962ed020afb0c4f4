"""Gives a model the rows that fixed steps need: of joints, and of links that may be stiff."""

from operator import itemgetter
from typing import Any

import numpy as np

from ..kernels.primitives import Array
from ..scene.description import ZERO, Link
from . import impulse_tables
from . import tables as base
from .impulse_tables import LOWER_STOP, MAIN, PART, RIG, TERM, UPPER_STOP, Rigs
from .joint_packing import joint_rows, mechanisms, with_rows
from .packing import Layout, body_entries
from .tables import BODY, BOUNDS, LINK_INDEX, LOCK, MOTION, ROW, ROW_INDEX, Model, Work


def _ints(rows: object, height: int) -> Array:
    return np.array(rows, dtype=np.int64).reshape(-1, height).T.copy()


def _parts_of(link: Link) -> list[int]:
    stops = ((LOWER_STOP, link.min_length), (UPPER_STOP, link.max_length))
    return [MAIN, *(part for part, limit in stops if limit is not None)]


def _link_row(point_a: Any, point_b: Any) -> tuple[float, ...]:
    """Only its levers are read."""
    return (*ZERO, *point_a, *point_b, 1.0) + (0.0,) * (base.ROW_ROWS - ROW.role)


def _rows(
    layout: Layout, chosen: Array, taut: Array
) -> tuple[Array, Array, Array, Array, list[int]]:
    """The tables of rows, of their indices, of link parts and braces, and each rig's first row."""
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


def pack_rigs(
    model: Model, layout: Layout, work: Work, chosen: Array, taut: Array
) -> tuple[Model, Work, Rigs]:
    """`chosen` marks the links that may be too stiff for a step, and `taut` those that may be taut.

    The model and the work share all but their rows with the arguments.
    """
    row, index, part, brace, starts = _rows(layout, chosen, taut)
    model, work = with_rows(model, work, row, index)
    # The step itself sees to the joints.
    model = model._replace(uses=model.uses._replace(joints=False, implicit=part.shape[1] > 0))
    return model, work, _rigs(model, layout, work, part, brace, starts)
