"""Keeps the start pose through edits that leave a displaced body looking the same.

Apply Transform, Set Origin and Transforms to Deltas take the pose shown for the pose modeled. They
are known by their effect: the channels changed, yet the shape stayed where it was.
"""

from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix

from ..bridge import displacement
from ..bridge.rotations import carry
from ..properties.access import has_settings, is_baked, is_link

_PROBES = 4


class Seen(NamedTuple):
    """An object as it was when last posed."""

    obj: Any
    start: Any
    shown: Any
    probes: Any


_repairs: dict[tuple[int, bytes], list[tuple[int, str, Any]]] = {}
"""By object and broken basis. The undo step of the edit was stored before its repair."""


def _shown_world(obj: Any) -> Any:
    frame = displacement.parent_frame(obj, lambda parent: parent.matrix_basis)
    return np.array(frame @ obj.matrix_basis, dtype=np.float64)


def _close(a: Any, b: Any) -> bool:
    return a.shape == b.shape and np.abs(a - b).max() <= 1e-5 * (1 + np.abs(b).max())


def _looks_the_same(seen: Seen, world: Any) -> bool:
    probes = probes_of(seen.obj)
    if not len(probes) or not len(seen.probes):
        return _close(world, seen.shown)
    before = seen.probes @ seen.shown[:3, :3].T + seen.shown[:3, 3]
    return _close(probes @ world[:3, :3].T + world[:3, 3], before)


def probes_of(obj: Any) -> Any:
    """A few points of an object's own data."""
    points: Any = getattr(obj.data, "vertices", ())
    if splines := getattr(obj.data, "splines", ()):
        points = splines[0].bezier_points or splines[0].points
    chosen = range(0, len(points), max(1, len(points) // _PROBES))
    return np.array([points[i].co[:3] for i in chosen])


def _fingerprint(obj: Any) -> tuple[int, bytes]:
    return obj.session_uid, np.array([obj.location, obj.delta_location, obj.scale]).tobytes()


def _apply(objects: dict[int, Any], changes: list[tuple[int, str, Any]]) -> None:
    for uid, path, value in changes:
        if obj := objects.get(uid):
            if path == "matrix_basis":
                displacement.restore(obj)
            head, _, field = path.rpartition(".")
            setattr(obj.path_resolve(head) if head else obj, field, value)


def _points_on(obj: Any, objects: dict[int, Any]) -> list[tuple[Any, str]]:
    """The typed points that are given in an object's own space."""
    found = []
    if has_settings(obj) and obj.springworks.body.use_center_of_mass:
        found.append((obj, "springworks.body.center_of_mass"))
    for other in filter(is_link, objects.values()):
        link = other.springworks.link
        for side in "ab":
            if getattr(link, f"object_{side}") == obj and getattr(link, f"use_point_{side}"):
                found.append((other, f"springworks.link.point_{side}"))
    return found


def _depth(obj: Any) -> int:
    return 1 + _depth(obj.parent) if obj.parent else 0


class Memory:
    """Where objects with no animation started, and where they were last shown."""

    def __init__(self, objects: list[Any], figures: dict[Any, Any]) -> None:
        rows = {obj: row for row, obj in enumerate(figures)}
        self._known = [
            (o, o.session_uid, rows.get(o), _start_world(o), probes_of(o)) for o in objects
        ]
        self.worlds: Any = None  # of the figures, while they are displaced

    def repair(self, scene: Any) -> None:
        objects = {obj.session_uid: obj for obj in scene.objects} if self._known else {}
        last_seen = []
        for obj, uid, row, start, probes in self._known:
            shown = start if row is None or self.worlds is None else self.worlds[row]
            if uid in objects:
                last_seen.append(Seen(obj, start, shown, probes))
        _repair(objects, last_seen)


def _start_world(obj: Any) -> Any:
    return np.array(displacement.parent_frame(obj) @ displacement.own_basis(obj), dtype=np.float64)


def _repair(objects: dict[int, Any], last_seen: list[Seen]) -> None:
    present = [(seen, _shown_world(seen.obj)) for seen in last_seen]
    for seen, world in sorted(present, key=lambda pair: _depth(pair[0].obj)):
        obj = seen.obj
        frame = np.array(displacement.parent_frame(obj), dtype=np.float64)
        own = _start_world(obj)
        untouched = _close(own, seen.start) and _close(world, seen.shown)
        if untouched or is_baked(obj) or not np.isfinite(world).all():
            continue
        if not _looks_the_same(seen, world):
            continue
        changes, into_new_space = [], np.linalg.pinv(world) @ seen.shown
        start = seen.start @ np.linalg.pinv(seen.shown) @ world
        if displacement.is_displaced(obj) and not _close(own, start):
            changes.append(
                (obj.session_uid, "matrix_basis", Matrix((np.linalg.pinv(frame) @ start).tolist()))
            )
        if not _close(world, seen.shown):
            for owner, path in _points_on(obj, objects):
                point = carry(into_new_space, np.array(owner.path_resolve(path)))
                changes.append((owner.session_uid, path, point.tolist()))
        if changes:
            _repairs[_fingerprint(obj)] = changes
            _apply(objects, changes)


def repair_again(scene: Any) -> None:
    """After undo or redo has gone back to the moment between an edit and its repair."""
    if _repairs:
        objects = {obj.session_uid: obj for obj in scene.objects}
        for obj in filter(displacement.is_displaced, objects.values()):
            _apply(objects, _repairs.get(_fingerprint(obj), []))
