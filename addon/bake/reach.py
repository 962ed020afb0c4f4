"""Which objects could change the motion of chosen bodies."""

from collections.abc import Iterable, Iterator

from bpy.types import Object, Scene

from ..properties.access import is_coupling, is_joint, is_rope, role_of, tie_of


def _joined_by(obj: Object) -> list[Object | None]:
    if is_rope(obj):
        return [point.object for point in obj.springworks.rope.points]
    if is_coupling(obj):
        return [obj.springworks.coupling.joint_a, obj.springworks.coupling.joint_b]
    return [tie.object_a, tie.object_b] if (tie := tie_of(obj)) else []


def _influences(scene: Scene) -> Iterator[tuple[object, object]]:
    """Pairs of which the first is moved by the second. A number stands for a collision group."""
    for obj in scene.objects:
        for other in (obj.parent, *_joined_by(obj)):
            if other is not None:
                yield obj, other
                can_move = role_of(other) == "DYNAMIC" or other.parent or other.type == "ARMATURE"
                if can_move or is_joint(other):
                    yield other, obj
        if role_of(obj) != "NONE" and (body := obj.springworks.body).collision_shape != "NONE":
            for group in (n for n, is_in in enumerate(body.collision_groups[:]) if is_in):
                yield group, obj
                if body.role == "DYNAMIC":
                    yield obj, group


def affecting(scene: Scene, chosen: Iterable[Object]) -> set[int]:
    """Their `session_uid`s, with 0 for the scene."""
    sources: dict[object, list[object]] = {}
    for moved, source in _influences(scene):
        sources.setdefault(moved, []).append(source)
    found: set[object] = set()
    waiting: list[object] = list(chosen)
    while waiting:
        if (item := waiting.pop()) not in found:
            found.add(item)
            waiting += sources.get(item, [])
    return {0, *(item.session_uid for item in found if isinstance(item, Object))}
