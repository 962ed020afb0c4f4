"""Sweeps a crowd of contacts a batch at a time, so that the compiler can use vector registers.

Loops over all `LANES` are those that become vector code. They are in single precision, so that
twice as many lanes fit a register. They work on the changes of the bodies' speeds, whose rounding
is far below the errors that a crowd's few sweeps leave.
"""

import numpy as np

from ..kernels.primitives import Array, kernel, law, summing_kernel, unsigned, vector, vector_at
from ..laws.vectors import add, dot, put_vector, put_vector_at, scale, subtract
from ..model.crowd_tables import CROWD_NODE, LANE, LANES, POINT, RESPONSE, RESPONSE_ROWS
from ..model.impulse_tables import IMPULSE, ITEM, NOW, SHIFT, Items
from .clusters import cluster_at
from .items import frame_of, set_mobilities
from .lanes import point_mobility, point_rates, push_point
from .manifold import DENT
from .sweeps import aim_apart, meet, onward_share

_NONE, _VAST = np.float32(0.0), 1e30  # in single precision
_ZERO = (_NONE, _NONE, _NONE)
JARRED = 3e-3  # of the smaller shape's size, in a step
_MOST_SWEEPS, _PARTING_SWEEPS = 16, 2
_LOOK = 3  # sweeps from one look at an idle layer to the next


@law
def _fetch_end(batch: Array, node: Array, end: int, source: int, target: int) -> None:
    rows = batch["rows"]
    for i in range(LANES):
        n = batch["ends"][end, i]
        for m in range(6):
            rows[target + 6 * end + m, i] = node[source + m, n]


@law
def _fetch(batch: Array, node: Array) -> None:
    """The changes so far. Those of anchors stay zero."""
    _fetch_end(batch, node, 0, CROWD_NODE.change, LANE.speeds)
    for i in range(LANES):
        batch["rows"][LANE.share, i] = node[CROWD_NODE.share, batch["ends"][0, i]]
    if not batch["on_anchors"]:
        _fetch_end(batch, node, 1, CROWD_NODE.change, LANE.speeds)


@law
def _fetch_start(batch: Array, node: Array) -> None:
    _fetch_end(batch, node, 0, CROWD_NODE.last, LANE.start)
    _fetch_end(batch, node, 1, CROWD_NODE.last, LANE.start)
    for m in range(6):
        for i in range(LANES):
            batch["rows"][LANE.speeds + 6 + m, i] = _NONE


@law
def _return_end(batch: Array, node: Array, end: int) -> None:
    rows = batch["rows"]
    for i in range(LANES):
        n = batch["ends"][end, i]
        for m in range(6):
            node[CROWD_NODE.change + m, n] = rows[LANE.speeds + 6 * end + m, i]


@law
def _return(batch: Array, node: Array) -> None:
    _return_end(batch, node, 0)
    if not batch["on_anchors"]:
        _return_end(batch, node, 1)


@law
def _enter(items: Items) -> None:
    now, node = items.speeds[NOW], items.crowd.node
    for row in range(len(node)):
        for n in range(node.shape[1]):
            node[row, n] = _NONE
    for m in range(6):
        for n in range(now.shape[1]):
            node[CROWD_NODE.last + m, n] = now[m, n]


@law
def _fill_response(lane: Array, at: int, items: Items, n: int) -> None:
    if n >= len(items.group):
        for m in range(RESPONSE_ROWS):
            lane[at + m] = _NONE
        return
    own = items.response[n]
    put_vector_at(lane, at + RESPONSE.linear, (own[0, 0], own[1, 1], own[2, 2]))
    put_vector_at(lane, at + RESPONSE.diagonal, (own[3, 3], own[4, 4], own[5, 5]))
    put_vector_at(lane, at + RESPONSE.mixed, (own[3, 4], own[3, 5], own[4, 5]))


@law
def _fill_point(point: Array, items: Items, c: int) -> None:
    """A lane that has no point gets one that cannot move anything."""
    if c < 0:
        for k in range(ITEM.restitution):
            point[k] = _NONE
        put_vector_at(point, POINT.impulse, _ZERO)
        return
    item = items.item[unsigned(c)]
    for k in range(ITEM.restitution):
        point[k] = item[k]
    point[ITEM.greatest] = min(item[ITEM.greatest], _VAST)
    put_vector_at(point, POINT.impulse, vector_at(items.amounts[IMPULSE], 3 * c))


