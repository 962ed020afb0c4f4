"""Adds ragdolls to a scene's plan. Their limbs are read as any other body is."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Collection, Iterable
from functools import cache

from bpy.types import Object, Scene

from ..bones.carriers import is_worn, places_above
from ..bones.deleted import Deleted
from ..bones.exporting import FITTED
from ..bones.holders import parts_of
from ..bridge.adapter import BoneBody, bone_at, bone_bodies
from ..bridge.bodies import Figure
from ..bridge.dependencies import active_constraints, own_node, solved_bones
from ..bridge.features import Feature
from ..bridge.plan import Plan
from ..bridge.survey import Survey
from ..problems import Problem, Refusal
from .anatomy import leaders, parents_among
from .joints import Pivot, join, keep_apart


def _riders(rig: Object, leader: dict[str, str]) -> dict[str, str]:
    """The bones that their parents alone would not carry along with their limbs."""
    bones, found = rig.pose.bones, {}
    for name, limb in leader.items():
        bone = bones[name]
        while limb and bone.name not in (limb, *found):
            if (
                bone.parent is None
                or active_constraints(bone)
                or not bone.bone.use_inherit_rotation
            ):
                found[name] = limb
                break
            bone = bone.parent
        if limb and limb != name and found.get(bone.name, limb) != limb:
            found[name] = limb
    for name, limb in [(n, limb) for n, limb in leader.items() if n == limb or n in found]:
        bone = bones[name]
        while bone.bone.use_connect and bone.parent and bone.parent.name not in leader:
            bone = bone.parent
            found[bone.name] = limb  # Blender keeps a connected head on its parent's tail
    return found


def _simulated_bones(rig: Object) -> Collection[str]:
    return dict.fromkeys([*parts_of(rig), *(body.bone for body in bone_bodies(rig))])


class Ragdolls(Feature):
    def __init__(self) -> None:
        self._deleted = Deleted("Ragdoll bone", _simulated_bones)
        self.forget_objects()

    def forget_objects(self) -> None:
        self._limbs: dict[Object, dict[BoneBody, BoneBody | None]] = {}  # and what each hangs on
        self._worn: list[Object] = []
        self.pivots: dict[BoneBody, Pivot] = {}

    def members(self, objects: list[Object]) -> Iterable[Object]:
        self._deleted.look(objects)
        return ()

    def takes_over(self, members: list[Object]) -> Iterable[Object]:
        """A collider on a ragdoll would stay with the animation, in the way of the limbs."""
        simulated = cache(_simulated_bones)
        self._worn = [
            obj
            for obj in filter(is_worn, members)
            if any(bone in simulated(rig) for rig, bone in places_above(obj) if bone)
        ]
        return self._worn

    def survey(self, scene: Scene, found: Survey) -> None:
        for obj in (obj for obj in self._worn if FITTED not in obj):
            message = (
                f'Collider "{obj.name}" is on a ragdoll, so no body meets it. Make it Dynamic, and '
                "join it to its bone."
            )
            found.note(obj, message, blocking=False)
        for rig in dict.fromkeys(b.armature for b in found.bodies if isinstance(b, BoneBody)):
            parents = parents_among(rig, parts_of(rig))
            limbs = {name: b for name in parents if (b := bone_at(rig, name)) in found.bodies}
            leader, self._limbs[rig] = leaders(parents, limbs), {}
            for name, limb in limbs.items():
                above = leader.get(parents[name]) or parents[name]
                self._limbs[rig][limb] = holder = bone_at(rig, above) if above else None
                if holder:
                    found.need(own_node(holder))
            solved = solved_bones(rig, short_of_keyed=True)
            for name, limb in _riders(rig, leader).items():
                found.riders[rider := bone_at(rig, name)] = limbs[limb]
                found.need_bone(rider)
                if name in solved:
                    message = (
                        f'Bone "{rider.name}" of a ragdoll is moved by an IK solver, so it does '
                        "not follow. Key the solver's Influence to 0 just after the release."
                    )
                    found.note(rider, message)

    def amend(self, plan: Plan, figure: Figure) -> Figure:
        """Strength lowers the frequency too, or a little of it would already hold the pose."""
        limb, values = figure.obj, plan.values
        if not isinstance(limb, BoneBody) or limb not in self._limbs.get(limb.armature, ()):
            return figure
        ragdoll = limb.armature.springworks.ragdoll
        if not (ragdoll.strength or values.is_animated(ragdoll, "strength")):
            return figure
        if not 0.0 <= ragdoll.frequency < math.inf:
            raise Refusal(
                f'The ragdoll "{limb.armature.name}" has a frequency of {ragdoll.frequency:g}. '
                "Set it to 0 or more.",
                limb.armature,
            )
        body = dataclasses.replace(
            figure.body,
            follow_strength=values.varying(ragdoll, "strength"),
            follow_frequency=values.varying(ragdoll, "strength", ragdoll.frequency),
            follow_damping_ratio=1.0,
            **values.pose(figure.place, figure.centre),
        )
        return figure._replace(body=body)

    def _join(self, limb: BoneBody, plan: Plan, above: BoneBody) -> None:
        self.pivots[limb] = join(plan, limb, above)

    def plan(self, scene: Scene, plan: Plan) -> None:
        self.pivots = {}
        for rig, holders in self._limbs.items():
            limbs = [limb for limb in holders if limb in plan.figures]
            for limb in limbs:
                if above := holders[limb]:
                    plan.attempt(self._join, limb, plan, above)
            keep_apart(plan, limbs, only_overlapping=rig.springworks.ragdoll.self_collide)

    def problems(self, until: float) -> list[Problem]:
        return self._deleted.problems("Undo that, or use Make Ragdoll again")
