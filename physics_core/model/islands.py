"""Splits a scene into islands: groups of bodies that are stepped together.

A rig is a group of bodies that ties or attraction hold together. Each rig is an island. While
rigs touch, they are stepped in one more island, which has room for all that can collide.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeVar

from ..scene.description import Anchor, Body, Item, Link, Load, Thrust, group_mask
from ..scene.joints import Joint, axis_locks
from ..scene.scene import Constraint, Scene, items_of, parts_of


@dataclass(eq=False)
class Island:
    bodies: list[Body] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    joints: list[Constraint] = field(default_factory=list)  # with couplings and ropes
    loads: list[Load | Thrust] = field(default_factory=list)
    anchors: dict[Anchor, None] = field(default_factory=dict)
    colliders: list[Body | Anchor] = field(default_factory=list)
    apart: set[tuple] = field(default_factory=set)  # pairs that do not collide
    attracting: int = 0  # how many of the first bodies attract one another

    def settles(self) -> bool:
        return all(body.settles for body in self.bodies)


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


Kind = TypeVar("Kind")


def _of_kind(items: list[Item], kind: type[Kind]) -> list[Kind]:
    return [item for item in items if isinstance(item, kind)]


def _rigs(scene: Scene) -> list[Island]:
    items = items_of(scene)
    bodies, links = _of_kind(items, Body), _of_kind(items, Link)
    joints = [item for item in items if isinstance(item, Constraint)]
    joints += [lock for body in bodies for lock in axis_locks(body)]
    groups, ties = _Groups(bodies), links + joints
    for link in links:
        groups.join(link.a, link.b)
    for joint in joints:
        for a, b in pairwise(part for part in joint.parts if isinstance(part, Body)):
            groups.join(a, b)
    attracting = [body for body in bodies if body.attracts] if scene.attraction != 0.0 else []
    if len(attracting) > 1:
        bodies.sort(key=lambda body: not body.attracts)
    for body in attracting:
        groups.join(attracting[0], body)

    islands = {leader: Island() for leader in dict.fromkeys(map(groups.leader, bodies))}
    home: dict[Item, Island] = {body: islands[groups.leader(body)] for body in bodies}
    for body in bodies:
        home[body].bodies.append(body)
    for load in items:
        if isinstance(load, (Load, Thrust)):
            home[load.body].loads.append(load)
    for tie in ties:
        parts = parts_of(tie)
        homes = [*filter(None, map(home.get, parts))]
        island = homes[0] if homes else islands.setdefault(tie, Island())
        if isinstance(tie, Link):
            island.links.append(tie)
        else:
            island.joints.append(tie)
        if len(homes) < len(parts):
            island.anchors |= {end: None for end in parts if isinstance(end, Anchor)}
    if len(attracting) > 1:
        home[attracting[0]].attracting = len(attracting)
    return list(islands.values())


def _arranged(rigs: list[Island], anchors: list[Anchor]) -> list[Island]:
    """Slowest first, so that those still stepping at the end of a frame stand side by side."""
    held = {anchor for rig in rigs for anchor in rig.anchors}
    islands = rigs + [Island(anchors={anchor: None}) for anchor in anchors if anchor not in held]
    return sorted(islands, key=_pace) if len(islands) > 1 else islands


def split(scene: Scene) -> list[Island]:
    """Every rig by itself, as if nothing could collide."""
    return _arranged(_rigs(scene), _of_kind(items_of(scene), Anchor))


class Partition(NamedTuple):
    loose: list[Island]  # all that can touch nothing
    colliding: list[Island]
    together: Island | None  # the colliding rigs in their order, with every collider


def _merged(rigs: list[Island], colliders: list[Body | Anchor], apart: set[tuple]) -> Island:
    island = Island(colliders=colliders, apart=apart, attracting=rigs[0].attracting)
    for rig in rigs:
        island.bodies += rig.bodies
        island.links += rig.links
        island.joints += rig.joints
        island.loads += rig.loads
        island.anchors |= rig.anchors
    island.anchors |= {node: None for node in colliders if isinstance(node, Anchor)}
    return island


def partition(scene: Scene) -> Partition:
    """The rigs that can collide, apart from those that cannot."""
    rigs, items = _rigs(scene), items_of(scene)
    anchors = _of_kind(items, Anchor)
    ties = (tie for rig in rigs for own in (rig.links, rig.joints) for tie in own)
    pairs = [(tie.a, tie.b) for tie in ties if isinstance(tie, Link | Joint) and not tie.collide]
    pairs += scene.excluded
    apart = {pair for a, b in pairs if a is not b for pair in ((a, b), (b, a))}
    colliders = _colliders([*_of_kind(items, Body), *anchors], apart)
    if not colliders:
        return Partition(_arranged(rigs, anchors), [], None)
    shaped, loose, colliding = set(colliders), [], []
    for rig in rigs:
        (loose if shaped.isdisjoint(rig.bodies) else colliding).append(rig)
    together = _merged(colliding, colliders, apart)
    others = [anchor for anchor in anchors if anchor not in together.anchors]
    return Partition(_arranged(loose, others), colliding, together)
