"""Which link and bodies the graphs and paths are about."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..properties.access import is_joint
from .rig import Rig

MOST_PATHS = 32


class Subject(NamedTuple):
    """Numbers in the plan's order."""

    link: int | None
    body: int | None
    is_link: bool  # the user picked the link, and the body follows from it


def _moved_by(rig: Rig, link: int) -> int | None:
    a, b = rig.link_bodies[link].tolist()
    return b if b >= 0 else a if a >= 0 else None


def _subject(rig: Rig, obj: Object) -> Subject | None:
    uid = obj.session_uid
    if uid in rig.links:
        return Subject(rig.links[uid], _moved_by(rig, rig.links[uid]), True)
    if is_joint(obj):
        ends = filter(None, (obj.springworks.joint.object_b, obj.springworks.joint.object_a))
        return next((_subject(rig, end) for end in ends if end.session_uid in rig.bodies), None)
    held = np.flatnonzero((rig.place_uids[rig.link_places] == uid).any(axis=1))
    link = int(held[0]) if len(held) else None
    if uid in rig.bodies:
        return Subject(link, rig.bodies[uid], False)
    if link is not None:
        return Subject(link, _moved_by(rig, link), True)
    return obj.parent and _subject(rig, obj.parent)


def subject_of(rig: Rig, active: Object | None) -> Subject:
    """The active object and what it is tied to, or else the scene's first link or body."""
    if active is not None and (found := _subject(rig, active)):
        return found
    if rig.links:
        return Subject(0, _moved_by(rig, 0), True)
    return Subject(None, 0 if rig.bodies else None, False)


def joint_of(joints: list[Object], active: Object | None) -> Object | None:
    """The active joint, else one that holds the active object, else the scene's first."""
    if active in joints:
        return active
    for end in ("object_b", "object_a"):
        for obj in joints:
            if getattr(obj.springworks.joint, end) == active:
                return obj
    return joints[0] if joints else None


def traced_bodies(rig: Rig, active: Object, selected: list[Object]) -> list[int]:
    subjects = [subject_of(rig, active), *(_subject(rig, obj) for obj in selected[:MOST_PATHS])]
    bodies = [subject.body for subject in subjects if subject and subject.body is not None]
    return list(dict.fromkeys(bodies))[:MOST_PATHS]
