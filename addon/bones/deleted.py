"""Names the bones that have gone since they were last read. Their settings go with them."""

from collections.abc import Callable, Iterable

from bpy.types import Object

from ..problems import Problem
from ..properties.hooks import hooks


class Deleted:
    def __init__(self, noun: str, watched: Callable[[Object], Iterable[str]]) -> None:
        """`watched` gives the names of the bones of an armature that count."""
        self._noun, self._watched = noun, watched
        self._known: dict[int, list[str]] = {}
        self._gone: dict[tuple[int, str], tuple[str, int]] = {}  # the armature's name, and when

    def look(self, objects: list[Object]) -> None:
        """A bone was renamed if a watched one has a new name. Any new setting ends a message."""
        known, gone, self._known, self._gone = self._known, self._gone, {}, {}
        for obj in (obj for obj in objects if obj.pose):
            uid, names = obj.session_uid, set(obj.pose.bones.keys())
            before, self._known[uid] = known.get(uid, []), list(self._watched(obj))
            lost = [name for name in before if name not in names]
            if len(set(self._known[uid]) - set(before)) >= len(lost):
                lost = []
            lost += [n for (u, n), (_, when) in gone.items() if u == uid and when == hooks.edits]
            self._gone |= {(uid, n): (obj.name, hooks.edits) for n in lost if n not in names}

    def problems(self, fix: str) -> list[Problem]:
        return [
            Problem(uid, f'{self._noun} "{bone}" of "{name}" was deleted. {fix}.', blocking=False)
            for (uid, bone), (name, _) in self._gone.items()
        ]
