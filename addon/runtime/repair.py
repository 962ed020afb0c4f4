"""Keeps the start pose through edits that leave a displaced body looking the same.

Apply Transform, Set Origin and Transforms to Deltas take the pose shown for the pose modeled. They
are known by their effect: the channels changed, yet the shape stayed where it was.
"""

from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, Object, Scene
from mathutils import Matrix

from ..bridge import displacement
from ..bridge.animation import POSE_PATHS, animated_paths
from ..bridge.displacement import as_array, as_arrays
from ..bridge.plan import Plan
from ..bridge.posing import changed
from ..bridge.rotations import carry
from ..problems import Problem
from ..properties.access import has_settings, is_baked, is_link, is_rope

Array = np.ndarray
Change = tuple[int, str, object]  # an object, a path in it, and the value to write there

_PROBES = 4
_UNMOVED = np.eye(4)

_repairs: dict[tuple[int, bytes], list[Change]] = {}
"""By object and broken basis. The undo step of the edit was stored before its repair."""


class _Known(NamedTuple):
    """A still object is compared in the world, and any other in its parent's space."""

    obj: Object
    uid: int
    row: int | None  # among the posed bodies
    is_still: bool
    start: Array
    shown: Array
    probes: Array


def _frame(obj: Object, is_still: bool, shown: bool) -> Array:
    if not (is_still and obj.parent):
        return _UNMOVED
    basis_of = (lambda parent: parent.matrix_basis) if shown else displacement.own_basis
    return as_array(displacement.parent_frame(obj, basis_of))


def _own(obj: Object, is_still: bool) -> Array:
    return _frame(obj, is_still, shown=False) @ as_array(displacement.own_basis(obj))


