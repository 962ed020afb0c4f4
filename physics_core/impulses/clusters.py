"""Sorts items into clusters that share no body, so that each is swept only as long as it needs."""

from typing import NamedTuple

from ..kernels.primitives import Array, kernel, law, span, unsigned
from ..model.impulse_tables import END, GROUP, REACH, Items

_FEW = 24  # items are not worth sorting


class Cluster(NamedTuple):
    items: Array
    bodies: Array


@law
def _leader(group: Array, member: int) -> int:
    b = unsigned(member)
    while unsigned(group[b, GROUP.leader]) != b:
        group[b, GROUP.leader] = group[unsigned(group[b, GROUP.leader]), GROUP.leader]
        b = unsigned(group[b, GROUP.leader])
    return b


@law
def body_of(items: Items, c: int) -> int:
    """One that an item acts on."""
    ends = items.ends[unsigned(c)]
    return unsigned(min(ends[END.a], ends[END.b]))  # anchors are last


@law
def _leader_of_item(items: Items, c: int) -> int:
    """Once each body names its leader directly."""
    return unsigned(items.group[body_of(items, c), GROUP.leader])


@law
def _list_runs(items: Items, count: int) -> int:
    """List in `Items.chosen` the first of each run of items with the same ends."""
    listed, a, b = 0, -1, -1
    for c in range(count):
        items.chosen[unsigned(listed)] = c
        listed += (items.ends[c, END.a] != a) | (items.ends[c, END.b] != b)
        a, b = items.ends[c, END.a], items.ends[c, END.b]
    return listed


@law
def _join(items: Items, c: int) -> None:
    """Give all bodies that an item moves the first of their leaders."""
    group, leader = items.group, _leader(items.group, body_of(items, c))
    for end in range(2):
        reach = items.reach[unsigned(items.ends[c, end])]
        for n in range(reach[REACH.first], reach[REACH.stop]):
            other = _leader(group, n)
            leader, other = min(leader, other), max(leader, other)
            group[other, GROUP.leader] = leader


@kernel
def sort_clusters(items: Items, count: int, first: int, stop: int) -> int:
    """Of the first items and a run of bodies. Returns the count of clusters."""
    group, starts, found = items.group, items.cluster_start, 0
    if count <= _FEW:
        for k in span(0, count):
            items.order[k] = items.counting[k]
        for k in span(0, stop - first):
            items.members[k] = first + items.counting[k]
        starts[1, 0], starts[1, 1] = count, stop - first
        return 1
    for b in range(first, stop):
        group[b, GROUP.leader], group[b, GROUP.items], group[b, GROUP.bodies] = b, 0, 0
    for n in range(_list_runs(items, count)):
        _join(items, unsigned(items.chosen[n]))
    for b in range(first, stop):  # a body's leader comes before it
        group[b, GROUP.leader] = leader = group[unsigned(group[b, GROUP.leader]), GROUP.leader]
        group[unsigned(leader), GROUP.bodies] += 1
    for c in range(count):
        group[_leader_of_item(items, c), GROUP.items] += 1
    for b in range(first, stop):  # each count becomes the place for the cluster's next entry
        if group[b, GROUP.items] == 0:
            group[b, GROUP.bodies] = -1
            continue
        for k in range(2):
            starts[found + 1, k] = starts[found, k] + group[b, GROUP.items + k]
            group[b, GROUP.items + k] = starts[found, k]
        found += 1
    for c in range(count):
        own = group[_leader_of_item(items, c)]
        items.order[unsigned(own[GROUP.items])] = c
        own[GROUP.items] += 1
    for b in range(first, stop):
        own = group[unsigned(group[b, GROUP.leader])]
        if own[GROUP.bodies] >= 0:
            items.members[unsigned(own[GROUP.bodies])] = b
            own[GROUP.bodies] += 1
    return found


@law
def cluster_at(items: Items, k: int) -> Cluster:
    first, stop = items.cluster_start[k], items.cluster_start[k + 1]
    return Cluster(items.order[first[0] : stop[0]], items.members[first[1] : stop[1]])


@kernel
def copy_members(source: Array, target: Array, bodies: Array) -> None:
    for i in span(0, len(bodies)):
        for k in span(0, 6):
            target[k, bodies[i]] = source[k, bodies[i]]


@kernel
def copy_amounts(source: Array, target: Array, chosen: Array) -> None:
    for i in span(0, len(chosen)):
        for k in range(3):
            target[3 * chosen[i] + k] = source[3 * chosen[i] + k]
