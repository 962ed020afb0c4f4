"""Keeps the settings that were made on a library override.

Blender saves what differs from the linked original, and from 5.0 on it cannot compare a group that
the original lacks. So the original is given the same groups, empty and only in memory.
"""

from collections.abc import Iterable

from bpy.types import Object, PoseBone, PropertyGroup

from ..properties.access import has_settings


def _match_groups(own: PropertyGroup, original: PropertyGroup) -> None:
    for name in own.keys():  # noqa: SIM118  # a group is no dictionary
        if isinstance(group := getattr(own, name, None), PropertyGroup):
            _match_groups(group, getattr(original, name))


def _match(own: Object | PoseBone, original: Object | PoseBone | None) -> None:
    if original is not None and has_settings(own):
        _match_groups(own.springworks, original.springworks)


def keep_overrides(objects: Iterable[Object]) -> None:
    for obj in objects:
        original = obj.override_library and obj.override_library.reference
        if isinstance(original, Object):
            _match(obj, original)
            for bone in obj.pose.bones if obj.pose and original.pose else ():
                _match(bone, original.pose.bones.get(bone.name))
