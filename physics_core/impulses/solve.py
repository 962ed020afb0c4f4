"""Finds one island's bounded impulses, and the shifts that part bodies which overlap.

This is the loop form, which is compiled. `array_solve.py` has the form for NumPy.
"""

from ..contact.narrow_phase import SLOP
from ..kernels.primitives import kernel, law, span, vector, vector_at
from ..laws.vectors import dot, norm, put_vector_at
from ..model.impulse_tables import (
    BEFORE,
    BLOWS,
    END,
    GROUP,
    IMPULSE,
    ITEM,
    KEPT,
    NOW,
    PUSH,
    REACH,
    ROLLING,
    SHIFT,
    Held,
    Items,
    Pace,
    Rigs,
)
from ..model.tables import BOUNDS, ISLAND, SOLVE, Model, Work
from .batched_sweeps import part_crowd, relax_crowd
from .batches import deal, fits_lanes, is_crowded
from .clusters import Cluster, cluster_at, sort_clusters
from .direct_solve import solve_directly
from .impacts import bounce
from .items import apply, parting, weigh, write_jacobian, write_rolling_jacobian
from .manifold import add_rolling, closing_target
from .rig_items import add_rows, find_responses, pass_to_rigs
from .sweeps import TOLERANCE, aim_apart, relax
from .warm_start import recall

_BUDGET = 6000  # items swept in one step
_FEWEST_SWEEPS, _MOST_SWEEPS = 8, 100
_MOST_DIRECT = 3
LOOSE_ROUNDS = 4
_PARTING_SWEEPS = 4
CROWD = 750  # items: beyond this, only calm clusters get a direct solve
CALM = 0.005  # sizes per second
_TIPPING = 0.3  # rad/s
_STACK = (3, 30)  # bodies: fewer are swept to an end, and more are seldom in one column


@kernel
def _part(items: Items, cluster: Cluster, contacts: int, step: float) -> None:
    """Overlap is undone by a shift, which leaves no velocity behind."""
    overlaps, push, shift = False, items.speeds[PUSH], items.speeds[SHIFT]
    for c in cluster.items:
        item = items.item[c]
        is_hard = c < contacts and item[ITEM.compliance] == 0.0
        overlaps = overlaps or (is_hard and item[ITEM.gap] < -SLOP * item[ITEM.size])
    if not overlaps:
        return
    for c in cluster.items:
        item = items.item[c]
        opening = step * parting(items, c, items.speeds[NOW]) + parting(items, c, shift)
        aim_apart(item, opening, c < contacts and item[ITEM.compliance] == 0.0, step)
        item[ITEM.rolling] = 0.0
        put_vector_at(items.amounts[IMPULSE], 3 * c, (0.0, 0.0, 0.0))
    for i in span(0, len(cluster.bodies)):
        for k in span(0, 6):
            push[k, cluster.bodies[i]] = 0.0
    relax(items, cluster, push, _PARTING_SWEEPS if len(cluster.items) < CROWD else 1, 0.01)
    for i in span(0, len(cluster.bodies)):
        for k in span(0, 6):
            shift[k, cluster.bodies[i]] += push[k, cluster.bodies[i]]


@law
def _all_below(items: Items, cluster: Cluster, row: int, most: float) -> bool:
    """Whether the speeds of its bodies are, or from row 3 their spins."""
    for b in cluster.bodies:  # noqa: SIM110
        if norm(vector(items.speeds[BEFORE], row, b)) > most:
            return False
    return True


@law
def _is_stack(items: Items, cluster: Cluster) -> bool:
    """None of its bodies tips, so an error would show as slip. It is solved as if it were alone."""
    is_tall = _STACK[0] <= len(cluster.bodies) <= _STACK[1]
    return is_tall and _all_below(items, cluster, 3, _TIPPING)


@law
def _is_calm(items: Items, cluster: Cluster) -> bool:
    size = items.item[cluster.items[0], ITEM.size]
    return _is_stack(items, cluster) or _all_below(items, cluster, 0, CALM * size)


