"""Which bones of a scene are spring bones, and what is wrong with them."""

from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import Object, PoseBone

from ..bridge.animation import animated_paths
from ..bridge.dependencies import Node, Part, active_constraints, pose_bone, upstream
from ..bridge.survey import Survey
from ..properties.access import has_settings, is_editable, role_of
from .holders import holder_of, parts_of
from .machinery import machinery

MOST_BONES = 20_000


def begins_chain(bone: PoseBone) -> bool:
    return has_settings(bone) and bone.springworks.chain.enabled


def chain_head(bone: PoseBone | None) -> PoseBone | None:
    """The bone whose settings count for this one."""
    while bone is not None and not begins_chain(bone):
        bone = bone.parent
    return bone


def has_chains(obj: Object) -> bool:
    return obj.pose is not None and any(map(begins_chain, obj.pose.bones))


def _in_chains(armature: Object) -> tuple[list[PoseBone], set[PoseBone]]:
    """The first bones of chains and all below them, and those among them that only follow."""
    heads, found = [], {}
    for bone in armature.pose.bones:  # Blender lists a bone after its parent
        if begins_chain(bone):
            heads.append(bone)
        elif not (found and bone.parent in found):
            continue
        found[bone] = None
    return list(found), machinery(list(found), heads)


def spring_names(armature: Object) -> list[str]:
    bones, followers = _in_chains(armature)
    return [bone.name for bone in bones if bone not in followers]


def swings(bone: PoseBone) -> bool:
    """Whether it is a spring bone, or follows one by any means."""
    nodes = upstream([Node(bone.id_data, Part.BONE, bone.name)])
    bones = (pose_bone(node.owner, node.name) for node in nodes if node.part is Part.BONE)
    return any(map(begins_chain, filter(None, bones)))


class Spring(NamedTuple):
    """A spring bone. It holds no reference to Blender's data, which undo would spoil."""

    uid: int  # of its armature
    name: str
    parent: int  # its number, or -1 for a root
    chain: int
    base: str  # the animated bone that its root hangs from, if any
    holder: str  # the bone whose simulated motion its root shares
    top: str  # the topmost bone above it


def _moved_by_solvers(armature: Object) -> Iterator[tuple[PoseBone, PoseBone]]:
    """Each bone that an IK solver moves, and the bone that has the constraint."""
    for tip in armature.pose.bones:
        for solver in active_constraints(tip):
            if solver.type not in ("IK", "SPLINE_IK") or (
                solver.type != "IK" and not solver.target
            ):
                continue
            reached = [tip, *tip.parent_recursive][not getattr(solver, "use_tail", True) :]
            if solver.influence > 0.0 or _has_keyed_influence(armature, solver.path_from_id()):
                yield from ((bone, tip) for bone in reached[: solver.chain_count or None])


def _has_keyed_influence(armature: Object, path: str) -> bool:
    return f"{path}.influence" in animated_paths(armature)


def _sound_roots(found: Survey, armature: Object, followers: set[PoseBone]) -> list[PoseBone]:
    """The topmost bones of chains, but for those of trees that cannot swing."""
    heads = list(filter(begins_chain, armature.pose.bones))
    roots = {bone: None for bone in heads if chain_head(bone.parent) is None}
    name = f'of "{armature.name}"'

    def refuse(bone: PoseBone, cause: str) -> None:
        for above in () if bone in followers else (bone, *bone.parent_recursive):
            if roots.pop(above, True) is None:
                found.note(armature, f'Spring bone "{bone.name}" {name} {cause}.')

    for bone, tip in _moved_by_solvers(armature):
        refuse(
            bone,
            f'is moved by the IK constraint of "{tip.name}", which would override its swing. '
            "Shorten or disable the constraint, or start the chain further down",
        )
    for bone in armature.pose.bones:
        if role_of(bone) == "DYNAMIC":
            refuse(bone, "is also a dynamic body. Turn off one of the two")
    return list(roots)


class Layout:
    """The spring bones of all armatures, in the order of their depth."""

    def __init__(self, found: Survey, armatures: list[Object]) -> None:
        self.springs: list[Spring] = []
        self.heads: list[Spring] = []  # of the chains
        self.armatures: dict[int, Object] = {}
        self.followers: list[Node] = []  # below chains, and posed by the rig
        level: list[tuple[PoseBone, Spring]] = []
        children: dict[PoseBone | None, list[PoseBone]] = {}
        for armature in armatures:
            if not is_editable(armature):
                message = "is linked, so its spring bones do not move. Make a library override"
                found.note(armature, f'"{armature.name}" {message}.', blocking=False)
                continue
            bones, followers = _in_chains(armature)
            self.followers += [Node(armature, Part.BONE, b.name) for b in bones if b in followers]
            for bone in (bone for bone in bones if bone not in followers):
                children.setdefault(bone.parent, []).append(bone)
            parts = [armature.pose.bones[name] for name in parts_of(armature)]
            for root in _sound_roots(found, armature, followers):
                above = [root.name, *(bone.name for bone in root.parent_recursive)]
                base = root.parent.name if root.parent else ""
                places = base, holder_of(root, parts), above[-1]
                level.append((root, Spring(armature.session_uid, root.name, -1, 0, *places)))
                self.armatures[armature.session_uid] = armature
        self.trees = len(level)
        while level:
            below = []
            for bone, spring in level:
                if begins_chain(bone):
                    spring = spring._replace(chain=len(self.heads))
                    self.heads.append(spring)
                for child in children.get(bone, ()):
                    below.append(
                        (child, spring._replace(name=child.name, parent=len(self.springs)))
                    )
                self.springs.append(spring)
            level = below
        if len(self.springs) > MOST_BONES:
            count = f"{len(self.springs):,} spring bones, and the limit is {MOST_BONES:,}"
            found.note(
                armatures[0], f'"{armatures[0].name}" is in a scene with {count}. Use fewer.'
            )
            self.springs, self.heads, self.armatures = [], [], {}
        self.numbers = {(s.uid, s.name): number for number, s in enumerate(self.springs)}

    def bone(self, spring: Spring) -> PoseBone:
        return self.armatures[spring.uid].pose.bones[spring.name]

    def of(self, uid: int) -> list[int]:
        """The numbers of one armature's spring bones."""
        return [number for number, spring in enumerate(self.springs) if spring.uid == uid]

    def tips(self) -> list[Node]:
        """The last bones of all branches."""
        parents = {spring.parent for spring in self.springs}
        chosen = [s for number, s in enumerate(self.springs) if number not in parents]
        return [Node(self.armatures[s.uid], Part.BONE, s.name) for s in chosen]

    def carrier(self, obj: Object, bone: str) -> int | None:
        """The spring bone that an object, or one of its bones, is or hangs under."""
        holder: Object | None = obj
        while holder is not None:
            if (number := self.numbers.get((holder.session_uid, bone))) is not None:
                return number
            bone = holder.parent_bone if holder.parent_type == "BONE" else ""
            holder = holder.parent
        return None

    def among(self, nodes: list[Node]) -> Spring | None:
        """A spring bone that some nodes depend on."""
        keys = ((node.owner.session_uid, node.name) for node in nodes if node.part is Part.BONE)
        return next((self.springs[self.numbers[key]] for key in keys if key in self.numbers), None)
