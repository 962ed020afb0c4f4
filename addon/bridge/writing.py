"""Writes the delta channels of many objects, quickly enough for every frame."""

from collections import deque
from itertools import compress, repeat

import bpy
import numpy as np
from bpy.types import Object

from .digests import bulk
from .evaluation import on_main_thread
from .values import Array

_FEW = 50  # objects are quicker one by one
_SHARE = 0.3  # of the file's objects, likewise


def _set_channels(objects: list[Object], channels: dict[str, Array]) -> None:
    """An object's second write costs half as much if it follows the first at once."""
    # A list for each object would keep the garbage collector busy; `zip` reuses one tuple.
    writes = [
        map(setattr, objects, repeat(path), zip(*values.T.tolist(), strict=True))
        for path, values in channels.items()
    ]
    deque(zip(*writes, strict=True), maxlen=0)


class Writer:
    """Writes only what has changed, since each write has Blender evaluate the object again."""

    def __init__(self, objects: list[Object]) -> None:
        self.objects = objects
        self.written: dict[str, Array] = {}
        self._uids = np.array([obj.session_uid for obj in objects], np.int32)

    def _set_in_bulk(self, chosen: Array, path: str) -> None:
        """Blender does not notice this. The file's other objects get the values that they have."""
        everything, values = bpy.data.objects, self.written[path]
        listed = bulk(everything, "session_uid", 1, np.int32).ravel()
        order = np.argsort(listed, kind="stable")
        whole = bulk(everything, path, values.shape[1])
        whole[order[np.searchsorted(listed, self._uids[chosen], sorter=order)]] = values[chosen]
        everything.foreach_set(path, whole.ravel())

    def write(self, channels: dict[str, Array]) -> None:
        """Where many objects change, only the first channel is written one by one."""
        changed = np.zeros(len(self.objects), dtype=int)  # a bit for each channel
        for bit, (path, wanted) in enumerate(channels.items()):
            wanted, before = wanted.astype(np.float32), self.written.get(path, np.nan)
            self.written[path] = wanted
            changed |= (wanted != before).any(axis=1) << bit
        count = np.count_nonzero(changed > 1)
        if count > _FEW and count > _SHARE * len(bpy.data.objects) and on_main_thread():
            for path in list(channels)[1:]:
                self._set_in_bulk(changed > 1, path)
            changed = np.minimum(changed, 1)
        for bits in range(1, 1 << len(channels)):
            if (rows := changed == bits).any():
                paths = [path for bit, path in enumerate(channels) if bits >> bit & 1]
                values = {path: self.written[path][rows] for path in paths}
                _set_channels(list(compress(self.objects, rows.tolist())), values)
