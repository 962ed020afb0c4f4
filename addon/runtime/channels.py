"""Reads a scene's objects and their transform channels, quickly enough for every frame."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Object, Scene, bpy_prop_collection

from ..bridge.digests import bulk

MODE = "rotation_mode"
FEW = 50  # objects: up to here, reading them one by one is quicker than in bulk


def _uids_of(objects: bpy_prop_collection) -> np.ndarray:
    return bulk(objects, "session_uid", 1, np.int32).ravel()


def members_of(scene: Scene) -> bytes:
    """Collection by collection takes half the time, unless there are many of them."""
    top, is_few = scene.collection, len(bpy.data.collections) <= FEW
    owners = (top, *top.children_recursive) if is_few else (scene,)
    return b"".join(_uids_of(owner.objects).tobytes() for owner in owners)


class Channels:
    """Many are read in bulk, from the file's list of objects or from the scene's.

    A pass over the scene's takes twice as long for each object, as it sorts out doubles.
    `Collection.all_objects` does not, but building it takes a time that grows with the square.
    """

    def __init__(self, scene: Scene, objects: list[Object]) -> None:
        self._objects = objects
        self._uids = np.array([obj.session_uid for obj in objects], np.int32)
        self._is_bulk = len(objects) > FEW
        self._in_scene = (
            self._is_bulk
            and 2 * len(own := _uids_of(scene.objects)) < len(bpy.data.objects)
            and np.isin(self._uids, own).all()
        )
        self._order, self._rows = b"", np.zeros(0, int)

    def _find_rows(self, listed: np.ndarray) -> None:
        """The file's list is sorted by name, so a new name moves objects in it."""
        if listed.tobytes() != self._order:
            if not np.isin(self._uids, listed).all():
                raise ReferenceError("an object has been removed")
            order = np.argsort(listed)
            self._rows = order[np.searchsorted(listed, self._uids, sorter=order)]
            self._order = listed.tobytes()

    def read(self, scene: Scene, paths: Iterable[str]) -> dict[str, np.ndarray]:
        """A row for each object."""
        if not self._is_bulk:
            return {path: self._one_by_one(path) for path in paths}
        source, found = scene.objects if self._in_scene else bpy.data.objects, {}
        self._find_rows(listed := _uids_of(source))
        for path in paths:
            width = 1 if path == MODE else len(getattr(self._objects[0], path))
            values = np.empty((len(listed), width), np.int32 if path == MODE else np.float32)
            source.foreach_get(path, values.ravel())
            found[path] = values.take(self._rows, axis=0)
        return found

    def _one_by_one(self, path: str) -> np.ndarray:
        values = [getattr(obj, path)[:] for obj in self._objects]
        return np.array(values, str if path == MODE else np.float32)
