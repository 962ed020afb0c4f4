"""Splits a scene into islands: groups of bodies that affect one another and nothing else."""

from collections import Counter
from dataclasses import dataclass, field

from .description import Anchor, Body, Item, Link, Load, Thrust, group_mask
from .joints import Joint, axis_locks
from .scene import Scene, items_of, parts_of


@dataclass(eq=False)
class Island:
    bodies: list[Body] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    joints: list[Joint] = field(default_factory=list)
    loads: list[Load | Thrust] = field(default_factory=list)
    anchors: dict[Anchor, None] = field(default_factory=dict)
    colliders: list[Body | Anchor] = field(default_factory=list)
    apart: set[tuple] = field(default_factory=set)  # pairs that do not collide
    attracting: int = 0  # how many of the first bodies attract one another


def _pace(island: Island) -> float:
    """A rough square of the quickest rate. It only sets the order of the islands."""
    quickest = 0.0
    for link in island.links:
        stiffness = link.stiffness if isinstance(link.stiffness, float) else 0.0
        damping = link.damping if isinstance(link.damping, float) else 0.0
        for end in (link.a, link.b):
            if isinstance(end, Body):
                quickest = max(quickest, stiffness / end.mass + (damping / end.mass) ** 2)
    return quickest


def _colliders(items: list[Item], apart: set[tuple]) -> list[Body | Anchor]:
    """All that has a shape, and something that it could touch."""
    masks = {
        i: group_mask(i) for i in items if isinstance(i, Body | Anchor) and i.shape is not None
    }
    kinds = Counter((mask, isinstance(item, Body)) for item, mask in masks.items())

    def meet(one: tuple[int, bool], other: tuple[int, bool]) -> bool:
        return bool(one[0] & other[0]) and (one[1] or other[1])

    def kind_of(item: Item) -> tuple[int, bool]:
        return masks.get(item, 0), isinstance(item, Body)  # pyright: ignore

    partners = {
        one: sum(n for other, n in kinds.items() if meet(one, other)) - meet(one, one)
        for one in kinds
    }
    barred = Counter(a for a, b in apart if meet(kind_of(a), kind_of(b)))
    return [item for item in masks if partners[kind_of(item)] > barred[item]]


def split(scene: Scene) -> list[Island]:
    """Slowest first, so that those still stepping at the end of a frame stand side by side."""
    items = items_of(scene)
    items += [lock for item in items if isinstance(item, Body) for lock in axis_locks(item)]
    leader: dict[Item, Item] = {item: item for item in items}

    def find(item: Item) -> Item:
        while leader[item] is not item:
            leader[item] = leader[leader[item]]
            item = leader[item]
        return item

    attracting = [item for item in items if isinstance(item, Body) and item.attracts]
    if scene.attraction == 0.0 or len(attracting) < 2:
        attracting = []
    for body in attracting:
        leader[body] = attracting[0]
    linked = set()
    for item in items:
        for part in parts_of(item).values():
            linked.add(part)
            if isinstance(part, Body):
                leader[find(item)] = find(part)

    ties = [item for item in items if isinstance(item, Link | Joint) and not item.collide]
    apart = {pair for tie in ties for pair in ((tie.a, tie.b), (tie.b, tie.a))}
    colliders = _colliders(items, apart)
    if colliders:
        rigs = {root: n for n, root in enumerate(dict.fromkeys(map(find, items)))}
        items.sort(key=lambda item: rigs[find(item)])  # keeps the bodies of each rig together
        root = find(next(item for item in colliders if isinstance(item, Body)))
        for item in colliders:
            linked.add(item)
            if isinstance(item, Body):
                leader[find(item)] = root

    islands: dict[Item, Island] = {}
    if attracting:
        islands[find(attracting[0])] = Island(list(attracting), attracting=len(attracting))
    placed = set(attracting)
    for item in items:
        if item in placed or (isinstance(item, Anchor) and item in linked):
            continue
        island = islands.setdefault(find(item), Island())
        if isinstance(item, Body):
            island.bodies.append(item)
        elif isinstance(item, Link):
            island.links.append(item)
        elif isinstance(item, Joint):
            island.joints.append(item)
        elif isinstance(item, Load | Thrust):
            island.loads.append(item)
        for part in (item, *parts_of(item).values()):
            if isinstance(part, Anchor):
                island.anchors[part] = None
    if colliders:
        island = islands[find(next(item for item in colliders if isinstance(item, Body)))]
        island.colliders, island.apart = colliders, apart
        island.anchors |= {item: None for item in colliders if isinstance(item, Anchor)}
    return sorted(islands.values(), key=_pace)
