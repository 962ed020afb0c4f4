"""Sweeps a crowd of contacts several at a time, so that the compiler can use vector registers.

The contacts of a batch share no body, so a sweep gives what it would one by one. A batch has a
column, or lane, for each contact. Those that the step is not expected to close come last, and a
batch in which none bears is left out of most sweeps.
Loops over all `LANES` are those that become vector code; what unused lanes hold is never read.
"""

from ..kernels.primitives import Array, Vector, kernel, law, summing_kernel, vector, vector_at
from ..laws.vectors import add, cross, dot, masked, put_vector, put_vector_at, scale, subtract
from ..model.impulse_tables import (
    DRIFT,
    END,
    GROUP,
    IMPULSE,
    ITEM,
    LANE,
    LANES,
    LAST,
    LEAST_FILLED,
    MEMBER,
    NOW,
    PUSH,
    SHIFT,
    TALLY,
    Items,
)
from .clusters import body_of, cluster_at
from .items import frame_of, set_mobilities
from .sweeps import aim_apart, meet, onward_share

_ZERO = (0.0, 0.0, 0.0)
_CHANGED, _CHANGED_BEFORE, _SHARE = range(3)  # rows of the `TALLY`
JARRED = 3e-3  # of the smaller shape's size, in a step
_MOST_SWEEPS = 16
_CLEAR = 2e-4  # of the smaller shape's size
_LOOK = 3  # sweeps from one look at an idle batch to the next


@law
def is_crowded(items: Items, c: int) -> bool:
    return items.group[body_of(items, c), GROUP.batch] >= 0


@kernel
def _deal(items: Items, chosen: Array, first: int) -> int:
    """Give each contact the first lane that it can take, from batch `first` on.

    Returns the count of batches, which is that of all there are if they are too few.
    """
    batches, group, ends, used = items.batches, items.group, items.ends, first
    for c in chosen:
        a, b = ends[c, END.a], ends[c, END.b]
        k = max(group[a, GROUP.batch], group[b, GROUP.batch] if b < len(group) else 0, first)
        while k < used and batches[k]["count"] == LANES:
            full = batches[k]
            k = full["onward"]
            if k < used:
                full["onward"] = batches[k]["onward"] if batches[k]["count"] == LANES else k
        if k == len(batches):
            return k
        batch = batches[k]
        if k == used:
            batch["count"], batch["onward"], used = 0, k + 1, k + 1
        lane, members = batch["count"], batch["members"]
        moved = b if b < len(group) else a
        members[MEMBER.a, lane], members[MEMBER.b, lane] = a, b
        members[MEMBER.moved, lane], members[MEMBER.item, lane] = moved, c
        group[a, GROUP.batch] = group[moved, GROUP.batch] = k + 1
        batch["count"] = lane + 1
    return used


@kernel
def deal(items: Items, contacts: int, step: float) -> int:
    """Put the crowd's contacts in batches. Returns their count, or 0 if they would be too empty."""
    listed, closing, clear = items.chosen, 0, 0
    for c in range(contacts):
        item = items.item[c]
        if not is_crowded(items, c):
            continue
        if item[ITEM.gap] - step * item[ITEM.closing] > _CLEAR * item[ITEM.size]:
            listed[contacts - 1 - clear], clear = c, clear + 1
        else:
            listed[closing], closing = c, closing + 1
    used = _deal(items, listed[:closing], 0)
    used = _deal(items, listed[contacts - clear : contacts], used)
    return used if closing + clear >= LEAST_FILLED * used and used < len(items.batches) else 0


@law
def _fetch(batch: Array, speeds: Array) -> None:
    rows, members = batch["rows"], batch["members"]
    for i in range(batch["count"]):
        for row in range(0, 6, 3):
            put_vector(rows, LANE.speeds + row, i, vector(speeds, row, members[MEMBER.a, i]))
            put_vector(rows, LANE.speeds + 6 + row, i, vector(speeds, row, members[MEMBER.b, i]))


@law
def _return(batch: Array, speeds: Array) -> None:
    rows, members = batch["rows"], batch["members"]
    for i in range(batch["count"]):
        a, b = members[MEMBER.a, i], members[MEMBER.moved, i]
        for row in range(0, 6, 3):
            put_vector(speeds, row, b, vector(rows, LANE.speeds + 6 + row, i))
            put_vector(speeds, row, a, vector(rows, LANE.speeds + row, i))


