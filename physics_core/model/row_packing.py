"""Lays out the rows of a model, in an order that makes J·M⁻¹·Jᵀ a narrow band.

Every stepper has the rows of joints, couplings and ropes. It may ask for rows of links beside them.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, Vector, factor_width
from ..scene.description import Body, Item, Link
from ..scene.joints import Joint
from ..scene.rows import ANGLE, LOCK, ROTATION, SPAN
from ..scene.scene import parts_of
from . import row_tables, tables
from .islands import Island
from .joint_packing import Constraints, PackedRow
from .mechanisms import mechanisms
from .row_tables import PROJECTED, ROW_END, SHARE
from .tables import BOUNDS, PAIR, ROW, ROW_INDEX, Model

LinkRows = Mapping[Link, Sequence[tuple[Vector, Vector]]]
"""For each row of a link, the points at which it holds the link's ends."""

_LINK_PASSES = 3


class Rows(NamedTuple):
    fields: dict[str, Array]  # of `Model`
    first_row: dict[Item, int]  # of each tie
    starts: list[int]  # the first row of each mechanism


def table_of(columns: Sequence[object], height: int, kind: type = np.int64) -> Array:
    return np.array(columns, dtype=kind).reshape(-1, height).T.copy()


def _link_row(point_a: Vector, point_b: Vector) -> PackedRow:
    """It measures nothing here. Whoever asked for it writes its Jacobian."""
    return PackedRow((0.0,) * ROW.placed + (1.0, *point_a, *point_b), [])


def _pairs(end: Array, bodies: int) -> tuple[Array, int]:
    """Every two ends on one body, and the width of the band."""
    held = np.flatnonzero(end[ROW_END.node] < bodies)
    held = held[np.argsort(end[ROW_END.node, held], kind="stable")]
    _, firsts, counts = np.unique(end[ROW_END.node, held], return_index=True, return_counts=True)
    firsts, counts = np.repeat(firsts, counts), np.repeat(counts, counts)
    push = np.repeat(held, counts)
    give = held[np.arange(len(push)) + np.repeat(firsts - np.cumsum(counts) + counts, counts)]
    row = end[ROW_END.row, push]
    apart = row - end[ROW_END.row, give]
    width = int(apart.max(initial=0)) + 1
    table = np.array([row * width + apart, push, give], dtype=np.int64)[:, apart >= 0]
    return np.ascontiguousarray(table[:, np.argsort(table[PAIR.entry], kind="stable")]), width


def _coordinates(constraints: Constraints, bounds: Array) -> dict[str, object]:
    islands, places = np.arange(bounds.shape[1]), table_of(constraints.places, 3)
    law, island, first, count = table_of(constraints.curved, 4)
    bounds[BOUNDS.projection] = np.searchsorted(places[2], islands)
    before = 0
    for row, own in ((BOUNDS.angle, ANGLE), (BOUNDS.span, SPAN), (BOUNDS.rotation, ROTATION)):
        bounds[row] = before + np.searchsorted(island[law == own], islands)
        before = bounds[row, -1]
    # An island's angles come last in its part of the state vector.
    turns = (bounds[BOUNDS.state] - bounds[BOUNDS.angle])[island + 1] + np.arange(len(law))
    third = np.where(count == 4, first + 2, places.shape[1])
    return {
        "projection": table_of(constraints.projections, row_tables.PROJECTION_ROWS, np.float64),
        "projection_index": places[:2].copy(),
        "curved": np.array([first, third, turns * (law == ANGLE)], dtype=np.int64),
    }


def pack_rows(
    islands: list[Island],
    constraints: Constraints,
    node_of: dict[tuple, int],
    bounds: Array,
    links: LinkRows,
) -> Rows:
    """`bounds` must have those of bodies and of the state. It is completed in place."""
    number: dict[Item, int] = {item: n for n, item in enumerate(constraints.items)}
    numbers, index, further, shares, first_row, starts = [], [], [], [], {}, []
    for g, island in enumerate(islands):
        ties = [*island.joints, *(link for link in island.links if link in links)] if links else []
        for mechanism in mechanisms(ties or island.joints) if ties or island.joints else ():
            starts.append(len(index))
            for tie in mechanism:
                first_row[tie], parts = len(index), parts_of(tie)
                if not isinstance(tie, Link | Joint):
                    parts = sorted(parts, key=lambda part: not isinstance(part, Body))
                nodes = [node_of[part, g] for part in parts]
                is_link = isinstance(tie, Link)
                for row in (
                    [_link_row(*at) for at in links[tie]] if is_link else constraints.rows[tie]
                ):
                    # An end is named by its block of columns and its place in that.
                    ends = {nodes[:2][-1]: (1, len(index)), nodes[0]: (0, len(index))}
                    ends |= {n: (2, len(further) + k) for k, n in enumerate(nodes[2:])}
                    further += [(len(index), n) for n in nodes[2:]]
                    for projection, weight in row.shares:
                        a, b, _ = constraints.places[projection]
                        shares.append((len(index), projection, *ends[a], *ends[b], weight))
                    numbers.append(row.numbers)
                    index.append((g, nodes[0], nodes[:2][-1], number.get(tie, -1)))
    row, index = table_of(numbers, tables.ROW_ROWS, np.float64), table_of(index, 4)
    count, further, shared = row.shape[1], table_of(further, 2), table_of(shares, 7, np.float64)
    share = shared[:6].astype(np.int64)
    share = np.vstack([share[:2], share[2::2] * count + share[3::2]])
    usual = [np.tile(np.arange(count), 2), index[ROW_INDEX.a : ROW_INDEX.b + 1].ravel()]
    end = np.hstack([np.array(usual, dtype=np.int64), further])
    pair, width = _pairs(end, bounds[BOUNDS.body, -1])
    unlocked = np.flatnonzero(row[ROW.role] != LOCK).astype(np.int64)
    bounds[BOUNDS.row] = np.searchsorted(index[ROW_INDEX.island], np.arange(bounds.shape[1]))
    for own, rows in (
        (BOUNDS.pair, pair[PAIR.entry] // width),
        (BOUNDS.share, share[SHARE.row]),
        (BOUNDS.further_end, further[ROW_END.row]),
        (BOUNDS.unlocked, unlocked),
        (BOUNDS.padded, np.flatnonzero(row[ROW.padding])),
    ):
        bounds[own] = np.searchsorted(rows, bounds[BOUNDS.row])
    bounds[BOUNDS.further_end] += 2 * count
    fields = {
        **_coordinates(constraints, bounds),
        "row": row,
        "row_index": index,
        "share": np.ascontiguousarray(share),
        "weight": shared[6].copy(),
        "row_end": np.ascontiguousarray(end),
        "pair": pair,
        "unlocked": unlocked,
        "band_width": width,
        "passes": max(constraints.passes, _LINK_PASSES if links else 1),
    }
    return Rows(fields, first_row, starts)


def row_scratch(model: Model) -> dict[str, Array]:
    """The fields of `Work` whose size follows the rows."""
    count = model.row.shape[1]
    projected = np.zeros((row_tables.PROJECTED_ROWS, model.projection.shape[1] + 2))
    projected[PROJECTED.partial] = 1.0
    return {
        "projected": projected,
        "jacobian": np.zeros((tables.JACOBIAN_ROWS, model.row_end.shape[1])),
        "solve": np.zeros((tables.SOLVE_ROWS, count)),
        "band": np.zeros((count, model.band_width)),
        "factor": np.zeros((count, factor_width(model.band_width))),
    }
