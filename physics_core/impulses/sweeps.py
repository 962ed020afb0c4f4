"""Projected Gauss–Seidel sweeps over the items, sped up by nonlinear conjugate gradients."""

import math

from ..contact.narrow_phase import SLOP
from ..kernels.blocks import rates_of
from ..kernels.primitives import (
    Array,
    Real,
    Vector,
    kernel,
    law,
    quaternion_at,
    span,
    vector_at,
    where,
)
from ..laws.vectors import put_vector_at, smaller
from ..model.impulse_tables import CHANGE, DRIFT, END, HEADING, IMPULSE, ITEM, LAST, ROLLING, Items
from .clusters import Cluster, copy_members
from .items import apply

TOLERANCE = 3e-7  # of the impulses
_PARTING = 0.2  # of an overlap, in each step
_GENTLE = 1.0  # sizes of the smaller shape per second


@law
def _rub(
    old: tuple[float, float], slip: tuple[float, float], item: Array, most: float
) -> tuple[float, float]:
    """Coulomb's law: the impulse that stops the slip or, if that is too much, one against it."""
    p, q, r, mass = quaternion_at(item, ITEM.slide_inertia)
    x, y = old[0] - (p * slip[0] + q * slip[1]), old[1] - (q * slip[0] + r * slip[1])
    if x * x + y * y <= most * most:
        return x, y
    x, y = old[0] - mass * slip[0], old[1] - mass * slip[1]
    size = math.sqrt(x * x + y * y)
    return (x * (most / size), y * (most / size)) if size > most else (x, y)


@law
def meet(item: Array, old: Vector, rate: Vector) -> Vector:
    """The impulse that meets an item's target, given the rates that its old impulse leaves."""
    target, compliance, least, greatest = quaternion_at(item, ITEM.target)
    (_, along_x, along_y), (friction, grip, aim_x, aim_y) = (
        vector_at(item, ITEM.mobility),
        quaternion_at(item, ITEM.friction),
    )
    push = old[0] + (target - rate[0] - compliance * old[0]) * float(item[ITEM.inertia])
    push = min(max(push, least), greatest)
    more = push - old[0]
    slip = (rate[1] - aim_x + along_x * more, rate[2] - aim_y + along_y * more)
    x, y = _rub((old[1], old[2]), slip, item, friction * push + grip)
    return push, x, y


@law
def parting_shift(gap: Real, size: Real, step: float) -> Real:
    """How far a contact is to be shifted apart, if the step would leave it with `gap`."""
    depth = -gap - 0.5 * SLOP * size
    return where(depth > 0.0, smaller(_PARTING * depth, _GENTLE * step * size), depth)


@law
def aim_apart(item: Array, opening: float, is_hard: bool, step: float) -> None:
    """Make an item ask for a shift that undoes overlap. The step widens its gap by `opening`."""
    item[ITEM.target] = parting_shift(item[ITEM.gap] + opening, item[ITEM.size], step)
    item[ITEM.greatest] *= is_hard
    item[ITEM.least] = item[ITEM.friction] = item[ITEM.grip] = 0.0


@law
def onward_share(changed: float, before: float) -> float:
    """How much of the last heading is kept, by the rule of Fletcher and Reeves."""
    return changed / before if changed < before else 0.0


@kernel
def sweep(items: Items, chosen: Array, speeds: Array) -> tuple[float, float]:
    """Meet each item's target in turn. Returns the energies of the changes and of the impulses."""
    impulses, changes, changed, whole = items.amounts[IMPULSE], items.amounts[CHANGE], 0.0, 0.0
    for c in chosen:
        item, old = items.item[c], vector_at(impulses, 3 * c)
        if items.ends[c, END.other] == ROLLING:
            most = item[ITEM.rolling] * max(impulses[3 * items.ends[c, END.source]], 0.0)
            item[ITEM.least], item[ITEM.greatest], item[ITEM.grip] = -most, most, most
        rate = rates_of(items.jacobian, c, speeds, items.ends[c, END.a], items.ends[c, END.b])
        (push, x, y), mobility = meet(item, old, rate), float(item[ITEM.mobility])
        change = (push - old[0], x - old[1], y - old[2])
        put_vector_at(changes, 3 * c, change)
        size = change[0] * change[0] + change[1] * change[1] + change[2] * change[2]
        if size > 0.0:
            put_vector_at(impulses, 3 * c, (push, x, y))
            apply(items, c, change, speeds)
        changed += size * (mobility + float(item[ITEM.compliance]))
        whole += (push * push + x * x + y * y) * mobility
    return changed, whole


@kernel
def relax(
    items: Items, cluster: Cluster, speeds: Array, most_sweeps: int, tolerance: float
) -> bool:
    """Sweep until the changes are small beside the impulses. False if they are not yet."""
    amounts, last, drift, before = items.amounts, items.speeds[LAST], items.speeds[DRIFT], 0.0
    for left in range(most_sweeps - 1, -1, -1):
        copy_members(speeds, last, cluster.bodies)
        changed, whole = sweep(items, cluster.items, speeds)
        if not changed > tolerance * tolerance * whole:
            return True
        if left == 0:
            break
        share, before = onward_share(changed, before), changed
        for i in span(0, len(cluster.items)):
            for k in range(3):
                at = 3 * cluster.items[i] + k
                onward = share * amounts[HEADING, at] if share > 0.0 else 0.0
                amounts[IMPULSE, at] += onward
                amounts[HEADING, at] = onward + amounts[CHANGE, at]
        for i in span(0, len(cluster.bodies)):
            b = cluster.bodies[i]
            for k in span(0, 6):
                speeds[k, b] += share * drift[k, b] if share > 0.0 else 0.0
                drift[k, b] = speeds[k, b] - last[k, b]
    return False
