"""Which bone hangs on which. In a generated rig, the deforming bones need not be one tree."""

from collections.abc import Collection

import numpy as np
from bpy.types import Armature, Bone, Object

from ..bones.holders import distances_to
from ..properties.access import role_of

Parents = dict[str, str]
"""For each bone the one that it hangs on, or nothing for the topmost. Parents come first."""


def rest_bones(rig: Object) -> dict[str, Bone]:
    assert isinstance(rig.data, Armature)
    return {bone.name: bone for bone in rig.data.bones}


def is_limb(rig: Object, name: str) -> bool:
    return role_of(rig.pose.bones[name]) == "DYNAMIC"


def _above(bone: Bone, names: Collection[str]) -> str:
    """Rigify parents deforming bones to the originals of one another."""
    for other in bone.parent_recursive:
        for name in (other.name, other.name.replace("ORG-", "DEF-", 1)):
            if name in names and name != bone.name:
                return name
    return ""


def _trees(parents: Parents) -> dict[str, list[str]]:
    """By their roots, each from the top down. A ring of parents is cut."""
    children: dict[str, list[str]] = {}
    for name, parent in parents.items():
        children.setdefault(parent, []).append(name)
    trees, seen = {}, set()
    for root in (*children.get("", ()), *parents):
        if root not in seen:
            trees[root] = tree = [root]
            for name in tree:
                seen.add(name)
                tree += [child for child in children.get(name, ()) if child != root]
    return trees


def parents_among(rig: Object, names: Collection[str]) -> Parents:
    """The longest tree takes in the others one by one, each at the bone nearest to its root."""
    bones, chosen = rest_bones(rig), set(names)
    parents = {name: _above(bone, chosen) for name, bone in bones.items() if name in chosen}
    if not (trees := _trees(parents)):
        return {}
    roots = sorted(trees, key=lambda root: -sum(bones[name].length for name in trees[root]))
    heads = np.array([bones[root].head_local for root in roots])
    gaps, nearest = np.full(len(roots), np.inf), [""] * len(roots)
    found, waiting = {}, list(range(len(roots)))
    while waiting:
        waiting.remove(number := min(waiting, key=gaps.__getitem__))
        tree = trees[roots[number]]
        found |= {name: parents[name] for name in tree} | {tree[0]: nearest[number]}
        ends = np.array([(bones[name].head_local, bones[name].tail_local) for name in tree])
        distances = distances_to(heads[:, None], ends[:, 0], ends[:, 1])
        for other in np.flatnonzero(distances.min(axis=1) < gaps).tolist():
            gaps[other], nearest[other] = distances[other].min(), tree[distances[other].argmin()]
    return found


def leaders(parents: Parents, limbs: Collection[str]) -> dict[str, str]:
    """For each bone the nearest of `limbs` at or above it, if there is one."""
    found: dict[str, str] = {}
    for name, parent in parents.items():
        found[name] = name if name in limbs else found.get(parent, "")
    return found