@law
def _response(lane: Array, end: int, impulse: Vector) -> tuple[Vector, Vector]:
    """What an impulse at the contact adds to the velocity and the spin of one end."""
    at, torque = LANE.response + 9 * end, cross(vector_at(lane, ITEM.arm + 3 * end), impulse)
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
    at = LANE.speeds
    of_a = _at_contact(lane, 0, vector_at(lane, at), vector_at(lane, at + 3))
    of_b = _at_contact(lane, 1, vector_at(lane, at + 6), vector_at(lane, at + 9))
    return _in_frame(lane, subtract(of_b, of_a))


@law
def _mobility(lane: Array, impulse: Vector) -> Vector:
    of_a, of_b = _response(lane, 0, impulse), _response(lane, 1, impulse)
    return _in_frame(
        lane, add(_at_contact(lane, 0, of_a[0], of_a[1]), _at_contact(lane, 1, of_b[0], of_b[1]))
    )


@law
def _apply(lane: Array, amounts: Vector) -> None:
    (normal, x, y), at = frame_of(lane), LANE.speeds
    impulse = add(scale(normal, amounts[0]), add(scale(x, amounts[1]), scale(y, amounts[2])))
    of_a, of_b = _response(lane, 0, impulse), _response(lane, 1, impulse)
    put_vector_at(lane, at, subtract(vector_at(lane, at), of_a[0]))
    put_vector_at(lane, at + 3, subtract(vector_at(lane, at + 3), of_a[1]))
    put_vector_at(lane, at + 6, add(vector_at(lane, at + 6), of_b[0]))
    put_vector_at(lane, at + 9, add(vector_at(lane, at + 9), of_b[1]))


@law
def _fill(lane: Array, items: Items, c: int) -> None:
    item = items.item[c]
    for k in range(ITEM.mobility):
        lane[k] = item[k]
    put_vector_at(lane, LANE.impulse, vector_at(items.amounts[IMPULSE], 3 * c))
    for end in range(2):
        n, at = items.ends[c, end], LANE.response + 9 * end
        linear = diagonal = beside = _ZERO
        if n < len(items.group):
            own = items.response[n]
            linear, diagonal = (own[0, 0], own[1, 1], own[2, 2]), (own[3, 3], own[4, 4], own[5, 5])
            beside = (own[3, 4], own[3, 5], own[4, 5])
        put_vector_at(lane, at, linear)
        put_vector_at(lane, at + 3, diagonal)
        put_vector_at(lane, at + 6, beside)


@summing_kernel
def _start(items: Items, used: int) -> None:
    """Fill the lanes, find how they give way, and apply the impulses that they start from."""
    now = items.speeds[NOW]
    for k in range(used):
        batch = items.batches[k]
        rows = batch["rows"]
        for i in range(batch["count"]):
            _fill(rows[:, i], items, batch["members"][MEMBER.item, i])
        _fetch(batch, now)
        for i in range(LANES):
            lane = rows[:, i]
            normal, x, y = frame_of(lane)
            (_, xx, xy), yy = _mobility(lane, x), _mobility(lane, y)[2]
            moves = set_mobilities(lane, _mobility(lane, normal), (xx, xy, yy))
            impulse = scale(vector_at(lane, LANE.impulse), 1.0 if moves else 0.0)
            put_vector_at(lane, LANE.impulse, impulse)
            put_vector_at(lane, LANE.heading, _ZERO)
            _apply(lane, impulse)
        load = 0.0
        for i in range(batch["count"]):
            load += rows[LANE.impulse, i]
        batch["is_idle"] = load == 0.0
        _return(batch, now)


