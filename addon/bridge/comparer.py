"""Notices edits to what some nodes depend on, at a cost that playback can bear.

Comparing every key of a character takes many times as long as playing it. So while frames follow
each other, only objects' own values and a few curves in turn are compared. Everything is compared
at a jump and at a frame that is shown again, and all keys when Blender has copied an action anew.
"""

from collections.abc import Iterable
from itertools import count, islice

import bpy
from bpy.types import ID, Depsgraph

from ..compat import curves_in, curves_of
from .animation import animated_paths, drivers_of, hides_animation, keyed_curves, strips_of
from .dependencies import Node, Part, acting_on
from .digests import animation_digest, by_owner, curve_digest, own_digest, plain

_FEW_CURVES = 40  # up to here, all are compared at every frame
_CURVES_IN_TURN = 2
_STAMP = "springworks_stamp"
_stamps = count()


def _is_playing() -> bool:
    manager = bpy.context.window_manager
    windows = manager.windows if manager and not bpy.app.background else ()
    return any(window.screen.is_animation_playing for window in windows)


def _is_unposed(owner: ID) -> bool:
    """Blender does not pose an armature in Edit Mode, so samples from then are of no use later."""
    return getattr(getattr(owner, "data", None), "id_type", "") == "ARMATURE" and (
        owner.data.is_editmode  # pyright: ignore[reportAttributeAccessIssue]
    )


def _stamp(action: ID, graph: Depsgraph) -> int | None:
    """Tells one evaluated copy of an action from the next, which Blender makes after any edit.

    The graph itself reports an action that plays as updated at every frame.
    """
    copy = action.evaluated_get(graph)
    if not copy.is_evaluated:
        return None
    if _STAMP not in copy:
        copy[_STAMP] = next(_stamps)
    return copy[_STAMP]


class _Owner:
    """One datablock and its nodes."""

    def __init__(self, owner: ID, nodes: list[Node]) -> None:
        self._owner, self._nodes, self._turn = owner, nodes, 0
        self._plain_nodes = [node for node in nodes if node.part is not Part.BONE]
        self._animated = animated_paths(owner)
        self._count = sum(map(len, self._tables()))
        self._curves: dict[int, object] = {}
        if self._count > _FEW_CURVES:
            every = [curve for table in self._tables() for curve in table]
            acting = set(acting_on(nodes, every))
            self._curves = {i: curve_digest(c) for i, c in enumerate(every) if c in acting}
        self._numbers = list(self._curves)
        self._stamps: list[int | None] | None = None
        self._outline = self._read_outline()

    def _tables(self) -> list:
        """Collections, which are quick to count. A curve can be freed under a reference."""
        owner, data = self._owner, getattr(self._owner, "animation_data", None)
        if data is None:
            return []
        record = owner.springworks.bake if hides_animation(owner) else None  # pyright: ignore
        own = curves_in(record.action, record.slot) if record else curves_of(data)
        return [own, *map(curves_of, strips_of(data)), data.drivers]

    def _animation(self) -> object:
        owner, nodes = self._owner, self._nodes
        curves, drivers = (acting_on(nodes, find(owner)) for find in (keyed_curves, drivers_of))
        return animation_digest(owner, curves, drivers)

    def values(self) -> object:
        animated = animated_paths(self._owner)
        own = [(node.part, node.name, own_digest(node, animated)) for node in self._nodes]
        return self._owner.session_uid, own, animated, _is_unposed(self._owner)

    def key(self) -> tuple[object, object]:
        return self.values(), self._animation()

    def _read_outline(self) -> object:
        owner = self._owner
        data, pose = getattr(owner, "animation_data", None), getattr(owner, "pose", None)
        strips = [(s.frame_start, s.frame_end) for s in strips_of(data)] if data else ()
        return (
            pose and (pose.bones.keys(), _is_unposed(owner)),
            data and (plain(data.action), strips, list(map(len, self._tables()))),
            [own_digest(node, self._animated) for node in self._plain_nodes],
            self._count <= _FEW_CURVES and self._animation(),
        )

    def keys_changed(self, graph: Depsgraph) -> bool:
        data = getattr(self._owner, "animation_data", None)
        if data is None or not self._curves:
            return False
        actions = [holder.action for holder in (data, *strips_of(data)) if holder.action]
        last, self._stamps = self._stamps, [_stamp(action, graph) for action in actions]
        if last == self._stamps:
            return False
        every = [curve for table in self._tables() for curve in table]
        return len(every) != self._count or any(
            curve_digest(every[number]) != digest for number, digest in self._curves.items()
        )

    def looks_changed(self) -> bool:
        if self._read_outline() != self._outline:
            return True
        tables = self._tables() if self._numbers else []
        for _ in islice(self._numbers, _CURVES_IN_TURN):
            self._turn = (self._turn + 1) % len(self._numbers)
            number = index = self._numbers[self._turn]
            for table in tables:
                if index < len(table):
                    if curve_digest(table[index]) != self._curves[number]:
                        return True
                    break
                index -= len(table)
        return False


class Comparer:
    def __init__(self, nodes: Iterable[Node], frame: float | None = None) -> None:
        self._nodes = by_owner(nodes)
        self._owners = [_Owner(*item) for item in self._nodes.items()]
        self.key = [owner.key() for owner in self._owners]  # holds no reference to Blender's data
        self._frame = frame

    def values_changed(self) -> bool:
        """All but keys and drivers."""
        return [owner.values() for owner in self._owners] != [values for values, _ in self.key]

    def keys_changed(self, graph: Depsgraph) -> bool:
        """Those of large actions, once a graph has been evaluated."""
        return any(owner.keys_changed(graph) for owner in self._owners)

    def has_changed(self, frame: float) -> bool:
        last, self._frame = self._frame, frame
        plays = last is not None and frame != last and (0 < frame - last <= 1 or _is_playing())
        try:
            if any(owner.looks_changed() for owner in self._owners):
                self._owners = [_Owner(*item) for item in self._nodes.items()]
            elif plays:
                return False
            return [owner.key() for owner in self._owners] != self.key
        except ReferenceError:
            return True
