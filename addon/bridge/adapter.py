"""A body is an object or a bone. This is where the two differ, short of showing and baking them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Matrix

from ..properties.access import has_settings, role_of
from ..properties.versions import is_newer

if TYPE_CHECKING:
    from ..properties import BoneSettings

_UID_BITS = 32


@dataclass(frozen=True)
class BoneBody:
    """A bone with the members of an object that the simulation reads. Its space is the bone's."""

    armature: Object
    bone: str
    session_uid: int  # the armature's, with the bone's number above it

    parent = None  # the bone above moves its animation, but not the body
    animation_data = None  # its keys are the armature's

    @property
    def pose_bone(self) -> PoseBone:
        return self.armature.pose.bones[self.bone]

    @property
    def name(self) -> str:
        return f"{self.armature.name}: {self.bone}"

    @property
    def springworks(self) -> BoneSettings:
        return self.pose_bone.springworks

    @property
    def matrix_world(self) -> Matrix:
        """A redraw may come between the loss of a bone and the next reading."""
        bone = self.armature.pose.bones.get(self.bone)
        return self.armature.matrix_world @ (bone.matrix if bone else Matrix())

    @property
    def rod(self) -> tuple[np.ndarray, float]:
        """The two ends and the radius of what it weighs and collides as."""
        settings, length = self.springworks, self.pose_bone.bone.length
        ends = (
            (settings.end_a, settings.end_b) if settings.use_ends else ((0, 0, 0), (0, length, 0))
        )
        return np.array(ends, dtype=float), settings.radius or length / 10

    def is_property_set(self, name: str) -> bool:
        return self.pose_bone.is_property_set(name)

    def select_get(self) -> bool:
        return self.armature.select_get()


Body = Object | BoneBody


def bone_at(obj: Object, bone: str) -> BoneBody:
    return BoneBody(obj, bone, obj.session_uid + (obj.pose.bones.find(bone) + 1 << _UID_BITS))


def bone_bodies(obj: Object) -> list[BoneBody]:
    bones = obj.pose.bones if obj.pose and not (has_settings(obj) and is_newer(obj)) else ()
    return [bone_at(obj, bone.name) for bone in bones if role_of(bone) == "DYNAMIC"]


def owner_of(body: Body) -> Object:
    """The datablock that holds a body's settings and keys."""
    return body.armature if isinstance(body, BoneBody) else body


def owner_uid(uid: int) -> int:
    return uid % (1 << _UID_BITS)