def _probes_of(obj: Object) -> Array:
    """A few points of an object's own data."""
    points: Any = getattr(obj.data, "vertices", ())
    if splines := getattr(obj.data, "splines", ()):
        points = splines[0].bezier_points or splines[0].points
    chosen = range(0, len(points), max(1, len(points) // _PROBES))
    return np.array([points[i].co[:3] for i in chosen])


def _close(a: Array, b: Array) -> bool:
    if a.shape != b.shape:
        return False
    return a.tobytes() == b.tobytes() or np.abs(a - b).max() <= 1e-5 * (1 + np.abs(b).max())


def _looks_the_same(known: _Known, before: Array, now: Array) -> bool:
    probes = _probes_of(known.obj)
    if not len(probes) or not len(known.probes):
        return _close(now, before)
    return _close(
        probes @ now[:3, :3].T + now[:3, 3], known.probes @ before[:3, :3].T + before[:3, 3]
    )


def _fingerprint(obj: Object) -> tuple[int, bytes]:
    return obj.session_uid, np.array([obj.location, obj.delta_location, obj.scale]).tobytes()


def _apply(objects: dict[int, Object], changes: list[Change]) -> None:
    for uid, path, value in changes:
        if obj := objects.get(uid):
            if path == "matrix_basis":
                displacement.restore(obj)
            head, _, field = path.rpartition(".")
            setattr(obj.path_resolve(head) if head else obj, field, value)


def _moved_points(obj: Object, objects: dict[int, Object], into_new_space: Array) -> list[Change]:
    """For the typed points and axes that are given in an object's own space."""
    found = []
    if has_settings(obj) and obj.springworks.body.use_center_of_mass:
        found.append((obj, "springworks.body.center_of_mass"))
    for other in filter(is_link, objects.values()):
        link = other.springworks.link
        for side in "ab":
            if getattr(link, f"object_{side}") == obj and getattr(link, f"use_point_{side}"):
                found.append((other, f"springworks.link.point_{side}"))
    turned = []
    for other in filter(is_rope, objects.values()):
        for point in (point for point in other.springworks.rope.points if point.object == obj):
            found += [(other, point.path_from_id("point"))] * point.use_point
            axis = into_new_space[:3, :3] @ point.axis
            axis = (axis / (np.linalg.norm(axis) or 1.0)).tolist()
            turned += [(other.session_uid, point.path_from_id("axis"), axis)] * point.use_wheel
    return turned + [
        (
            owner.session_uid,
            path,
            carry(into_new_space, np.array(owner.path_resolve(path))).tolist(),
        )
        for owner, path in found
    ]


def _all_shown(objects: list[Object], still: Container[Object]) -> Array:
    shown = as_arrays([obj.matrix_basis for obj in objects])
    for row, obj in enumerate(objects):
        if obj.parent and obj in still:
            shown[row] = _frame(obj, True, shown=True) @ shown[row]
    return shown


def _depth(obj: Object) -> int:
    return 1 + _depth(obj.parent) if obj.parent else 0


def _known_in(plan: Plan) -> list[_Known]:
    found, rows = plan.found, {obj: row for row, obj in enumerate(plan.figures)}
    still, probes, known = found.still, dict[ID | None, Array](), []
    placed = sorted((obj for obj in found.members if obj in still or obj in rows), key=_depth)
    for obj, shown in zip(placed, _all_shown(placed, still), strict=True):
        if (data := obj.data) not in probes:
            probes[data] = _probes_of(obj)
        row, is_still = rows.get(obj), obj in still
        start = plan.figures[obj].place.world if is_still and obj in rows else _own(obj, is_still)
        known.append(_Known(obj, obj.session_uid, row, is_still, start, shown, probes[data]))
    return known


class Memory:
    """Where objects started, and where they were last shown."""

    def __init__(self, plan: Plan | None = None) -> None:
        self._known = _known_in(plan) if plan else []
        # While bodies are displaced: their world matrices, and what `Poser.changes` gave.
        self.shown: tuple[Array, Array, Array, Array] | None = None

    def _before(self, known: _Known) -> tuple[Array, Array] | None:
        """The matrix that the user had modeled, and the one shown."""
        if known.row is None or self.shown is None:
            return (known.start, known.shown) if known.is_still else None
        world, basis, shift, turn = (table[known.row] for table in self.shown)
        if known.is_still:
            return known.start, world
        return basis, changed(basis, shift, turn)

    def repair(self, scene: Scene) -> list[Problem]:
        """Mend what can be, parents first, and return what cannot."""
        objects = {obj.session_uid: obj for obj in scene.objects} if self._known else {}
        present = {
            known.obj: (known, *before)
            for known in self._known
            if known.uid in objects and not is_baked(known.obj) and (before := self._before(known))
        }
        problems, still = [], {obj for obj, (known, *_) in present.items() if known.is_still}
        matrices = _all_shown(list(present), still)
        for (known, start, shown), now in zip(present.values(), matrices, strict=True):
            obj, own = known.obj, _own(known.obj, known.is_still)
            untouched = _close(own, start) and _close(now, shown)
            if untouched or not np.isfinite(now).all() or not _looks_the_same(known, shown, now):
                continue
            changes, into_new_space = [], np.linalg.pinv(now) @ shown
            wanted = start @ np.linalg.pinv(into_new_space)
            if displacement.is_displaced(obj) and not _close(own, wanted):
                basis = np.linalg.pinv(_frame(obj, known.is_still, False)) @ wanted
                changes.append((known.uid, "matrix_basis", Matrix(basis.tolist())))
                if any(path in animated_paths(obj) for path in POSE_PATHS):
                    message = (
                        f'Body "{obj.name}" had a transform applied in mid-run, which its keys do '
                        "not follow, so its start has moved. Undo, and apply it at the start frame."
                    )
                    problems.append(Problem(known.uid, message, blocking=False))
            if not _close(now, shown):
                changes += _moved_points(obj, objects, into_new_space)
            if changes:
                _repairs[_fingerprint(obj)] = changes
                _apply(objects, changes)
        return problems


def repair_again(scene: Scene) -> None:
    """After undo or redo has gone back to the moment between an edit and its repair."""
    if _repairs:
        objects = {obj.session_uid: obj for obj in scene.objects}
        for obj in filter(displacement.is_displaced, objects.values()):
            _apply(objects, _repairs.get(_fingerprint(obj), []))
