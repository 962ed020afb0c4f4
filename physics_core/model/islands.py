"""Splits a scene into islands: groups of bodies that affect one another and nothing else."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..scene.description import Anchor, Body, Item, Link, Load, Thrust, group_mask
from ..scene.joints import Joint, axis_locks
from ..scene.scene import Scene, items_of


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
    stiffness = max((k.stiffness for k in island.links if type(k.stiffness) is float), default=0.0)
    damping = max((k.damping for k in island.links if type(k.damping) is float), default=0.0)
    mass = min((body.mass for body in island.bodies), default=1.0)
    return stiffness / mass + (damping / mass) ** 2


def _colliders(nodes: list[Body | Anchor], apart: set[tuple]) -> list[Body | Anchor]:
    """All that has a shape, and something that it could touch."""
    masks = {node: group_mask(node) for node in nodes if node.shape is not None}
    kinds = Counter((mask, isinstance(item, Body)) for item, mask in masks.items())

    def meet(one: tuple[int, bool], other: tuple[int, bool]) -> bool:
        return bool(one[0] & other[0]) and (one[1] or other[1])

    def kind_of(node: Body | Anchor) -> tuple[int, bool]:
        return masks.get(node, 0), isinstance(node, Body)

    partners = {
        one: sum(n for other, n in kinds.items() if meet(one, other)) - meet(one, one)
        for one in kinds
    }
    barred = Counter(a for a, b in apart if meet(kind_of(a), kind_of(b)))
    return [item for item in masks if partners[kind_of(item)] > barred[item]]


class _Groups:
    """Bodies that are known to affect one another."""

    def __init__(self, bodies: list[Body]) -> None:
        self.of: dict[Item, list[Body]] = {body: [body] for body in bodies}

    def join(self, a: Item, b: Item) -> None:
        one, other = self.of.get(a), self.of.get(b)
        if one and other and one is not other:
            one, other = (one, other) if len(one) >= len(other) else (other, one)
            one += other
            for body in other:
                self.of[body] = one

    def leader(self, item: Item) -> Item:
        return self.of[item][0]


def _of_kind(items: list[Item], kind: Any) -> list[Any]:
    return [item for item in items if isinstance(item, kind)]


def split(scene: Scene) -> list[Island]:
    """Slowest first, so that those still stepping at the end of a frame stand side by side."""
    items = items_of(scene)
    kinds: Any = (Body, Anchor, Link, Joint, (Load, Thrust))
    bodies, anchors, links, joints, loads = (_of_kind(items, kind) for kind in kinds)
    joints += [lock for body in bodies for lock in axis_locks(body)]
    groups, ties = _Groups(bodies), links + joints
    for tie in ties:
        groups.join(tie.a, tie.b)
    apart = {pair for tie in ties if not tie.collide for pair in ((tie.a, tie.b), (tie.b, tie.a))}
    colliders = _colliders(bodies + anchors, apart)
    if colliders:  # keeps the bodies of each rig together
        rigs = {root: n for n, root in enumerate(dict.fromkeys(map(groups.leader, bodies)))}
        bodies.sort(key=lambda body: rigs[groups.leader(body)])
    attracting = [body for body in bodies if body.attracts] if scene.attraction != 0.0 else []
    if len(attracting) > 1:
        bodies.sort(key=lambda body: not body.attracts)
    for together in (attracting, [node for node in colliders if isinstance(node, Body)]):
        for body in together:
            groups.join(together[0], body)

    islands = {leader: Island() for leader in dict.fromkeys(map(groups.leader, bodies))}
    home: dict[Item, Island] = {body: islands[groups.leader(body)] for body in bodies}
    for body in bodies:
        home[body].bodies.append(body)
    for load in loads:
        home[load.body].loads.append(load)
    for tie in ties:
        at_a, at_b = home.get(tie.a), home.get(tie.b)
        island = at_a or at_b or islands.setdefault(tie, Island())
        own: list[Any] = island.links if isinstance(tie, Link) else island.joints
        own.append(tie)
        if not (at_a and at_b):
            island.anchors |= {end: None for end in (tie.a, tie.b) if isinstance(end, Anchor)}
    if len(attracting) > 1:
        home[attracting[0]].attracting = len(attracting)
    if colliders:
        island = home[colliders[0]]
        island.colliders, island.apart = colliders, apart
        island.anchors |= {node: None for node in colliders if isinstance(node, Anchor)}
    held = {anchor for island in islands.values() for anchor in island.anchors}
    islands |= {anchor: Island(anchors={anchor: None}) for anchor in anchors if anchor not in held}
    return sorted(islands.values(), key=_pace) if len(islands) > 1 else list(islands.values())