@law
def _start_layer(rows: Array, points: Array) -> bool:
    """True if it is idle."""
    load = _NONE
    for i in range(LANES):
        lane, point = rows[:, i], points[:, i]
        rate, (normal, x, y) = point_rates(lane, point, LANE.start), frame_of(point)
        point[ITEM.target] -= rate[0]
        point[ITEM.slip] -= rate[1]
        point[ITEM.slip + 1] -= rate[2]
        (_, xx, xy), yy = point_mobility(lane, point, x), point_mobility(lane, point, y)[2]
        moves = set_mobilities(point, point_mobility(lane, point, normal), (xx, xy, yy))
        put_vector_at(
            point, POINT.impulse, scale(vector_at(point, POINT.impulse), np.float32(moves))
        )
        put_vector_at(point, POINT.heading, _ZERO)
        point[POINT.changed] = _NONE
    for i in range(LANES):
        push_point(rows[:, i], points[:, i], vector(points, POINT.impulse, i))
        load += points[POINT.impulse, i]
    return load == 0.0


@summing_kernel
def _start(items: Items, used: int) -> None:
    """Fill the lanes, find how they give way, and apply the impulses that they start from."""
    _enter(items)
    node = items.crowd.node
    for k in range(used):
        batch, is_idle = items.crowd.batches[k], True
        rows = batch["rows"]
        for i in range(LANES):
            _fill_response(rows[:, i], LANE.response, items, batch["ends"][0, i])
            _fill_response(rows[:, i], LANE.response + RESPONSE_ROWS, items, batch["ends"][1, i])
        _fetch_start(batch, node)
        _fetch(batch, node)
        for n in range(batch["first"], batch["stop"]):
            layer = items.crowd.layers[n]
            for i in range(LANES):
                _fill_point(layer["rows"][:, i], items, layer["items"][i])
            layer["is_idle"] = _start_layer(rows, layer["rows"])
            is_idle &= layer["is_idle"] != 0
        batch["is_idle"] = is_idle
        _return(batch, node)


@law
def _sweep_layer(rows: Array, points: Array) -> bool:
    """Each impulse first goes on along its heading, as the speeds have done. True if it is idle.

    The three loops are apart so that the processor can overlap the lanes' long sums.
    """
    load = _NONE
    for i in range(LANES):
        put_vector(rows, LANE.passed, i, point_rates(rows[:, i], points[:, i], LANE.speeds))
    for i in range(LANES):
        point = points[:, i]
        onward = scale(vector_at(point, POINT.heading), rows[LANE.share, i])
        old = add(vector_at(point, POINT.impulse), onward)
        new = meet(point, old, vector(rows, LANE.passed, i))
        change = subtract(new, old)
        put_vector(rows, LANE.passed, i, change)
        put_vector_at(point, POINT.impulse, new)
        put_vector_at(point, POINT.heading, add(onward, change))
        changed = dot(change, change) * (point[ITEM.mobility] + point[ITEM.compliance])
        point[POINT.changed] = changed
        rows[LANE.changed, i] += changed
        load += changed + new[0] + abs(onward[0] + change[0])
    for i in range(LANES):
        push_point(rows[:, i], points[:, i], vector(rows, LANE.passed, i))
    return load == 0.0


@summing_kernel
def _sweep(items: Items, used: int, looks: bool) -> None:
    node = items.crowd.node
    for k in range(used):
        batch, is_idle = items.crowd.batches[k], True
        if batch["is_idle"] and not looks:
            continue
        rows = batch["rows"]
        _fetch(batch, node)
        for i in range(LANES):
            rows[LANE.changed, i] = _NONE
        for n in range(batch["first"], batch["stop"]):
            layer = items.crowd.layers[n]
            if looks or not layer["is_idle"]:
                layer["is_idle"] = _sweep_layer(rows, layer["rows"])
                is_idle &= layer["is_idle"] != 0
        batch["is_idle"] = is_idle
        _return(batch, node)
        for i in range(LANES):
            node[CROWD_NODE.changed, batch["ends"][0, i]] += rows[LANE.changed, i]