@law
def _sweeps_for(count: int) -> int:
    return min(max(_BUDGET // count, _FEWEST_SWEEPS), _MOST_SWEEPS)


@kernel
def _gather_crowd(items: Items, clusters: int, contacts: int, step: float) -> int:
    """The crowd is the clusters of single bodies that only get swept. Returns its batches."""
    for k in range(clusters):
        cluster = cluster_at(items, k)
        joins = cluster.items[-1] < contacts and not _is_calm(items, cluster)
        for b in cluster.bodies:
            joins = joins and items.reach[b, REACH.rig] < 0 and fits_lanes(items, b)
        for b in cluster.bodies:
            items.group[b, GROUP.batch] = 0 if joins else -1
    return deal(items, contacts, step)


@law
def _is_batched(items: Items, cluster: Cluster, batches: int) -> bool:
    return batches > 0 and is_crowded(items, cluster.items[0])


@kernel
def _prepare(items: Items, cluster: Cluster, contacts: int, is_single: bool) -> None:
    """Write the Jacobians, and weigh the items if they will be worked on one by one."""
    for c in cluster.items:
        if c < contacts:
            write_jacobian(items, c)
        elif items.ends[c, END.other] == ROLLING:
            write_rolling_jacobian(items, c)
        if is_single:
            weigh(items, c)


@kernel
def _apply_first(items: Items, cluster: Cluster) -> None:
    for c in cluster.items:
        impulse = vector_at(items.amounts[IMPULSE], 3 * c)
        if dot(impulse, impulse) > 0.0:
            apply(items, c, impulse, items.speeds[NOW])


@kernel
def _converge(items: Items, cluster: Cluster, sweeps: int, solves: int) -> None:
    """Rounds of sweeps, with a direct solve between them."""
    now = items.speeds[NOW]
    for _ in range(solves):
        sweeps = max(sweeps - _FEWEST_SWEEPS, 2)
        if relax(items, cluster, now, _FEWEST_SWEEPS, TOLERANCE):
            return
        if not solve_directly(items, cluster):
            break
    relax(items, cluster, now, sweeps, TOLERANCE)


@kernel
def solve_in_loops(
    model: Model,
    work: Work,
    rigs: Rigs,
    items: Items,
    held: Held,
    g: int,
    contacts: int,
    rigged: bool,
    pace: Pace,
) -> None:
    """The first items are the island's `contacts`. `rigged` says whether any direct row acts."""
    first_rolling = add_rows(model, work, rigs, items, held, g, contacts)
    count = add_rolling(items, contacts, first_rolling)
    if count == 0:
        return
    bodies = (model.bounds[BOUNDS.body, g], model.bounds[BOUNDS.body, g + 1])
    loose = find_responses(model, work, rigs, items, count, g)
    clusters, batches = sort_clusters(items, count, bodies[0], bodies[1]), 0
    if contacts >= CROWD and len(items.crowd.batches) and not loose:
        batches = _gather_crowd(items, clusters, contacts, pace.step)
    for k in range(clusters):
        cluster = cluster_at(items, k)
        is_single = items.surfaces.bounce or not _is_batched(items, cluster, batches)
        if is_single or rigged:
            _prepare(items, cluster, contacts, is_single)
    if contacts and items.surfaces.bounce and not pace.frozen:
        gravity = norm(vector(model.island, ISLAND.gravity, g))
        for k in range(clusters):
            bounce(items, cluster_at(items, k), pace, gravity)
    for c in range(contacts):
        shifted = parting(items, c, items.speeds[SHIFT]) if items.counts[BLOWS] else 0.0
        items.item[c, ITEM.target] = closing_target(
            items.item[c, ITEM.clearance], shifted, pace.step
        )
    recall(items, contacts, count, held, pace.kick)
    sweeps = _sweeps_for(count)
    if batches:
        relax_crowd(items, batches, clusters, sweeps, pace.step)
    for k in range(clusters):
        if not _is_batched(items, cluster_at(items, k), batches):
            _apply_first(items, cluster_at(items, k))
    for _ in range(LOOSE_ROUNDS if loose else 1):
        if loose:
            pass_to_rigs(model, work, rigs, items, count, g)
        for k in range(clusters):
            cluster = cluster_at(items, k)
            if _is_batched(items, cluster, batches):
                continue
            solves = _MOST_DIRECT if count < CROWD or _is_calm(items, cluster) else 0
            own = _sweeps_for(len(cluster.items)) if _is_stack(items, cluster) else sweeps
            _converge(items, cluster, own, 0 if loose else solves)
    if rigged:
        pass_to_rigs(model, work, rigs, items, count, g)
    for c in range(contacts, first_rolling):
        work.solve[SOLVE.multiplier, items.ends[c, END.source]] = items.amounts[IMPULSE, 3 * c]
    for k in span(0, 3 * count):
        items.amounts[KEPT, k] = items.amounts[IMPULSE, k]
    if batches:
        part_crowd(items, batches, pace.step)
    for k in range(clusters):
        cluster = cluster_at(items, k)
        if not _is_batched(items, cluster, batches):
            _part(items, cluster, contacts, pace.step)
