"""Finds one island's bounded impulses, and the shifts that part bodies which overlap."""

from ..contact.narrow_phase import SLOP
from ..kernels.primitives import kernel, law, span, vector, vector_at
from ..laws.vectors import dot, norm, put_vector_at
from ..model.impulse_tables import (
    BEFORE,
    END,
    GROUP,
    IMPULSE,
    ITEM,
    KEPT,
    NOW,
    PUSH,
    REACH,
    SHIFT,
    Held,
    Items,
    Pace,
    Rigs,
)
from ..model.tables import BOUNDS, ISLAND, SOLVE, Model, Work
from .batched_sweeps import deal, is_crowded, part_crowd, relax_crowd
from .clusters import Cluster, cluster_at, sort_clusters
from .direct_solve import polish
from .impacts import bounce, parting
from .items import apply, weigh, write_jacobian
from .rig_items import add_rows, find_responses, pass_to_rigs
from .sweeps import aim_apart, relax
from .warm_start import recall

_TOLERANCE = 3e-7
_BUDGET = 6000  # items swept in one step
_FEWEST_SWEEPS, _MOST_SWEEPS = 8, 100
_MOST_POLISHES = 3
_LOOSE_ROUNDS = 4
_PARTING_SWEEPS = 4
_CROWD = 750  # items: beyond this, parting gets one sweep, and only calm clusters a direct solve
_CALM = 0.005  # sizes per second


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
        put_vector_at(items.amounts[IMPULSE], 3 * c, (0.0, 0.0, 0.0))
    for i in span(0, len(cluster.bodies)):
        for k in span(0, 6):
            push[k, cluster.bodies[i]] = 0.0
    relax(items, cluster, push, _PARTING_SWEEPS if contacts < _CROWD else 1, 0.01)
    for i in span(0, len(cluster.bodies)):
        for k in span(0, 6):
            shift[k, cluster.bodies[i]] += push[k, cluster.bodies[i]]


@law
def _is_calm(items: Items, cluster: Cluster) -> bool:
    slow = _CALM * items.item[cluster.items[0], ITEM.size]
    for b in cluster.bodies:  # noqa: SIM110, as the compiler has no generators
        if norm(vector(items.speeds[BEFORE], 0, b)) > slow:
            return False
    return True


@kernel
def _gather_crowd(items: Items, clusters: int, contacts: int) -> int:
    """The crowd is the clusters of single bodies that only get swept. Returns its batches."""
    for k in range(clusters):
        cluster = cluster_at(items, k)
        joins = cluster.items[-1] < contacts and not _is_calm(items, cluster)
        for b in cluster.bodies:
            joins = joins and items.reach[b, REACH.rig] < 0
        for b in cluster.bodies:
            items.group[b, GROUP.batch] = 0 if joins else -1
    return deal(items, contacts)


@kernel
def _weigh_singles(
    model: Model, items: Items, count: int, contacts: int, batches: int, rigged: bool
) -> bool:
    """Prepare the items that will be worked on one by one. True if any may bounce."""
    lively = False
    for c in range(contacts):
        lively = lively or items.item[c, ITEM.restitution] > 0.0
    for c in range(count):
        is_single = not (batches and is_crowded(items, c))
        if c < contacts and (is_single or lively or rigged):
            write_jacobian(items, c)
        if is_single or items.item[c, ITEM.restitution] > 0.0:
            weigh(model, items, c)
    return lively


@kernel
def _converge(items: Items, cluster: Cluster, sweeps: int, polishes: int) -> None:
    """Rounds of sweeps, with a direct solve between them."""
    now = items.speeds[NOW]
    for _ in range(polishes):
        sweeps = max(sweeps - _FEWEST_SWEEPS, 2)
        if relax(items, cluster, now, _FEWEST_SWEEPS, _TOLERANCE):
            return
        if not polish(items, cluster):
            break
    relax(items, cluster, now, sweeps, _TOLERANCE)


@kernel
def solve_items(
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
    count, now = add_rows(model, work, rigs, items, held, g, contacts), items.speeds[NOW]
    if count == 0:
        return
    bodies = (model.bounds[BOUNDS.body, g], model.bounds[BOUNDS.body, g + 1])
    for b in span(bodies[0], bodies[1]):
        items.reach[b, REACH.ready] = 0
    loose = find_responses(model, work, rigs, items, count)
    clusters, batches = sort_clusters(items, count, bodies[0], bodies[1]), 0
    if contacts >= _CROWD and len(items.batches) and not loose:
        batches = _gather_crowd(items, clusters, contacts)
    lively = _weigh_singles(model, items, count, contacts, batches, rigged)
    gravity = norm(vector(model.island, ISLAND.gravity, g))
    bounced = lively and not pace.frozen and bounce(items, contacts, pace, gravity)
    for c in range(contacts):
        item = items.item[c]
        counts = item[ITEM.compliance] > 0.0 or item[ITEM.gap] > SLOP * item[ITEM.size]
        gap = item[ITEM.gap] if counts else 0.0
        item[ITEM.target] = (
            -(gap + parting(items, c, items.speeds[SHIFT]) if bounced else gap) / pace.step
        )
    recall(items, contacts, held)
    sweeps = min(max(_BUDGET // count, _FEWEST_SWEEPS), _MOST_SWEEPS)
    if batches:
        relax_crowd(items, model.body, batches, clusters, sweeps, pace.step)
    for c in range(count):
        if not (batches and is_crowded(items, c)):
            impulse = vector_at(items.amounts[IMPULSE], 3 * c)
            if dot(impulse, impulse) > 0.0:
                apply(items, c, impulse, now)
    for _ in range(_LOOSE_ROUNDS if loose else 1):
        if loose:
            pass_to_rigs(model, work, rigs, items, count, g)
        for k in range(clusters):
            cluster = cluster_at(items, k)
            if batches and is_crowded(items, cluster.items[0]):
                continue
            polishes = _MOST_POLISHES if count < _CROWD else int(_is_calm(items, cluster))
            _converge(items, cluster, sweeps, 0 if loose else polishes)
    if rigged:
        pass_to_rigs(model, work, rigs, items, count, g)
    for c in range(contacts, count):
        work.solve[SOLVE.multiplier, items.ends[c, END.source]] = items.amounts[IMPULSE, 3 * c]
    for k in span(0, 3 * contacts):
        items.amounts[KEPT, k] = items.amounts[IMPULSE, k]
    if batches:
        part_crowd(items, batches, bodies, pace.step)
    for k in range(clusters):
        cluster = cluster_at(items, k)
        if not (batches and is_crowded(items, cluster.items[0])):
            _part(items, cluster, contacts, pace.step)
