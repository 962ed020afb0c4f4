"""Sweeps a crowd of contacts a batch at a time, so that the compiler can use vector registers.

Loops over all `LANES` are those that become vector code. They are in single precision, so that
twice as many lanes fit a register. They work on the changes of the bodies' speeds, whose rounding
is far below the errors that a crowd's few sweeps leave.
"""

import numpy as np

from ..kernels.primitives import Array, Vector, kernel, law, summing_kernel, vector, vector_at
from ..laws.vectors import add, cross, dot, masked, put_vector, put_vector_at, scale, subtract
from ..model.impulse_tables import (
    CROWD_NODE,
    IMPULSE,
    ITEM,
    LANE,
    LANES,
    MEMBER,
    NOW,
    SHIFT,
    Items,
)
from .clusters import cluster_at
from .items import frame_of, set_mobilities
from .manifold import DENT
from .sweeps import aim_apart, meet, onward_share

_ZERO = (0.0, 0.0, 0.0)
_A, _B = LANE.speeds, LANE.speeds + 6
_NONE, _VAST = np.float32(0.0), 1e30  # in single precision
_RESPONSE = CROWD_NODE.changed_before - CROWD_NODE.response
JARRED = 3e-3  # of the smaller shape's size, in a step
_MOST_SWEEPS = 16
_LOOK = 3  # sweeps from one look at an idle batch to the next


@law
def _fetch_end(batch: Array, crowd: Array, end: int, column: int) -> None:
    rows, members = batch["rows"], batch["members"]
    for i in range(LANES):
        node = crowd[members[end, i]]
        for m in range(6):
            rows[_A + 6 * end + m, i] = node[column + m]
        if end == MEMBER.a:
            rows[LANE.share, i] = node[CROWD_NODE.share]


@law
def _fetch(batch: Array, crowd: Array) -> None:
    """The changes so far. Those of anchors stay zero."""
    _fetch_end(batch, crowd, MEMBER.a, CROWD_NODE.change)
    if not batch["on_anchors"]:
        _fetch_end(batch, crowd, MEMBER.b, CROWD_NODE.change)


@law
def _take_rates(batch: Array, crowd: Array) -> None:
    """Put in `LANE.passed` the rates that `CROWD_NODE.last` gives, and begin with no change."""
    rows = batch["rows"]
    _fetch_end(batch, crowd, MEMBER.a, CROWD_NODE.last)
    _fetch_end(batch, crowd, MEMBER.b, CROWD_NODE.last)
    for i in range(LANES):
        put_vector(rows, LANE.passed, i, _rates(rows[:, i]))
        put_vector(rows, LANE.heading, i, _ZERO)
        put_vector(rows, _B, i, _ZERO)
        put_vector(rows, _B + 3, i, _ZERO)


@law
def _return(batch: Array, crowd: Array) -> None:
    rows, members = batch["rows"], batch["members"]
    for i in range(LANES):
        a = crowd[members[MEMBER.a, i]]
        a[CROWD_NODE.changed] += rows[LANE.changed, i]
        for m in range(6):
            a[m] = rows[_A + m, i]
    if not batch["on_anchors"]:
        for i in range(LANES):
            b = crowd[members[MEMBER.b, i]]
            for m in range(6):
                b[m] = rows[_B + m, i]


@law
def _response(lane: Array, end: int, impulse: Vector) -> tuple[Vector, Vector]:
    """What an impulse at the contact adds to the velocity and the spin of one end."""
    at, torque = (
        LANE.response + _RESPONSE * end,
        cross(vector_at(lane, ITEM.arm + 3 * end), impulse),
    )
    (xx, yy, zz), (xy, xz, yz) = vector_at(lane, at + 3), vector_at(lane, at + 6)
    spin = (dot((xx, xy, xz), torque), dot((xy, yy, yz), torque), dot((xz, yz, zz), torque))
    return masked(impulse, vector_at(lane, at)), spin


@law
def _at_contact(lane: Array, end: int, velocity: Vector, spin: Vector) -> Vector:
    return add(velocity, cross(spin, vector_at(lane, ITEM.arm + 3 * end)))


@law
def _in_frame(lane: Array, velocity: Vector) -> Vector:
    normal, x, y = frame_of(lane)
    return dot(normal, velocity), dot(x, velocity), dot(y, velocity)


@law
def _rates(lane: Array) -> Vector:
    of_a = _at_contact(lane, 0, vector_at(lane, _A), vector_at(lane, _A + 3))
    of_b = _at_contact(lane, 1, vector_at(lane, _B), vector_at(lane, _B + 3))
    return _in_frame(lane, subtract(of_b, of_a))


