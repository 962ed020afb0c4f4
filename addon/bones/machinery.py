"""The bones below a chain's first that a rig's own constraints pose from the rest of the chain.

In a rig such as Rigify's, the bones that deform hang below the controls in any order, and are aimed
at each other. With springs of their own they would come apart, so they are left to follow.
"""

from bpy.types import PoseBone

from ..bridge.dependencies import active_constraints

_AIMING = ("COPY_TRANSFORMS", "DAMPED_TRACK", "LOCKED_TRACK", "STRETCH_TO", "TRACK_TO")


def guides_of(bone: PoseBone) -> list[PoseBone]:
    """The bones of its own armature that decide where it points, but for those below it."""
    armature, bones = bone.id_data, bone.id_data.pose.bones  # pyright: ignore
    aiming = [c for c in active_constraints(bone) if c.type in _AIMING and c.owner_space != "LOCAL"]
    found = [bones.get(c.subtarget) for c in aiming if c.target == armature]  # pyright: ignore
    return [guide for guide in found if guide and bone not in guide.parent_recursive]


def machinery(below: list[PoseBone], heads: list[PoseBone]) -> set[PoseBone]:
    """Among the `heads` of chains and the bones `below` them, which come after their parents."""
    members, guided = set(below), {bone: guides_of(bone) for bone in below if bone.constraints}
    found: set[PoseBone] = set()
    for bone, guides in guided.items():
        for guide in members.intersection(guides):
            found.update((bone, guide) if guided.get(guide) else (bone,))
    if found:
        found -= {bone for head in heads for bone in (head, *head.parent_recursive)}
        for bone in below:
            if bone.parent in found:
                found.add(bone)
    return found
