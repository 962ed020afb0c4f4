"""Tie Chains: links between the tails of neighbouring spring bones, as around a skirt."""

import numpy as np
from bpy.types import Context, Object, PoseBone

from ..engine import chains
from ..operators import patterns
from ..operators.bulk_links import new_collection
from ..operators.linking import fit_lengths, home_collection
from ..problems import Refusal
from ..properties.access import is_link
from ..visuals import modifiers
from .layout import chain_head

_RATE = 40.0  # rad/s, at which a chain's whole mass would ring on one tie
_DAMPING_RATIO = 0.1


def _tail(bone: PoseBone) -> np.ndarray:
    """At rest, in the world."""
    armature: Object = bone.id_data  # pyright: ignore[reportAssignmentType]
    return np.array(armature.matrix_world @ bone.bone.tail_local)


def _neighbours(bones: list[PoseBone]) -> list[tuple[PoseBone, PoseBone]]:
    """Among the bones that are equally far down their chains."""
    rows: dict[int, list[PoseBone]] = {}
    for bone in filter(chain_head, bones):
        depth = sum(chain_head(above) is not None for above in bone.parent_recursive)
        rows.setdefault(depth, []).append(bone)
    pairs = []
    for row in (row for row in rows.values() if len(row) > 1):
        points = np.array(list(map(_tail, row)))
        for a, b in patterns.nearest(points, 2):
            detours = np.linalg.norm(points[:, None] - points[[a, b]], axis=2).max(axis=1)
            if detours.min() > 0.9 * detours[a]:  # or a third bone lies between them
                pairs.append((row[a], row[b]))
    return pairs


def _tie(a: PoseBone, b: PoseBone) -> Object:
    obj = modifiers.new_link_object(f"Tie {a.name}")
    link, points = obj.springworks.link, [np.array([0.0, bone.bone.length, 0.0]) for bone in (a, b)]
    link.kind, link.display = "KELVIN_VOIGT", "LINE"
    link.object_a, link.object_b, link.bone_a, link.bone_b = a.id_data, b.id_data, a.name, b.name
    link.point_a, link.point_b = points
    mass = max(head.springworks.chain.mass for head in map(chain_head, (a, b)) if head)
    link.stiffness, link.damping = mass * _RATE**2, 2 * _DAMPING_RATIO * mass * _RATE
    fit_lengths(obj, _tail(a), _tail(b))
    modifiers.apply_start_look(obj, points)
    obj.hide_render = True
    return obj


def tie_chains(context: Context, bones: list[PoseBone]) -> int:
    """Returns the number of new links. A pair that has one gets no second."""
    links = [obj.springworks.link for obj in filter(is_link, context.scene.objects)]
    taken = {frozenset([(t.object_a, t.bone_a), (t.object_b, t.bone_b)]) for t in links}
    pairs = [p for p in _neighbours(bones) if {(b.id_data, b.name) for b in p} not in taken]
    if not pairs:
        raise Refusal(
            "No two selected spring bones are side by side and still untied. Select bones that "
            "are equally far down two or more chains."
        )
    if len(pairs) > chains.MOST_TIES:
        raise Refusal(
            f"This would make {len(pairs):,} ties, and the limit is {chains.MOST_TIES}. "
            "Select fewer bones."
        )
    collection = new_collection(home_collection(context), "Ties")
    for pair in pairs:
        collection.objects.link(_tie(*pair))
    return len(pairs)
