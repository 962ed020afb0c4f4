"""Poses bones without touching their channels, which have no deltas and belong to the user.

Each posed bone gets a last constraint that copies a bone of a shadow armature, which is in no
scene. The shadow's bones are unit bones at the origin, so their channels are the matrices copied.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import ID, CopyTransformsConstraint, Object, PoseBone

from .evaluation import on_main_thread

_NAME = ".Springworks Shadow"
_OWNER = "springworks_owner"
_FLATTEST = 1e-9  # a scale of zero would lose the turn


def _constraints(bone: PoseBone, label: str) -> list[CopyTransformsConstraint]:
    """A bone may have several, if its constraints were copied from another's."""
    ours = [c for c in bone.constraints if c.name.startswith(label)]
    return [c for c in ours if isinstance(c, CopyTransformsConstraint)]


def _take_off(armature: Object, bone: PoseBone, constraint: CopyTransformsConstraint) -> None:
    if armature.override_library is None or not constraint.is_override_data:
        bone.constraints.remove(constraint)
    else:  # it came with the library
        constraint.mute = True


def is_shadow_data(data: ID) -> bool:
    return data.name.startswith(_NAME)


def drop_unused_shadows() -> None:
    shadows = [obj for obj in bpy.data.objects if _OWNER in obj and obj.library is None]
    if not shadows:
        return
    posed = [obj.pose.bones for obj in bpy.data.objects if obj.pose and _OWNER not in obj]
    used = {getattr(c, "target", None) for bones in posed for b in bones for c in b.constraints}
    if unused := [shadow for shadow in shadows if shadow not in used]:
        bpy.data.batch_remove([*unused, *(shadow.data for shadow in unused)])


def remove_shadow(armature: Object, label: str) -> None:
    """Take the constraints of this name off an armature, and their shadow out of the file."""
    found = [(bone, c) for bone in armature.pose.bones for c in _constraints(bone, label)]
    for bone, constraint in found:
        _take_off(armature, bone, constraint)
    if found:
        drop_unused_shadows()


def switch_off(armature: Object, label: str) -> None:
    for bone in armature.pose.bones:
        for constraint in _constraints(bone, label):
            if not constraint.mute:
                constraint.mute = True


@contextmanager
def unposed(armatures: Iterable[Object]) -> Iterator[None]:
    """For a dependency graph that is made meanwhile. The others are not told, and see no edit."""
    known: list[tuple[PoseBone, list[bool]]] = []
    try:
        for bone in (bone for obj in armatures for bone in obj.pose.bones if bone.constraints):
            known.append((bone, [c.mute for c in bone.constraints]))
            muted = [c.mute or c.name.startswith("Springworks") for c in bone.constraints]
            bone.constraints.foreach_set("mute", muted)
        yield
    finally:
        for bone, muted in known:
            bone.constraints.foreach_set("mute", muted)


def _new_shadow(count: int, can_shear: bool) -> Object:
    """Bones can be made only in Edit Mode, which is entered in a throw-away scene."""
    data = bpy.data.armatures.new(_NAME)
    shadow, scene = bpy.data.objects.new(_NAME, data), bpy.data.scenes.new(_NAME)
    shadow.use_fake_user = True  # a constraint does not count as a user
    try:
        scene.collection.objects.link(shadow)
        layer = scene.view_layers[0]
        layer.objects.active = shadow
        roles = dict.fromkeys(("object", "active_object", "edit_object"), shadow)
        with bpy.context.temp_override(scene=scene, view_layer=layer, **roles):  # pyright: ignore
            bpy.ops.object.mode_set(mode="EDIT")
            for number in range(count):
                bone = data.edit_bones.new(f"{number}{' unsheared' * can_shear}")
                bone.tail = (0.0, 1.0, 0.0)
                if can_shear:
                    child = data.edit_bones.new(str(number))
                    child.tail, child.parent = (0.0, 1.0, 0.0), bone
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.scenes.remove(scene)
    return shadow


