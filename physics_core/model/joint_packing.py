"""Turns joints into rows, ordered so that J·M⁻¹·Jᵀ is a narrow band."""

import math
from itertools import chain, product
from typing import Any

import numpy as np

from ..kernels.primitives import Array, Vector, factor_width
from ..laws.vectors import add, conjugate, cross, direction_of, normalise, rotate, scale, subtract
from ..scene.description import ZERO, Body
from ..scene.joints import FREE, LOCKED, Joint, freedoms_of
from .channels import Numbers
from .islands import Island
from .tables import (
    BOUNDS,
    JACOBIAN_ROWS,
    JOINT,
    LIMIT,
    LOCK,
    MOTOR,
    PAIR,
    PAIR_ROWS,
    ROW_INDEX,
    ROW_INDEX_ROWS,
    ROW_ROWS,
    SOLVE_ROWS,
    Model,
    Work,
)


def mechanisms(joints: list[Any]) -> list[list[Any]]:
    """The joints or links that hang together, breadth first from a far end for a narrow band."""
    on_body: dict[Any, list[Any]] = {}
    for joint in joints:
        for end in (joint.a, joint.b):
            if isinstance(end, Body):
                on_body.setdefault(end, []).append(joint)

    def spread(start: Any) -> list[Any]:
        found, seen, visited = [start], {start}, set()
        for joint in found:
            for end in (joint.a, joint.b):
                if end not in visited:
                    visited.add(end)
                    found += (near := [j for j in on_body.get(end, ()) if j not in seen])
                    seen.update(near)
        return found

    groups, placed = [], set()
    for joint in joints:
        if joint not in placed:
            groups.append(spread(spread(joint)[-1]))
            placed.update(groups[-1])
    return groups


def _axes(joint: Joint) -> tuple[Vector, Vector, Vector]:
    z = joint.axis if joint.kind in ("hinge", "slider", "generic") else (0.0, 0.0, 1.0)
    near_x = joint.cross_axis if joint.kind == "generic" else np.eye(3)[np.abs(z).argmin()].tolist()
    y = direction_of(cross(z, near_x))
    return cross(y, z), y, z


def _conditions(freedom: Any, is_driven: bool) -> list[tuple[int, float, float]]:
    """The role of each row that one axis needs, where it holds, and which way it pushes."""
    if freedom == LOCKED:
        return [(LOCK, 0.0, 1.0)]
    limits = [] if freedom == FREE else [(LIMIT, freedom[0], 1.0), (LIMIT, freedom[1], -1.0)]
    return limits + [(MOTOR, 0.0, 1.0)] * is_driven


def joint_rows(joint: Joint, numbers: Numbers) -> list[tuple[float, ...]]:
    ends, axes, (shifts, turns) = (joint.a, joint.b), _axes(joint), freedoms_of(joint)
    place_a, place_b = (tuple(numbers.at_start(end.position)) for end in ends)
    into_a, into_b = (conjugate(normalise(numbers.at_start(end.orientation))) for end in ends)
    point, is_driven = joint.point or place_b, joint.motor_speed is not None
    own_axes, rows = [rotate(into_a, axis) for axis in axes], []
    arm_a, arm_b = (
        rotate(into_a, subtract(point, place_a)),
        rotate(into_b, subtract(point, place_b)),
    )
    for axis, freedom in zip(own_axes, shifts, strict=True):
        for role, at, way in _conditions(freedom, is_driven):
            rows.append(
                (*scale(axis, way), *add(arm_a, scale(axis, at)), *arm_b, 1, role, *ZERO, 0)
            )
    for i, freedom in enumerate(turns):
        # A turn is read off the freest of B's other axes, which spinning about it leaves in place.
        hand = max((i + 1) % 3, (i + 2) % 3, key=lambda k: (turns[k] == FREE, turns[k] != LOCKED))
        ahead, aside = own_axes[hand], cross(own_axes[i], own_axes[hand])
        behind = 0.0 if isinstance(freedom, str) else math.pi - (freedom[1] - freedom[0]) / 2
        for role, at, way in _conditions(freedom, is_driven):
            facing = add(scale(ahead, math.cos(at)), scale(aside, math.sin(at)))
            normal = own_axes[i] if role == MOTOR else scale(cross(own_axes[i], facing), way)
            rows.append((*normal, *ZERO, *rotate(into_b, axes[hand]), 0, role, *facing, behind))
    return rows


def pair_table(index: Array, body_count: int) -> tuple[Array, int]:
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


def with_rows(model: Model, work: Work, row: Array, index: Array) -> tuple[Model, Work]:
    """The same model and work with other rows, for a stepper that has some for links too."""
    (pair, width), count = pair_table(index, model.body.shape[1]), row.shape[1]
    bounds, islands = model.bounds.copy(), np.arange(model.bounds.shape[1])
    bounds[BOUNDS.row] = np.searchsorted(index[ROW_INDEX.island], islands)
    bounds[BOUNDS.pair] = np.searchsorted(pair[PAIR.entry] // width, bounds[BOUNDS.row])
    return model._replace(row=row, row_index=index, pair=pair, bounds=bounds), work._replace(
        jacobian=np.zeros((JACOBIAN_ROWS, 2 * count)),
        solve=np.zeros((SOLVE_ROWS, count)),
        band=np.zeros((count, width)),
        factor=np.zeros((count, factor_width(width))),
    )


def pack_joints(
    islands: list[Island], node_of: dict[tuple, int], numbers: Numbers
) -> tuple[list[Joint], Array, Array, Array, int]:
    """The joints in order; the tables of rows, of their indices and of pairs; the band's width."""
    joints, rows, indices = [], [], []
    for g, island in enumerate(islands):
        for joint in chain(*mechanisms(island.joints)):
            own = joint_rows(joint, numbers)
            rows += own
            indices += [(g, node_of[joint.a, g], node_of[joint.b, g], len(joints))] * len(own)
            joints.append(joint)
    numbers.fill(
        "joint", JOINT.motor_speed, [j.motor_speed or 0.0 for j in joints], JOINT.motor_rate
    )
    numbers.fill(
        "joint", JOINT.motor_force, [j.motor_speed is not None and j.motor_force for j in joints]
    )
    index = np.array(indices, dtype=np.int64).reshape(-1, ROW_INDEX_ROWS).T.copy()
    table = np.array(rows, dtype=np.float64).reshape(-1, ROW_ROWS).T.copy()
    return joints, table, index, *pair_table(index, numbers.tables["body"].shape[1])
