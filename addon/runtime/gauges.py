"""Custom properties that hold a link's readouts for as long as drivers read them.

A readout is a getter, which costs nothing until it is asked. But Blender neither knows when it
changes nor calls it safely from a render's thread, where it can leave all writing forbidden. So a
driver that reads one is pointed at a stored copy, which a bake can also key.
"""

from collections.abc import Iterable, Iterator

import bpy
from bpy.types import ID, DriverTarget, Object

from ..properties.access import is_editable, is_link
from ..properties.link import GAUGES
from ..properties.versions import is_newer
from . import recordings

_NAMES = {
    path: name
    for name, key in GAUGES.items()
    for path in (f"springworks.link.{name}", f'["{key}"]')
}


def gauges_of(links: Iterable[Object]) -> list[tuple[Object, str]]:
    return [(obj, name) for obj in links for name, key in GAUGES.items() if key in obj]


def _targets() -> Iterator[tuple[ID, DriverTarget]]:
    """What each driver in the file reads, and the datablock that has the driver."""
    kinds = [p.identifier for p in bpy.data.bl_rna.properties if p.type == "COLLECTION"]
    for block in (block for kind in kinds for block in getattr(bpy.data, kind)):
        for owner in (block, getattr(block, "node_tree", None)):
            if data := getattr(owner, "animation_data", None):
                variables = (v for curve in data.drivers for v in curve.driver.variables)
                yield from ((block, v.targets[0]) for v in variables if v.type == "SINGLE_PROP")


def connect(links: Iterable[Object]) -> bool:
    """Give these links the gauges that are read and no others, and say if that changed any."""
    chosen = {obj for obj in links if is_editable(obj) and is_link(obj) and not is_newer(obj)}
    had, read = set(gauges_of(chosen)), set()
    for block, target in _targets() if chosen else ():
        if target.id in chosen and (name := _NAMES.get(target.data_path)):
            obj, path = target.id, f'["{GAUGES[name]}"]'
            read.add((obj, name))
            if is_new := (obj, name) not in had:
                obj[GAUGES[name]] = 0.0
            if (is_new or target.data_path != path) and is_editable(block):
                target.data_path = path  # which also clears the driver's mark of a bad path
    for obj, name in read:
        recordings.key_gauge(obj, name)
    for obj, name in had - read:
        recordings.stop(obj, f'["{GAUGES[name]}"]')
        del obj[GAUGES[name]]
    return had != read


def write(obj: Object, name: str, value: float) -> None:
    if obj.get(GAUGES[name]) != value:
        obj[GAUGES[name]] = value
        obj.update_tag(refresh={"OBJECT"})