@kernel
def _go_on(items: Items, clusters: int) -> None:
    """What `relax` does between two sweeps. Each cluster has its own conjugate gradients."""
    node = items.crowd.node
    shares, changes, before = (
        node[CROWD_NODE.share],
        node[CROWD_NODE.changed],
        node[CROWD_NODE.changed_before],
    )
    for k in range(clusters):
        bodies, changed = cluster_at(items, k).bodies, 0.0
        for b in bodies:
            changed += changes[unsigned(b)]
        share, before[bodies[0]] = np.float32(onward_share(changed, before[bodies[0]])), changed
        for b in bodies:
            shares[unsigned(b)], changes[unsigned(b)] = share, _NONE
    for m in range(6):
        now, last = node[CROWD_NODE.change + m], node[CROWD_NODE.last + m]
        drift = node[CROWD_NODE.drift + m]
        for b in range(len(items.group)):
            change = now[b] + shares[b] * drift[b]
            now[b], last[b], drift[b] = change, change, change - last[b]


@law
def _is_jarred(layers: Array, step: float) -> bool:
    """Whether the last sweep still changed a contact's speed by much, as it does after a blow.

    Under a tall stack, an error that is slight in each step adds up. So any counts in a dent.
    """
    for k in range(len(layers)):
        rows, jarred = layers[k]["rows"], 0
        for i in range(LANES):
            size, is_hard = rows[ITEM.size, i], rows[ITEM.compliance, i] == 0.0
            much = 0.0 if is_hard & (rows[ITEM.gap, i] < -DENT * size) else JARRED / step * size
            jarred += rows[POINT.changed, i] * rows[ITEM.mobility, i] > much * much
        if jarred:
            return True
    return False


@kernel
def relax_crowd(items: Items, used: int, clusters: int, fewest: int, step: float) -> None:
    """The contacts have their targets and first impulses, which have not been applied.

    A blow takes more than the `fewest` sweeps to pass through a pile.
    """
    now, layers = items.speeds[NOW], items.crowd.layers[: items.crowd.batches[used - 1]["stop"]]
    _start(items, used)
    for done in range(_MOST_SWEEPS):
        if done >= fewest and not _is_jarred(layers, step):
            break
        _go_on(items, clusters)
        _sweep(items, used, done >= fewest or (fewest - 1 - done) % _LOOK == 0)
    for k in range(len(layers)):
        points, listed = layers[k]["rows"], layers[k]["items"]
        for i in range(LANES):
            if listed[i] >= 0:
                impulse = vector(points, POINT.impulse, i)
                put_vector_at(items.amounts[IMPULSE], 3 * listed[i], impulse)
    for m in range(6):
        for b in range(len(items.group)):
            now[m, b] += items.crowd.node[CROWD_NODE.change + m, b]


@law
def _aim_layer_apart(rows: Array, points: Array, step: float) -> None:
    for i in range(LANES):
        put_vector(points, POINT.heading, i, point_rates(rows[:, i], points[:, i], LANE.start))
    for i in range(LANES):
        point = points[:, i]
        aim_apart(point, point[POINT.heading], point[ITEM.compliance] == 0.0, step)
        put_vector_at(point, POINT.impulse, _ZERO)
        put_vector_at(point, POINT.heading, _ZERO)


@summing_kernel
def part_crowd(items: Items, used: int, step: float) -> None:
    """Undo overlap by a shift."""
    now, shift, node = items.speeds[NOW], items.speeds[SHIFT], items.crowd.node
    for m in range(6):
        for n in range(now.shape[1]):
            node[CROWD_NODE.change + m, n] = _NONE
            node[CROWD_NODE.last + m, n] = step * now[m, n] + shift[m, n]
    for k in range(used):
        batch = items.crowd.batches[k]
        _fetch_start(batch, node)
        for n in range(batch["first"], batch["stop"]):
            _aim_layer_apart(batch["rows"], items.crowd.layers[n]["rows"], step)
    for b in range(len(items.group)):
        node[CROWD_NODE.share, b] = _NONE
    for _ in range(_PARTING_SWEEPS):
        _sweep(items, used, True)
    for m in range(6):
        for b in range(len(items.group)):
            shift[m, b] += node[CROWD_NODE.change + m, b]