@law
def _mobility(lane: Array, impulse: Vector) -> Vector:
    of_a, of_b = _response(lane, 0, impulse), _response(lane, 1, impulse)
    return _in_frame(
        lane, add(_at_contact(lane, 0, of_a[0], of_a[1]), _at_contact(lane, 1, of_b[0], of_b[1]))
    )


@law
def _apply(lane: Array, amounts: Vector) -> None:
    normal, x, y = frame_of(lane)
    impulse = add(scale(normal, amounts[0]), add(scale(x, amounts[1]), scale(y, amounts[2])))
    of_a, of_b = _response(lane, 0, impulse), _response(lane, 1, impulse)
    put_vector_at(lane, _A, subtract(vector_at(lane, _A), of_a[0]))
    put_vector_at(lane, _A + 3, subtract(vector_at(lane, _A + 3), of_a[1]))
    put_vector_at(lane, _B, add(vector_at(lane, _B), of_b[0]))
    put_vector_at(lane, _B + 3, add(vector_at(lane, _B + 3), of_b[1]))


@law
def _enter(items: Items) -> None:
    now, crowd = items.speeds[NOW], items.crowd
    for n in range(now.shape[1]):
        node = crowd[n]
        for m in range(6):
            node[CROWD_NODE.last + m] = now[m, n]
            node[m] = node[CROWD_NODE.drift + m] = 0.0
        node[CROWD_NODE.share] = node[CROWD_NODE.changed] = node[CROWD_NODE.changed_before] = 0.0
    for b in range(len(items.group)):
        node, own, at = crowd[b], items.response[b], CROWD_NODE.response
        put_vector_at(node, at, (own[0, 0], own[1, 1], own[2, 2]))
        put_vector_at(node, at + 3, (own[3, 3], own[4, 4], own[5, 5]))
        put_vector_at(node, at + 6, (own[3, 4], own[3, 5], own[4, 5]))


@law
def _fill(lane: Array, items: Items, members: Array) -> None:
    c = members[MEMBER.item]
    item, a, b = items.item[c], items.crowd[members[MEMBER.a]], items.crowd[members[MEMBER.b]]
    for k in range(ITEM.restitution):
        lane[k] = item[k]
    lane[ITEM.greatest] = min(item[ITEM.greatest], _VAST)
    for k in range(_RESPONSE):
        lane[LANE.response + k] = a[CROWD_NODE.response + k]
        lane[LANE.response + _RESPONSE + k] = b[CROWD_NODE.response + k]
    put_vector_at(lane, LANE.impulse, vector_at(items.amounts[IMPULSE], 3 * c))
    lane[LANE.changed] = 0.0


@summing_kernel
def _start(items: Items, used: int) -> None:
    """Fill the lanes, find how they give way, and apply the impulses that they start from."""
    _enter(items)
    crowd = items.crowd
    for k in range(used):
        batch = items.batches[k]
        rows, members, count, load = batch["rows"], batch["members"], batch["count"], 0.0
        for i in range(LANES):
            _fill(rows[:, i], items, members[:, i])
        _take_rates(batch, crowd)
        _fetch(batch, crowd)
        for i in range(LANES):
            lane = rows[:, i]
            lane[ITEM.target] -= lane[LANE.passed]
            lane[ITEM.slip] -= lane[LANE.passed + 1]
            lane[ITEM.slip + 1] -= lane[LANE.passed + 2]
            normal, x, y = frame_of(lane)
            (_, xx, xy), yy = _mobility(lane, x), _mobility(lane, y)[2]
            moves = set_mobilities(lane, _mobility(lane, normal), (xx, xy, yy))
            impulse = scale(vector_at(lane, LANE.impulse), 1.0 if moves else 0.0)
            put_vector_at(lane, LANE.impulse, impulse)
        for i in range(LANES):
            _apply(rows[:, i], vector(rows, LANE.impulse, i))
        for i in range(count):
            load += rows[LANE.impulse, i]
        batch["is_idle"] = load == 0.0
        _return(batch, crowd)


