"""Turns joints into rows, ordered so that J·M⁻¹·Jᵀ is a narrow band."""

from itertools import product
from typing import Any

import numpy as np

from .channels import Numbers
from .description import Body, Joint
from .islands import Island
from .lanes import Array
from .laws.vectors import conjugate, cross, direction_of, normalise, rotate, subtract
from .tables import PAIR, PAIR_ROWS, ROW_INDEX, ROW_INDEX_ROWS, ROW_ROWS

# With axis 0 as the joint's own: the axes along which it is shut, and the pairs kept square.
_SHUT = {"ball": (0, 1, 2), "hinge": (0, 1, 2), "slider": (1, 2), "fixed": (0, 1, 2)}
_UNTURNING = ((1, 0), (2, 0), (2, 1))
_SQUARE = {"ball": (), "hinge": _UNTURNING[:2], "slider": _UNTURNING, "fixed": _UNTURNING}


def _ordered(joints: list[Joint]) -> list[Joint]:
    """Breadth first from a far end of each mechanism, which keeps neighbours close together."""
    on_body: dict[Any, list[Joint]] = {}
    for joint in joints:
        for end in (joint.a, joint.b):
            if isinstance(end, Body):
                on_body.setdefault(end, []).append(joint)

    def spread(start: Joint) -> list[Joint]:
        found, seen = [start], {start}
        for joint in found:
            near = [j for end in (joint.a, joint.b) for j in on_body.get(end, ()) if j not in seen]
            found += dict.fromkeys(near)
            seen.update(near)
        return found

    order: dict[Joint, None] = {}
    for joint in joints:
        if joint not in order:
            order.update(dict.fromkeys(spread(spread(joint)[-1])))
    return list(order)


def _rows(joint: Joint, numbers: Numbers) -> list[tuple[float, ...]]:
    places = [tuple(numbers.at_start(end.position)) for end in (joint.a, joint.b)]
    into_a, into_b = (
        conjugate(normalise(numbers.at_start(e.orientation))) for e in (joint.a, joint.b)
    )
    point = places[1] if joint.point is None else joint.point
    arms = *rotate(into_a, subtract(point, places[0])), *rotate(into_b, subtract(point, places[1]))
    axis = joint.axis if joint.kind in ("hinge", "slider") else (0.0, 0.0, 1.0)
    second = direction_of(cross(axis, tuple(np.eye(3)[np.abs(axis).argmin()].tolist())))
    axes = (axis, second, cross(axis, second))
    rows = [(*rotate(into_a, axes[i]), *arms, 1.0) for i in _SHUT[joint.kind]]
    for i, j in _SQUARE[joint.kind]:
        rows.append((*rotate(into_a, axes[i]), 0.0, 0.0, 0.0, *rotate(into_b, axes[j]), 0.0))
    return rows


def _pairs(index: Array, body_count: int) -> tuple[Array, int]:
    """The table of pairs, and the width of the band."""
    count, columns = index.shape[1], {}
    for column, node in enumerate(index[[ROW_INDEX.a, ROW_INDEX.b]].ravel().tolist()):
        if node < body_count:
            columns.setdefault(node, []).append(column)
    shared = [pair for own in columns.values() for pair in product(own, own)]
    push, give = np.array(shared, dtype=np.int64).reshape(-1, 2).T
    row, apart = push % max(count, 1), push % max(count, 1) - give % max(count, 1)
    width = int(apart.max(initial=0)) + 1
    table = np.array([row * width + apart, push, give]).reshape(PAIR_ROWS, -1)[:, apart >= 0]
    return np.ascontiguousarray(table[:, np.argsort(table[PAIR.entry], kind="stable")]), width


def pack_joints(
    islands: list[Island], node_of: dict[tuple, int], numbers: Numbers
) -> tuple[list[Joint], Array, Array, Array, int]:
    """The joints in order; the tables of rows, of their indices and of pairs; the band's width."""
    joints, rows, indices = [], [], []
    for g, island in enumerate(islands):
        for joint in _ordered(island.joints):
            own = _rows(joint, numbers)
            rows += own
            indices += [(g, node_of[joint.a, g], node_of[joint.b, g], len(joints))] * len(own)
            joints.append(joint)
    index = np.array(indices, dtype=np.int64).reshape(-1, ROW_INDEX_ROWS).T.copy()
    table = np.array(rows, dtype=np.float64).reshape(-1, ROW_ROWS).T.copy()
    return joints, table, index, *_pairs(index, numbers.tables["body"].shape[1])