@summing_kernel
def _sweep(batches: Array, speeds: Array, tally: Array, looks: bool) -> None:
    """Each impulse first goes on along its heading, as the speeds have done."""
    for k in range(len(batches)):
        batch = batches[k]
        if batch["is_idle"] and not looks:
            continue
        rows, bodies, load = batch["rows"], batch["members"][MEMBER.a], 0.0
        _fetch(batch, speeds)
        for i in range(batch["count"]):
            rows[LANE.tally, i] = tally[_SHARE, bodies[i]]
        for i in range(LANES):
            lane = rows[:, i]
            onward = scale(vector_at(lane, LANE.heading), lane[LANE.tally])
            old = add(vector_at(lane, LANE.impulse), onward)
            new = meet(lane, old, _rates(lane))
            change = subtract(new, old)
            put_vector_at(lane, LANE.impulse, new)
            put_vector_at(lane, LANE.heading, add(onward, change))
            lane[LANE.tally] = dot(change, change) * (lane[ITEM.mobility] + lane[ITEM.compliance])
            _apply(lane, change)
        for i in range(batch["count"]):
            tally[_CHANGED, bodies[i]] += rows[LANE.tally, i]
            load += rows[LANE.tally, i] + rows[LANE.impulse, i] + abs(rows[LANE.heading, i])
        batch["is_idle"] = load == 0.0
        _return(batch, speeds)


@kernel
def _go_on(items: Items, clusters: int, starts: bool) -> None:
    """What `relax` does between two sweeps. Each cluster has its own conjugate gradients."""
    speeds, tally = items.speeds, items.speeds[TALLY]
    changes, shares = tally[_CHANGED], tally[_SHARE]
    for m in range(6 * starts):
        for n in range(len(shares)):
            tally[m, n] = speeds[DRIFT, m, n] = 0.0
    for k in range(0 if starts else clusters):
        bodies, changed = cluster_at(items, k).bodies, 0.0
        for b in bodies:
            changed += changes[b]
        share = onward_share(changed, tally[_CHANGED_BEFORE, bodies[0]])
        tally[_CHANGED_BEFORE, bodies[0]] = changed
        for b in bodies:
            changes[b], shares[b] = 0.0, share
    for m in range(6):
        now, last, drift = speeds[NOW, m], speeds[LAST, m], speeds[DRIFT, m]
        for n in range(len(now)):
            speed = now[n] + shares[n] * drift[n]
            now[n], drift[n], last[n] = speed, speed - last[n], speed


@law
def _is_jarred(batches: Array, step: float) -> bool:
    """Whether the last sweep still changed a contact's speed by much, as it does after a blow."""
    for k in range(len(batches)):
        rows = batches[k]["rows"]
        for i in range(batches[k]["count"]):
            much = JARRED * rows[ITEM.size, i] / step
            if rows[LANE.tally, i] * rows[ITEM.mobility, i] > much * much:
                return True
    return False


@kernel
def relax_crowd(items: Items, used: int, clusters: int, fewest: int, step: float) -> None:
    """The contacts have their targets and first impulses, which have not been applied.

    A blow takes more than the `fewest` sweeps to pass through a pile.
    """
    _start(items, used)
    for done in range(_MOST_SWEEPS):
        if done >= fewest and not _is_jarred(items.batches[:used], step):
            break
        _go_on(items, clusters, done == 0)
        looks = done >= fewest or (fewest - 1 - done) % _LOOK == 0
        _sweep(items.batches[:used], items.speeds[NOW], items.speeds[TALLY], looks)
    for k in range(used):
        batch = items.batches[k]
        for i in range(batch["count"]):
            impulse = vector(batch["rows"], LANE.impulse, i)
            put_vector_at(items.amounts[IMPULSE], 3 * batch["members"][MEMBER.item, i], impulse)


@kernel
def part_crowd(items: Items, used: int, bodies: tuple[int, int], step: float) -> None:
    """One sweep that undoes overlap by a shift."""
    now, shift, push = items.speeds[NOW], items.speeds[SHIFT], items.speeds[PUSH]
    moves = items.speeds[DRIFT]
    for m in range(6):
        for n in range(now.shape[1]):
            moves[m, n], push[m, n] = step * now[m, n] + shift[m, n], 0.0
    for k in range(used):
        batch = items.batches[k]
        _fetch(batch, moves)
        for i in range(LANES):
            lane = batch["rows"][:, i]
            aim_apart(lane, _rates(lane)[0], lane[ITEM.compliance] == 0.0, step)
            put_vector_at(lane, LANE.impulse, _ZERO)
            put_vector_at(lane, LANE.heading, _ZERO)
    _sweep(items.batches[:used], push, items.speeds[TALLY], True)
    for m in range(6):
        for b in range(bodies[0], bodies[1]):
            shift[m, b] += push[m, b]
