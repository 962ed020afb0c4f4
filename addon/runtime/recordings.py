"""What a bake keeps of a link: its readouts, and the state of its look.

The whole table is packed into the link's settings. What must play without the extension becomes
drivers whose curves have keys, so that the link's own action is never touched. They read a clock
that is keyed with the poses of one of its bodies, so that they follow when those keys are moved.
"""

import base64
import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..bridge.values import Array
from ..compat import curves_of, node_input, node_input_path
from ..properties.access import has_settings, is_editable, role_of, tie_of
from ..properties.link import GAUGES, LinkSettings
from ..properties.loads import LOAD_GAUGES
from ..visuals import modifiers
from ..visuals.states import COLUMNS
from ..visuals.styles import SOCKETS

_CONSTANT, _LINEAR = 0, 1  # the numbers of those interpolations
CLOCK = "Springworks Clock"  # the custom property of a body that holds the frame of its bake
_FRAME, _BAKED_FRAME = "frame", "baked_frame"  # expressions that need no Python


class Recording(NamedTuple):
    kind: str
    frames: Array
    lengths: Array  # in Blender units or radians
    tensions: Array
    states: Array  # a row for each of `COLUMNS`

    @property
    def headings(self) -> Array:
        return self.states[:3].T

    @property
    def measures(self) -> Array:
        return self.states[3]

    @property
    def broken(self) -> Array:
        return self.states[4] > 0

    def readout(self, name: str) -> Array:
        return self.tensions if name == "tension" else self.lengths


@lru_cache(maxsize=64)
def _unpack(packed: str) -> Recording:
    kind, _, numbers = packed.partition(" ")
    table = np.frombuffer(zlib.decompress(base64.b64decode(numbers)), "<f4")
    table = table.reshape(3 + len(COLUMNS), -1)
    return Recording(kind, table[0], table[1], table[2], table[3:])


def recording_of(obj: Object) -> Recording | None:
    packed = obj.springworks.link.recording
    return _unpack(packed) if packed else None


def is_in(link: LinkSettings) -> bool:
    return link.is_property_set("recording")


def is_recorded(obj: Object) -> bool:
    return has_settings(obj) and is_in(obj.springworks.link)


def record(obj: Object, frames: Array, columns: Array) -> None:
    """`columns` has a row for each frame: the length, the tension and the state."""
    table = np.vstack([frames, columns.T]).astype("<f4")
    link = obj.springworks.link
    link.recording = f"{link.kind} {base64.b64encode(zlib.compress(table.tobytes(), 1)).decode()}"


def clock_of(obj: Object) -> Object | None:
    """The body that has a clock, at one of a tie's ends or else the object itself."""
    tie = tie_of(obj)
    for end in (tie.object_b, tie.object_a) if tie else (obj,):
        while end is not None and role_of(end) != "DYNAMIC":
            end = end.parent
        if end is not None and CLOCK in end:
            return end
    return None


def play(obj: Object, path: str, index: int, frames: Array, values: Array, smooth: bool) -> None:
    drivers = (obj.animation_data or obj.animation_data_create()).drivers
    if drivers.find(path, index=index):
        return
    curve = drivers.new(path, index=index)
    curve.driver.type, curve.driver.expression, curve.extrapolation = "SCRIPTED", _FRAME, "CONSTANT"
    if body := clock_of(obj):
        variable = curve.driver.variables.new()
        variable.name = curve.driver.expression = _BAKED_FRAME
        variable.targets[0].id, variable.targets[0].data_path = body, f'["{CLOCK}"]'
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    kept = np.append(True, smooth | (values[1:] != values[:-1]))
    keys, count = curve.keyframe_points, int(kept.sum())
    keys.clear()
    keys.add(count)
    points = np.column_stack([frames[kept], values[kept]])
    if obj.override_library is None:
        keys.foreach_set("co", points.ravel())
        keys.foreach_set(
            "interpolation", np.full(count, _LINEAR if smooth else _CONSTANT, np.int32)
        )
    else:  # where writing in bulk does nothing
        for key, point in zip(keys, points.tolist(), strict=True):
            key.co, key.interpolation = point, "LINEAR" if smooth else "CONSTANT"
    curve.update()


def stop(obj: Object, *prefixes: str) -> None:
    if data := obj.animation_data:
        ours = [
            curve
            for curve in data.drivers
            if curve.data_path.startswith(prefixes)
            and curve.driver.expression in (_FRAME, _BAKED_FRAME)
        ]
        for curve in ours:
            data.drivers.remove(curve)
        if ours and not (data.action or data.drivers or data.nla_tracks):
            obj.animation_data_clear()


def key_look(obj: Object) -> None:
    """Have the nodes play those numbers that leave the state of the start, which they hold now."""
    look = modifiers.look_of(obj)
    if not (look and look.show_viewport and (found := recording_of(obj))):
        return stop(obj, modifiers.LOOK_PATH)
    for (name, index), values in zip(COLUMNS, found.states, strict=True):
        path, start = node_input_path(look, SOCKETS[name]), node_input(look, SOCKETS[name])
        if name != "Broken" and found.kind != obj.springworks.link.kind:
            stop(obj, path)
        elif (values != (start[index] if name == "Heading" else start)).any():
            play(obj, path, index, found.frames, values, smooth=name == "Measure")


def key_gauge(obj: Object, name: str) -> None:
    if found := recording_of(obj):
        play(obj, f'["{GAUGES[name]}"]', 0, found.frames, found.readout(name), smooth=True)


def key_load(obj: Object, name: str, frames: Array, values: Array) -> None:
    """`values` has a column for each component."""
    stop(obj, path := f'["{LOAD_GAUGES[name]}"]')
    for index, column in enumerate(values.T):
        play(obj, path, index, frames, column, smooth=True)


def has_keyed_load(obj: Object, name: str) -> bool:
    return bool(obj.animation_data and obj.animation_data.drivers.find(f'["{LOAD_GAUGES[name]}"]'))


def free_loads(objects: Iterable[Object]) -> None:
    paths = [f'["{key}"]' for key in LOAD_GAUGES.values()]
    for obj in filter(is_editable, objects):
        stop(obj, *paths)


def readout_at(obj: Object, name: str, frame: float) -> float | None:
    """Of a recorded link. The clock is read from its keys, since it may not be evaluated yet."""
    if (found := recording_of(obj)) is None:
        return None
    body = clock_of(obj)
    for curve in curves_of(body.animation_data) if body and body.animation_data else ():
        if curve.data_path == f'["{CLOCK}"]':
            frame = curve.evaluate(frame)
    return float(np.interp(frame, found.frames, found.readout(name)))


def free(links: list[Object]) -> None:
    for obj in filter(is_editable, links):
        stop(obj, modifiers.LOOK_PATH, *(f'["{key}"]' for key in GAUGES.values()))
        obj.springworks.link.property_unset("recording")
