"""Custom properties that hold readouts for as long as drivers read them.

A readout is a getter, which costs nothing until it is asked. But Blender neither knows when it
changes nor calls it safely from a render's thread, where it can leave all writing forbidden. So a
driver that reads one is pointed at a stored copy, which a bake can also key.
"""

import re
from collections.abc import Iterable, Iterator

import bpy
from bpy.types import ID, DriverTarget, Object

from ..properties.access import has_settings, is_editable, is_link
from ..properties.link import GAUGES
from ..properties.loads import LOAD_GAUGES, LOADS
from ..properties.versions import is_newer
from . import recordings

_KEYS = GAUGES | LOAD_GAUGES
_STORED = set(_KEYS.values())
_NAMES = {
    **{f'["{key}"]': name for name, key in _KEYS.items()},
    **{f"springworks.link.{name}": name for name in GAUGES},
    **{f"springworks.loads.{name}": name for name in LOADS},
    **{f"springworks.joint.{name}": name for name in ("reaction_force", "reaction_torque")},
}
_PATH = re.compile(r"(.*?)(?:\[([012])\]|\.([xyz]))?", re.DOTALL)


def zero(name: str) -> float | list[float]:
    return [0.0] * 3 if name in LOADS and LOADS[name].is_vector else 0.0


def gauges_of(objects: Iterable[Object]) -> list[tuple[Object, str]]:
    holders = (obj for obj in objects if not _STORED.isdisjoint(obj.keys()))
    return [(obj, name) for obj in holders for name, key in _KEYS.items() if key in obj]


def live_gauges(objects: Iterable[Object]) -> list[tuple[Object, str]]:
    """Those that no bake plays."""
    return [
        (obj, name)
        for obj, name in gauges_of(objects)
        if not (
            recordings.has_keyed_load(obj, name) if name in LOADS else recordings.is_recorded(obj)
        )
    ]


def _read_by(target: DriverTarget) -> tuple[str, str]:
    """The name of the readout, if it is one, and the path that reads its gauge."""
    match = _PATH.fullmatch(target.data_path)
    if not match or not (name := _NAMES.get(match[1])) or not (name in LOADS or is_link(target.id)):
        return "", ""
    index = match[2] or (match[3] and str("xyz".index(match[3])))
    return name, f'["{_KEYS[name]}"]' + (f"[{index}]" if index else "")


def _targets() -> Iterator[tuple[ID, DriverTarget]]:
    """What each driver in the file reads, and the datablock that has the driver."""
    kinds = [p.identifier for p in bpy.data.bl_rna.properties if p.type == "COLLECTION"]
    for block in (block for kind in kinds for block in getattr(bpy.data, kind)):
        for owner in (block, getattr(block, "node_tree", None)):
            if data := getattr(owner, "animation_data", None):
                variables = (v for curve in data.drivers for v in curve.driver.variables)
                yield from ((block, v.targets[0]) for v in variables if v.type == "SINGLE_PROP")


def connect(objects: Iterable[Object]) -> bool:
    """Give these the gauges that are read and no others, and say if that changed any."""
    chosen = {
        obj for obj in objects if is_editable(obj) and has_settings(obj) and not is_newer(obj)
    }
    had, read = set(gauges_of(chosen)), set()
    for block, target in _targets() if chosen else ():
        name, path = _read_by(target) if target.id in chosen else ("", "")
        if name and isinstance(target.id, Object):
            read.add(gauge := (target.id, name))
            if is_new := gauge not in had:
                target.id[_KEYS[name]] = zero(name)
            if (is_new or target.data_path != path) and is_editable(block):
                target.data_path = path  # which also clears the driver's mark of a bad path
    for obj, name in read:
        if name in GAUGES:
            recordings.key_gauge(obj, name)
    for obj, name in had - read:
        recordings.stop(obj, f'["{_KEYS[name]}"]')
        del obj[_KEYS[name]]
    return had != read


def write(obj: Object, name: str, value: float | list[float] | None) -> None:
    known, value = obj.get(_KEYS[name]), value or zero(name)
    if (known.to_list() if hasattr(known, "to_list") else known) != value:
        obj[_KEYS[name]] = value
        obj.update_tag(refresh={"OBJECT"})
