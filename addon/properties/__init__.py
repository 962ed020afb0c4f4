"""What is saved in the .blend. Names and enum numbers here never change."""

from typing import Any

import bpy

from . import analysis
from .body import BodySettings
from .chain import ChainSettings
from .coupling import CouplingSettings
from .fields import group, hidden, number, switch, vector
from .joint import JointSettings
from .link import LinkSettings
from .loads import Loads
from .originals import BakeRecord, Displacement
from .ragdoll import LimbSettings, RagdollSettings
from .rope import RopePoint, RopeSettings
from .scene import SceneSettings
from .view import ViewSettings


class ObjectSettings(bpy.types.PropertyGroup):
    version: hidden(bpy.props.IntProperty)
    body: group(BodySettings)
    link: group(LinkSettings)
    joint: group(JointSettings)
    coupling: group(CouplingSettings)
    rope: group(RopeSettings)
    loads: group(Loads)
    ragdoll: group(RagdollSettings)
    displacement: group(Displacement)
    bake: group(BakeRecord)


class BoneSettings(bpy.types.PropertyGroup):
    body: group(BodySettings)
    radius: number(
        "Radius",
        "Of the bone as a body. At 0 it is a tenth of the length",
        subtype="DISTANCE",
        options=set(),
    )
    use_ends: switch("Set Ends", "Type where the body lies instead of using the head and the tail")
    end_a: vector("End A", "In the bone's own space", subtype="TRANSLATION", options=set())
    end_b: vector("End B", "In the bone's own space", subtype="TRANSLATION", options=set())
    ragdoll: group(LimbSettings)
    chain: group(ChainSettings)
    bake: group(BakeRecord)


_CLASSES = (
    BodySettings,
    ChainSettings,
    LinkSettings,
    JointSettings,
    CouplingSettings,
    RopePoint,
    RopeSettings,
    Loads,
    RagdollSettings,
    LimbSettings,
    Displacement,
    BakeRecord,
    ObjectSettings,
    BoneSettings,
    ViewSettings,
    *analysis.CLASSES,
    SceneSettings,
)
_OWNERS: tuple[tuple[Any, type], ...] = (
    (bpy.types.Object, ObjectSettings),
    (bpy.types.PoseBone, BoneSettings),
    (bpy.types.Scene, SceneSettings),
)


def register() -> None:
    for kind in _CLASSES:
        bpy.utils.register_class(kind)
    for owner, kind in _OWNERS:
        owner.springworks = group(kind)


def unregister() -> None:
    for owner, _ in _OWNERS:
        del owner.springworks
    for kind in reversed(_CLASSES):
        bpy.utils.unregister_class(kind)