@summing_kernel
def _sweep(batches: Array, crowd: Array, looks: bool) -> None:
    """Each impulse first goes on along its heading, as the speeds have done.

    The three loops are apart so that the processor can overlap the lanes' long sums.
    """
    for k in range(len(batches)):
        batch = batches[k]
        if batch["is_idle"] and not looks:
            continue
        rows, count, load = batch["rows"], batch["count"], _NONE
        _fetch(batch, crowd)
        for i in range(LANES):
            put_vector(rows, LANE.passed, i, _rates(rows[:, i]))
        for i in range(LANES):
            lane = rows[:, i]
            onward = scale(vector_at(lane, LANE.heading), lane[LANE.share])
            old = add(vector_at(lane, LANE.impulse), onward)
            new = meet(lane, old, vector(rows, LANE.passed, i))
            change = subtract(new, old)
            put_vector(rows, LANE.passed, i, change)
            put_vector_at(lane, LANE.impulse, new)
            put_vector_at(lane, LANE.heading, add(onward, change))
            changed = dot(change, change) * (lane[ITEM.mobility] + lane[ITEM.compliance])
            lane[LANE.changed] = changed
            load += changed + new[0] + abs(onward[0] + change[0]) if i < count else _NONE
        for i in range(LANES):
            _apply(rows[:, i], vector(rows, LANE.passed, i))
        batch["is_idle"] = load == 0.0
        _return(batch, crowd)


@kernel
def _go_on(items: Items, clusters: int) -> None:
    """What `relax` does between two sweeps. Each cluster has its own conjugate gradients."""
    crowd = items.crowd
    for k in range(clusters):
        bodies, changed = cluster_at(items, k).bodies, 0.0
        for b in bodies:
            changed += crowd[b, CROWD_NODE.changed]
        share = np.float32(onward_share(changed, crowd[bodies[0], CROWD_NODE.changed_before]))
        crowd[bodies[0], CROWD_NODE.changed_before] = changed
        for b in bodies:
            node = crowd[b]
            for m in range(6):
                change = node[m] + share * node[CROWD_NODE.drift + m]
                node[CROWD_NODE.drift + m] = change - node[CROWD_NODE.last + m]
                node[m] = node[CROWD_NODE.last + m] = change
            node[CROWD_NODE.share], node[CROWD_NODE.changed] = share, 0.0


@law
def _is_jarred(batches: Array, step: float) -> bool:
    """Whether the last sweep still changed a contact's speed by much, as it does after a blow.

    Under a tall stack, an error that is slight in each step adds up. So any counts in a dent.
    """
    for k in range(len(batches)):
        rows = batches[k]["rows"]
        for i in range(batches[k]["count"]):
            size, is_hard = rows[ITEM.size, i], rows[ITEM.compliance, i] == 0.0
            much = 0.0 if is_hard and rows[ITEM.gap, i] < -DENT * size else JARRED * size / step
            if rows[LANE.changed, i] * rows[ITEM.mobility, i] > much * much:
                return True
    return False


@kernel
def relax_crowd(items: Items, used: int, clusters: int, fewest: int, step: float) -> None:
    """The contacts have their targets and first impulses, which have not been applied.

    A blow takes more than the `fewest` sweeps to pass through a pile.
    """
    now = items.speeds[NOW]
    _start(items, used)
    for done in range(_MOST_SWEEPS):
        if done >= fewest and not _is_jarred(items.batches[:used], step):
            break
        _go_on(items, clusters)
        looks = done >= fewest or (fewest - 1 - done) % _LOOK == 0
        _sweep(items.batches[:used], items.crowd, looks)
    for k in range(used):
        batch = items.batches[k]
        for i in range(batch["count"]):
            impulse = vector(batch["rows"], LANE.impulse, i)
            put_vector_at(items.amounts[IMPULSE], 3 * batch["members"][MEMBER.item, i], impulse)
    for m in range(6):
        for b in range(len(items.group)):
            now[m, b] += items.crowd[b, m]


@kernel
def part_crowd(items: Items, used: int, bodies: tuple[int, int], step: float) -> None:
    """One sweep that undoes overlap by a shift."""
    now, shift, crowd = items.speeds[NOW], items.speeds[SHIFT], items.crowd
    for n in range(now.shape[1]):
        for m in range(6):
            crowd[n, m], crowd[n, CROWD_NODE.last + m] = 0.0, step * now[m, n] + shift[m, n]
    for k in range(used):
        _take_rates(items.batches[k], crowd)
        for i in range(LANES):
            lane = items.batches[k]["rows"][:, i]
            aim_apart(lane, lane[LANE.passed], lane[ITEM.compliance] == 0.0, step)
            put_vector_at(lane, LANE.impulse, _ZERO)
    _sweep(items.batches[:used], crowd, True)
    for m in range(6):
        for b in range(bodies[0], bodies[1]):
            shift[m, b] += crowd[b, m]
