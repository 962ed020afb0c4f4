"""The simulated bodies that carry chains, and the colliders on their characters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..bridge.adapter import Body, BoneBody, bone_at
from ..bridge.colliders import Frame, read_surface
from ..bridge.compounds import shape_name
from ..bridge.dependencies import Node, own_node, place_node, pose_bone
from ..bridge.plan import Plan
from ..bridge.posing import Poser, changed
from ..bridge.rotations import carry
from ..bridge.signatures import Signature
from ..bridge.solids import Solid
from ..bridge.survey import Survey
from ..bridge.values import split_sample
from ..engine import pc
from ..properties.access import role_of
from .layout import Layout

_UNMOVED = np.eye(4)


def places_above(obj: Object, bone: str = "") -> Iterator[tuple[Object, str]]:
    """A bone or an object, and then each of its parents."""
    holder: Object | None = obj
    while holder is not None:
        if found := pose_bone(holder, bone):
            yield from ((holder, above.name) for above in (found, *found.parent_recursive))
        yield holder, ""
        holder, bone = holder.parent, holder.parent_bone * (holder.parent_type == "BONE")


class Hold(NamedTuple):
    node: Node  # the nearest place above that the simulation poses
    body: Body  # whose motion that place has


def hold_on(found: Survey, obj: Object, bone: str = "") -> Hold | None:
    for holder, name in places_above(obj, bone):
        body: Body = bone_at(holder, name) if name else holder
        body = found.riders.get(body, body) if isinstance(body, BoneBody) else body
        if body in found.bodies:
            return Hold(place_node(holder, name), body)
    return None


def is_worn(obj: Object) -> bool:
    """Whether it is a collider on an armature."""
    if obj.parent is None or obj.parent.pose is None:
        return False
    return role_of(obj) == "ANCHOR" and shape_name(obj) not in ("NONE", "COMPOUND")


def worn_colliders(found: Survey, layout: Layout) -> list[Object]:
    """Those on characters with chains that bodies do not meet as colliders."""
    worn = (obj for obj in found.members if is_worn(obj) and obj not in found.colliders)
    return [obj for obj in worn if obj.parent in layout.armatures.values()]


class Carried(NamedTuple):
    """At one frame, in Blender units."""

    moves: np.ndarray  # (trees, 4, 4): from where each tree is animated to where it is shown
    colliders: np.ndarray  # (colliders, 4, 4): their axes, at their middles


class Carriers:
    def __init__(self, plan: Plan, layout: Layout, solid_of: Callable[[Object], Solid]) -> None:
        self._plan, self._layout = plan, layout
        self._rows: dict[Body | None, int] = {body: row for row, body in enumerate(plan.figures)}
        roots = layout.springs[: layout.trees]
        self._bodies = [self._under(layout.armatures[root.uid], root.holder) for root in roots]
        self.is_adopted = any(root.holder != root.base for root in roots)
        self.is_carried = np.array([body is not None for body in self._bodies])
        self._worn: list[tuple[Node, Body | None, np.ndarray]] = []
        self.colliders: list[pc.Anchor] = []
        for obj in worn_colliders(plan.found, layout):
            plan.attempt(self._read_collider, obj, solid_of)

    def __bool__(self) -> bool:
        return bool(self.colliders or self.is_carried.any())

    def _under(self, obj: Object, bone: str = "") -> Body | None:
        hold = hold_on(self._plan.found, obj, bone)
        return hold.body if hold and hold.body in self._rows else None

    def _read_collider(self, obj: Object, solid_of: Callable[[Object], Solid]) -> None:
        values, solid, node = self._plan.values, solid_of(obj), place_node(obj)
        frame = Frame(solid.middle, values.place(node).stretch * values.timeline.metres_per_unit)
        self.colliders.append(pc.Anchor(obj.name, **read_surface(values, obj, solid, frame)))
        self._worn.append((node, self._under(obj), solid.middle))

    def key(self) -> object:
        """What counts besides the bodies' own motion. It holds no Blender data."""
        start, figures = self._plan.timeline.start, self._plan.figures.values()
        return bool(self) and (
            [self._rows.get(body) for body in self._bodies],
            [(self._rows.get(body), middle.tobytes()) for _, body, middle in self._worn],
            Signature((), pc.Scene(), [*self.colliders]).digest(),
            [figure.influence and figure.influence(start) for figure in figures],
        )

    def at(self, poser: Poser, poses: np.ndarray, frame: float) -> Carried:
        """`poses` are those of the plan's bodies at that frame."""
        values, frame = self._plan.values, max(frame, self._plan.timeline.start)
        shown = changed(*poser.changes(poser.worlds(poses), frame))
        moves: dict[Body | None, np.ndarray] = {None: _UNMOVED}

        def move_of(body: Body | None) -> np.ndarray:
            if body is not None and body not in moves:
                figure, world = self._plan.figures[body], shown[self._rows[body]]
                if not isinstance(body, BoneBody):  # an object's channels count from its parent
                    key, above = figure.place.key, figure.carrier
                    parent = split_sample(values.samples.at(key, frame))[0] if key else None
                    world = (figure.place.parent if parent is None else parent) @ world
                    world = move_of(above if above in self._rows else None) @ world
                moves[body] = world @ np.linalg.pinv(values.world_at(own_node(body), frame))
            return moves[body]

        colliders = np.empty((len(self._worn), 4, 4))
        for world, (node, body, middle) in zip(colliders, self._worn, strict=True):
            world[:] = move_of(body) @ values.world_at(node, frame)
            world[:3, 3] = carry(world, middle)
        return Carried(np.array(list(map(move_of, self._bodies))), colliders)

    def shown_bases(
        self, bases: np.ndarray, moves: np.ndarray, frame: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """From the animated matrices of the trees' bases in their armatures.

        Also gives how each tree is moved against its base, where that stays behind.
        """
        bases, values = bases.copy(), self._plan.values
        shifts = np.tile(_UNMOVED, (len(bases), 1, 1))
        for tree, body in enumerate(self._bodies):
            root = self._layout.springs[tree]
            armature = self._layout.armatures[root.uid]
            if isinstance(body, BoneBody) and body.armature == armature:
                world = values.world_at(place_node(armature), max(frame, values.timeline.start))
                moved = np.linalg.pinv(world) @ moves[tree] @ world @ bases[tree]
                if root.holder == root.base:
                    bases[tree] = moved
                else:
                    shifts[tree] = np.linalg.pinv(bases[tree]) @ moved
        return bases, shifts