class Shadow:
    """Poses some bones of one armature. What a saved file holds of it is used again."""

    def __init__(
        self,
        armature: Object,
        label: str,
        bones: Sequence[str],
        spaces: Sequence[str] = (),
        can_shear: bool = False,
    ) -> None:
        """`label` names the constraints, and starts with "Springworks".

        A bone's matrix counts from the bone named in `spaces`, or else from the armature. Shear
        takes two shadow bones for each. Off the main thread nothing can be made, and `is_ready`
        tells whether what is there will do.
        """
        self._armature, self._label, self._count = armature, label, len(bones)
        self._names = list(bones)  # bones and constraints can be freed under a reference
        self._spaces = list(spaces) or [""] * len(bones)
        self._shadow = self._find(can_shear)
        self.is_ready = all(map(self._fits, range(self._count)))
        if on_main_thread():
            self._drop_strays()
            if not self.is_ready:
                self._make(can_shear)
            drop_unused_shadows()
        self.can_shear = self._shadow is not None and len(self._shadow.pose.bones) > self._count
        self._is_on = np.array(self._switches(), dtype=bool)

    def _switches(self) -> list[bool]:
        return [any(not c.mute for c in self._of(number)) for number in range(self._count)]

    def _of(self, number: int) -> list[CopyTransformsConstraint]:
        bone = self._armature.pose.bones.get(self._names[number])
        return _constraints(bone, self._label) if bone else []

    def _owner(self) -> str:
        """A duplicate of the armature points at the same shadow at first, and needs its own."""
        return f"{self._label}: {self._armature.name_full}"

    def _find(self, can_shear: bool) -> Object | None:
        sizes = (2 * self._count,) if can_shear else (self._count, 2 * self._count)
        for shadow in {c.target for number in range(self._count) for c in self._of(number)}:
            is_own = shadow and shadow.get(_OWNER) == self._owner() and shadow.library is None
            if shadow and is_own and len(shadow.data.bones) in sizes:  # pyright: ignore
                return shadow
        return None

    def _wanted(self, number: int) -> dict[str, object]:
        space = self._spaces[number]
        return {
            "target": self._shadow,
            "subtarget": str(number),
            "owner_space": "CUSTOM" if space else "POSE",
            "space_object": self._armature if space else None,
            "space_subtarget": space,
            "influence": 1.0,
        }

    def _fits(self, number: int) -> bool:
        found, bone = self._of(number), self._armature.pose.bones.get(self._names[number])
        if self._shadow is None or bone is None or not found or bone.constraints[-1] != found[-1]:
            return False
        return all(getattr(found[-1], key) == value for key, value in self._wanted(number).items())

    def is_intact(self) -> bool:
        """Whether the constraints are as they were left, which the user may have changed."""
        return self._is_on.tolist() == self._switches() and all(map(self._fits, range(self._count)))

    def _drop_strays(self) -> None:
        wanted = set(self._names)
        for bone in self._armature.pose.bones:
            for constraint in () if bone.name in wanted else _constraints(bone, self._label):
                _take_off(self._armature, bone, constraint)

    def _make(self, can_shear: bool) -> None:
        self._shadow = self._shadow or _new_shadow(self._count, can_shear)
        self._shadow[_OWNER] = self._owner()
        for number, bone in enumerate(self._armature.pose.bones[name] for name in self._names):
            if self._fits(number):
                continue
            for constraint in self._of(number):
                _take_off(self._armature, bone, constraint)
            active = bone.constraints.active
            made = bone.constraints.new("COPY_TRANSFORMS")
            made.name, made.mute, made.show_expanded = self._label, True, False
            for key, value in self._wanted(number).items():
                if getattr(made, key) != value:
                    setattr(made, key, value)
            bone.constraints.active = active
        self.is_ready = True

    def switch(self, is_on: np.ndarray | bool) -> None:
        """Bones that are off have exactly their own pose."""
        changed = np.not_equal(is_on, self._is_on).nonzero()[0].tolist()
        for number in changed:
            self._is_on[number] ^= True
            for own in self._of(number)[-1:]:
                every = self._armature.pose.bones[self._names[number]].constraints
                muted = [not self._is_on[number] if c == own else c.mute for c in every]
                every.foreach_set("mute", muted)  # setting one would be reported as an edit
        if changed:
            self._armature.update_tag(refresh={"OBJECT"})

    def write(self, matrices: np.ndarray) -> None:
        """Give each bone a matrix (n, 3 or 4, 4). It shows on those that are switched on."""
        if self._shadow is None or not self.is_ready or not self._count:
            return
        linear, parts = matrices[:, :3, :3], 1 + self.can_shear
        bases = np.zeros((self._count, parts, 4, 4), dtype=np.float32)
        if self.can_shear:  # any matrix is a turn, a scale and another turn
            first, scales, bases[:, 1, :3, :3] = np.linalg.svd(linear)
            linear = first * np.maximum(scales, _FLATTEST)[:, None]
        bases[:, 0, :3, :3], bases[:, 0, :3, 3], bases[..., 3, 3] = linear, matrices[:, :3, 3], 1.0
        self._shadow.pose.bones.foreach_set("matrix_basis", bases.swapaxes(2, 3).ravel())  # pyright: ignore
        self._shadow.update_tag(refresh={"OBJECT"})  # "DATA" would copy the armature too
