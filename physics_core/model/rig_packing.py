"""Gives a model the rows that fixed steps need: of joints, and of links that may be stiff."""

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import TINY
from ..scene.description import ZERO, Link
from ..scene.rows import LOCK, SPRING
from . import impulse_tables
from . import tables as base
from .impulse_tables import LOWER_STOP, MAIN, PART, RIG, TERM, UPPER_STOP, Rigs
from .packing import Layout, body_entries, with_link_rows
from .row_packing import table_of
from .row_tables import ROW_END
from .tables import BODY, BOUNDS, LINK_INDEX, MOTION, ROW, ROW_INDEX, Model, Work


def _parts_of(link: Link) -> list[int]:
    stops = ((LOWER_STOP, link.min_length), (UPPER_STOP, link.max_length))
    return [MAIN, *(part for part, limit in stops if limit is not None)]


def _levers(model: Model) -> Array:
    arms = model.row[ROW.point_a : ROW.point_b + 3].reshape(2, 3, -1)
    return np.linalg.norm(arms, axis=1) * model.row[ROW.placed]


def _twisting_levers(model: Model, nodes: int) -> Array:
    """The levers by which a row's force makes each end ring, as if about its own centre.

    A body that hangs by one joint must shift to turn, so even a point mass rings slowly.
    """
    levers, ends = _levers(model), model.row_index[ROW_INDEX.a : ROW_INDEX.b + 1]
    spare = (0, nodes - model.body.shape[1])
    lightness = np.pad(1.0 / model.body[BODY.mass], spare)[ends]
    turning = np.pad(model.body[BODY.inertia_mean], spare)[ends]
    rows, held = model.row_end
    ties = np.unique([held, model.row_index[ROW_INDEX.joint, rows]], axis=1)[0]
    linked = model.link_index[LINK_INDEX.a : LINK_INDEX.b + 1].ravel()
    hangs = (np.bincount(np.append(ties, linked), minlength=nodes)[ends] == 1) & (
        model.row[ROW.role] == LOCK
    )
    shifting = lightness + (lightness + levers**2 * turning)[::-1] + TINY
    return levers / (1.0 + hangs * turning * levers**2 / shifting)


def _sizes(model: Model, nodes: int) -> Array:
    radius = np.append(model.body[BODY.radius], np.full(nodes - model.body.shape[1], -np.inf))
    sizes = (radius[model.row_index[[ROW_INDEX.a, ROW_INDEX.b]]] + _levers(model)).max(axis=0)
    return np.where(model.row[ROW.placed] > 0, sizes, 1.0)


def _rigs(
    model: Model, layout: Layout, work: Work, part: Array, brace: Array, starts: list[int]
) -> Rigs:
    count, bodies, role = model.row.shape[1], len(layout.bodies), model.row[ROW.role]
    row_rig = np.repeat(np.arange(len(starts), dtype=np.int64), np.diff([*starts, count]))
    rows, moved = model.row_end[:, model.row_end[ROW_END.node] < bodies]
    rig = np.zeros((impulse_tables.RIG_ROWS, len(starts)), dtype=np.int64)
    if starts:
        rig[RIG.first_row], rig[RIG.stop_row] = starts, [*starts[1:], count]
        rig[RIG.first_body] = bodies
        np.minimum.at(rig[RIG.first_body], row_rig[rows], moved)
        np.maximum.at(rig[RIG.stop_body], row_rig[rows], moved + 1)
        further = model.row_end[ROW_END.row, 2 * count :]
        rig[RIG.first_end :] = 2 * count + np.searchsorted(further, rig[: RIG.stop_row + 1])
    is_bounded, is_wide = (role != LOCK) & (role != SPRING), np.bincount(rows, None, count) > 2
    ropes = np.flatnonzero(is_bounded & is_wide).astype(np.int64)
    is_cord = model.link[base.LINK.pull_only, part[PART.link]] > 0
    is_bounded[part[PART.row]] = is_cord | (part[PART.kind] != MAIN)
    bounded = np.flatnonzero(is_bounded & ~is_wide).astype(np.int64)
    first_rows = model.bounds[BOUNDS.row]
    bounds = [
        np.searchsorted(starts, first_rows),
        np.searchsorted(part[PART.link], model.bounds[BOUNDS.link]),
        np.searchsorted(brace[PART.link], model.bounds[BOUNDS.link]),
        np.searchsorted(bounded, first_rows),
        np.searchsorted(ropes, first_rows),
    ]
    term, is_rate = np.zeros((impulse_tables.TERM_ROWS, count)), np.zeros(len(model.state_island))
    term[TERM.size], term[TERM.taut] = _sizes(model, len(layout.node_island)), role == SPRING
    is_rate[body_entries(model)[MOTION.velocity :]] = 1.0
    link_ends = model.link_index[[LINK_INDEX.a, LINK_INDEX.b]]
    return Rigs(
        rig=rig,
        bounds=np.array(bounds, dtype=np.int64),
        part=part,
        brace=brace,
        bounded=bounded,
        ropes=ropes,
        lever=_twisting_levers(model, len(layout.node_island)),
        leverage=np.zeros((impulse_tables.LOAD_ON_ROWS, len(layout.node_island))),
        pull=np.zeros((impulse_tables.LOAD_ON_ROWS, len(layout.links))),
        row_rig=row_rig,
        engaged=np.zeros((1, len(starts))),
        has_loops=np.bincount(row_rig, model.row[ROW.padding], len(starts)) > 0,
        term=term,
        crowd=np.bincount(link_ends.ravel())[link_ends].astype(np.float64),
        scratch=np.zeros(count),
        next_node=work.node.copy(),
        is_rate=is_rate,
        has_joints=bool(layout.joints),
        passes=-(-layout.constraints.passes // 2),  # each step aims again
    )


def pack_rigs(
    model: Model, layout: Layout, work: Work, chosen: Array, taut: Array
) -> tuple[Model, Work, Rigs]:
    """`chosen` marks the links that may be too stiff for a step, and `taut` those that may be taut.

    The model and the work share all but their rows with the arguments.
    """
    links = {i: layout.links[i] for i in np.flatnonzero(chosen).tolist()}
    across = {i: range(2 * (taut[i] and link.axis is None)) for i, link in links.items()}
    points = {
        link: [(link.point_a, link.point_b)] * len(_parts_of(link))
        + [(ZERO, ZERO)] * len(across[i])
        for i, link in links.items()
    }
    model, work, rows = with_link_rows(model, layout, work, points)
    parts, braces = [], []
    for i, link in links.items():
        top, kinds = rows.first_row[link], _parts_of(link)
        parts += [(top + k, i, kind) for k, kind in enumerate(kinds)]
        braces += [(top + len(kinds) + k, i, k) for k in across[i]]
    part, brace = (table_of(own, impulse_tables.PART_ROWS) for own in (parts, braces))
    # The step itself sees to the joints.
    model = model._replace(uses=model.uses._replace(joints=False, implicit=bool(parts)))
    return model, work, _rigs(model, layout, work, part, brace, rows.starts)
