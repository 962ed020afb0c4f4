"""Deals a crowd of contacts into batches, in which no two share a body.

A batch has a column, or lane, for each contact, and unused lanes act on a spare node. Contacts on
anchors are dealt apart from those between bodies. So are those that the step is not expected to
close, as a batch in which none bears is left out of most sweeps.
"""

from ..kernels.primitives import Array, kernel, law
from ..model.impulse_tables import END, GROUP, ITEM, LANES, LEAST_FILLED, MEMBER, NODE, Items
from .clusters import body_of

_HEAVIEST = 1e10  # kg
_CLEAR = 2e-4  # of the smaller shape's size


@law
def is_crowded(items: Items, c: int) -> bool:
    return items.group[body_of(items, c), GROUP.batch] >= 0


@law
def fits_lanes(items: Items, b: int) -> bool:
    """Whether single precision can hold the squares of a body's impulses."""
    return 1.0 / _HEAVIEST < items.node[NODE.lightness, b] < _HEAVIEST


@law
def _seat(batch: Array, lane: int, a: int, b: int, c: int) -> None:
    members = batch["members"]
    members[MEMBER.a, lane], members[MEMBER.b, lane], members[MEMBER.item, lane] = a, b, c


@kernel
def _deal(items: Items, chosen: Array, first: int) -> int:
    """Give each contact the first lane that it can take, from batch `first` on.

    Returns the count of batches, which is that of all there are if they are too few.
    """
    batches, group, ends, used = items.batches, items.group, items.ends, first
    spare = len(items.crowd) - 1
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
            batch["on_anchors"] = b >= len(group)
            for i in range(LANES):
                _seat(batch, i, spare, spare, c)
        _seat(batch, batch["count"], a, b, c)
        group[a, GROUP.batch] = group[b if b < len(group) else a, GROUP.batch] = k + 1
        batch["count"] += 1
    return used


@kernel
def deal(items: Items, contacts: int, step: float) -> int:
    """Put the crowd's contacts in batches. Returns their count, or 0 if they would be too empty."""
    listed, used, dealt = items.chosen, 0, 0
    for on_anchors in (True, False):
        closing, clear = 0, 0
        for c in range(contacts):
            if (items.ends[c, END.b] >= len(items.group)) != on_anchors or not is_crowded(items, c):
                continue
            item = items.item[c]
            if item[ITEM.gap] - step * item[ITEM.closing] > _CLEAR * item[ITEM.size]:
                listed[contacts - 1 - clear], clear = c, clear + 1
            else:
                listed[closing], closing = c, closing + 1
        used = _deal(items, listed[:closing], used)
        used = _deal(items, listed[contacts - clear : contacts], used)
        dealt += closing + clear
    return used if dealt >= LEAST_FILLED * used and used < len(items.batches) else 0
