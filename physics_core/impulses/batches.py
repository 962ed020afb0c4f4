"""Deals the manifolds of a crowd into batches, in which no two share a body.

They are ranked by their counts of points, so that the layers of a batch are full. The fewest come
first, which leaves a heap the least overlap. Points that the step is not expected to close are
manifolds of their own, and come last. Most bear nothing, and are left out of most sweeps. One that
is struck has no warm start, and would sink in if the others had the last word.
"""

from ..kernels.primitives import Array, kernel, law, unsigned
from ..model.crowd_tables import LANES, LEAST_FILLED, MANIFOLD, MOST_LAYERS, RANKS
from ..model.impulse_tables import END, GROUP, ITEM, NODE, Items
from .clusters import body_of

_HEAVIEST = 1e10  # kg
_CLEAR = 2e-4  # of the smaller shape's size
_MOST_TRIED = 256  # for one batch, or each would try all that lie on one tray


@law
def is_crowded(items: Items, c: int) -> bool:
    return items.group[body_of(items, c), GROUP.batch] >= 0


@law
def fits_lanes(items: Items, b: int) -> bool:
    """Whether single precision can hold the squares of a body's impulses."""
    return 1.0 / _HEAVIEST < items.node[NODE.lightness, b] < _HEAVIEST


@law
def _list_manifolds(items: Items, contacts: int, step: float) -> tuple[int, int]:
    """Returns their count, and that of their points."""
    manifolds, a, b, listed, points = items.crowd.manifold, -1, -1, 0, 0
    of_closing = of_clear = -1  # the manifolds between A and B that have room
    for c in range(contacts):
        if not is_crowded(items, c):
            continue
        item, ends = items.item[c], items.ends[c]
        is_clear = item[ITEM.gap] - step * item[ITEM.closing] > _CLEAR * item[ITEM.size]
        if (ends[END.a] != a) | (ends[END.b] != b):
            a, b, of_closing, of_clear = ends[END.a], ends[END.b], -1, -1
        m = of_clear if is_clear else of_closing
        if m < 0:
            m, own, listed = listed, manifolds[unsigned(listed)], listed + 1
            own[MANIFOLD.a], own[MANIFOLD.b], own[MANIFOLD.points] = a, b, 0
            own[MANIFOLD.rank] = (2 * is_clear + (b < len(items.group))) * MOST_LAYERS
        own, points = manifolds[unsigned(m)], points + 1
        own[MANIFOLD.items + own[MANIFOLD.points]] = c
        own[MANIFOLD.rank] += own[MANIFOLD.points] > 0
        own[MANIFOLD.points] += 1
        m = m if own[MANIFOLD.points] < MOST_LAYERS else -1
        of_closing, of_clear = (of_closing, m) if is_clear else (m, of_clear)
    return listed, points


@law
def _sort_by_rank(manifolds: Array, tally: Array, order: Array) -> None:
    for rank in range(RANKS):
        tally[rank] = 0
    for m in range(len(manifolds)):
        tally[manifolds[m, MANIFOLD.rank]] += 1
    first = 0
    for rank in range(RANKS):
        tally[rank], first = first, first + tally[rank]
    for m in range(len(manifolds)):
        rank = manifolds[m, MANIFOLD.rank]
        order[unsigned(tally[rank])] = m
        tally[rank] += 1


@law
def _seat(batch: Array, layers: Array, lane: int, manifold: Array) -> None:
    batch["ends"][0, lane], batch["ends"][1, lane] = manifold[MANIFOLD.a], manifold[MANIFOLD.b]
    for k in range(MOST_LAYERS):
        exists = k < manifold[MANIFOLD.points]
        layers[k]["items"][lane] = manifold[MANIFOLD.items + k] if exists else -1


@law
def _fill(items: Items, k: int, first: int, waiting: Array) -> tuple[int, int]:
    """Batch `k` takes the foremost manifolds that it can, which are moved to the front.

    Its layers begin at `first`. Returns the counts of its lanes and its layers.
    """
    crowd, joined, bodies = items.crowd, items.group[:, GROUP.batch], len(items.group)
    batch, layers, lanes, depth, on_anchors = crowd.batches[k], crowd.layers[first:], 0, 0, True
    for i in range(LANES):
        batch["ends"][0, i] = batch["ends"][1, i] = crowd.node.shape[1] - 1
        for n in range(MOST_LAYERS):
            layers[n]["items"][i] = -1
    for n in range(len(waiting)):
        manifold = crowd.manifold[unsigned(waiting[n])]
        a, b = manifold[MANIFOLD.a], manifold[MANIFOLD.b]
        other = b if b < bodies else a
        if max(joined[a], joined[other]) <= k:
            joined[a] = joined[other] = k + 1
            _seat(batch, layers, unsigned(lanes), manifold)
            waiting[unsigned(lanes)], waiting[n] = waiting[n], waiting[unsigned(lanes)]
            lanes, depth = lanes + 1, max(depth, manifold[MANIFOLD.points])
            on_anchors &= b >= bodies
            if lanes == LANES:
                break
    batch["first"], batch["stop"], batch["on_anchors"] = first, first + depth, on_anchors
    return lanes, depth


@kernel
def deal(items: Items, contacts: int, step: float) -> int:
    """Put the crowd's contacts in batches. Returns their count, or 0 if they would be too empty."""
    crowd, (listed, points) = items.crowd, _list_manifolds(items, contacts, step)
    _sort_by_rank(crowd.manifold[:listed], crowd.tally, items.chosen)
    dealt = used = layers = 0
    while dealt < listed:
        if LEAST_FILLED * (layers + MOST_LAYERS) > points:
            return 0
        waiting = items.chosen[dealt : min(dealt + _MOST_TRIED, listed)]
        lanes, depth = _fill(items, used, layers, waiting)
        dealt, used, layers = dealt + lanes, used + 1, layers + depth
    return used
