"""Puts skinned stand-ins in place of the baked looks and rigged meshes of a scene, and back."""

from collections.abc import Iterable
from itertools import count

import bpy
import numpy as np
from bpy.types import ID, Action, Collection, Object, Scene

from ... import compat
from ...bridge.adapter import Body
from ...bridge.dependencies import Node, Part
from ...bridge.evaluation import helper_stage, scene_stage
from ...bridge.values import Array
from ...problems import Refusal
from ...properties.access import is_baked, is_editable, role_of
from ...runtime.recordings import recording_of
from ...visuals import modifiers
from ...visuals.skin import followed_bodies, skin_of
from ...visuals.styles import style_of
from . import armatures, looks
from .meshes import BONE, RiggedMesh

MOST_PARTS = 2000  # shown links and vertices of rigged meshes
MOST_POSES = 1_000_000  # those times the frames
_MADE = "springworks_export"  # on the scene: what a bake made, so that no copy of it is removed


def _is_ours_to_change(obj: Object) -> bool:
    return is_editable(obj) and obj.override_library is None


def _shown(links: Iterable[Object]) -> list[Object]:
    seen = [obj for obj in links if _is_ours_to_change(obj) and not obj.hide_viewport]
    return [obj for obj in seen if modifiers.look_of(obj) and style_of(obj.springworks.link)]


def _rigged(scene: Scene, baked: set[Object]) -> list[RiggedMesh]:
    """Those whose bodies are all baked, or about to be."""
    found = []
    for obj in filter(_is_ours_to_change, scene.objects):
        skin = skin_of(obj)
        if skin and (skin.show_viewport or armatures.MODIFIER in obj.modifiers):
            bodies = followed_bodies(skin)
            if bodies and all(o in baked or is_baked(o) or role_of(o) != "DYNAMIC" for o in bodies):
                found.append(RiggedMesh(obj, skin, bodies))
    return found


def check(scene: Scene, links: Iterable[Object], bodies: list[Body], frames: int) -> None:
    objects = {body for body in bodies if isinstance(body, Object)}
    parts = len(_shown(links)) + sum(len(mesh.bodies) for mesh in _rigged(scene, objects))
    if parts > MOST_PARTS or parts * frames > MOST_POSES:
        raise Refusal(
            f"{parts:,} shown links and rigged vertices over {frames:,} frames are past the limit "
            f"for export, which is {MOST_PARTS:,} of them and {MOST_POSES:,} poses. Set the Look "
            "of links to None, or bake fewer frames."
        )


def _keep(scene: Scene, block: ID) -> None:
    made = scene[_MADE]
    made[str(len(made))] = block


def _action_for(scene: Scene, armature: Object, shared: Action | None) -> Action:
    if shared and compat.HAS_SLOTS:
        return shared
    _keep(scene, own := bpy.data.actions.new(f"{armature.name} Baked"))
    return own


def _add_looks(
    scene: Scene, home: Collection, parts: list[looks.Part], frames: Array, action: Action | None
) -> None:
    _keep(scene, armature := armatures.new_armature("Links", home))
    names = (f"Link Bone {number}" for number in count(1))
    motions = [part.motions(names) for part in parts]
    action = _action_for(scene, armature, action)
    armatures.animate(armature, [one for own in motions for one in own], frames, action, None)
    for part, own in zip(parts, motions, strict=True):
        obj = bpy.data.objects.new(f"{part.link.name} Skin", part.mesh)
        _keep(scene, obj)
        home.objects.link(obj)
        obj.data.name, obj.parent, obj.hide_render = obj.name, armature, part.link.hide_render
        armatures.bind(obj, armature, [m.name for m in own], *part.weights())
        modifiers.stand_in(obj, part.link)


def _add_mesh(
    scene: Scene, home: Collection, mesh: RiggedMesh, frames: Array, action: Action | None
) -> None:
    _keep(scene, armature := armatures.new_armature(f"{mesh.obj.name} Bones", home))
    motions, action = mesh.motions(), _action_for(scene, armature, action)
    armatures.animate(armature, motions, frames, action, np.array(mesh.worlds))
    own = np.arange(len(motions)).repeat(2).reshape(-1, 2)
    armatures.bind(mesh.obj, armature, [m.name for m in motions], own, np.zeros(len(own)))
    mesh.modifier.show_viewport = mesh.modifier.show_render = False


def _observe(
    scene: Scene,
    parts: list[looks.Part],
    meshes: list[RiggedMesh],
    frames: list[float],
    real_scene: bool,
) -> None:
    links = list(dict.fromkeys(part.link for part in parts))
    roots = [Node(obj, Part.GEOMETRY) for obj in links]
    roots += [Node(obj, Part.TRANSFORM) for mesh in meshes for obj in (mesh.obj, *mesh.bodies)]
    stage = scene_stage(scene, [], True) if real_scene else helper_stage(scene, roots, [])
    with modifiers.looks_alone(links), stage as go:
        for number, graph in enumerate(map(go, frames)):
            for part in parts:
                part.study(graph, number)
            for mesh in meshes:
                mesh.follow(graph)
        for part in parts:
            part.fit()
        for number, graph in enumerate(map(go, frames if parts else ())):
            for part in parts:
                part.follow(graph, number)


def add(
    scene: Scene, links: list[Object], frames: Array, action: Action | None, real_scene: bool
) -> None:
    """For recorded links, and rigged meshes. The keys join `action` where actions have slots."""
    recordings = {obj: recording_of(obj) for obj in _shown(links)}
    parts = [p for obj, one in recordings.items() if one for p in looks.parts_of(obj, one)]
    meshes = _rigged(scene, set())
    if not parts and not meshes:
        return
    scene[_MADE] = {}
    try:
        _observe(scene, parts, meshes, frames.tolist(), real_scene)
        _keep(scene, home := bpy.data.collections.new("For Export"))
        scene.collection.children.link(home)
        if parts:
            _add_looks(scene, home, parts, frames, action)
        for mesh in meshes:
            _add_mesh(scene, home, mesh, frames, action)
    except BaseException:
        bpy.data.batch_remove([part.mesh for part in parts if part.mesh and not part.mesh.users])
        remove(scene)
        raise


def _unbind(obj: Object) -> None:
    obj.modifiers.remove(obj.modifiers[armatures.MODIFIER])
    for group in [group for group in obj.vertex_groups if group.name.startswith(BONE)][::-1]:
        obj.vertex_groups.remove(group)
    if skin := skin_of(obj):
        skin.show_viewport = skin.show_render = True


def remove(scene: Scene) -> None:
    if _MADE not in scene:
        return
    made = [block for block in scene[_MADE].values() if block is not None]
    objects = [block for block in made if isinstance(block, Object)]
    homes = [block for block in made if isinstance(block, Collection)]
    del scene[_MADE]
    for obj in filter(_is_ours_to_change, scene.objects):
        modifiers.forget_stand_in(obj)
        if armatures.MODIFIER in obj.modifiers and skin_of(obj):
            _unbind(obj)
    data = [obj.data for obj in objects] + [block for block in made if isinstance(block, Action)]
    bpy.data.batch_remove(objects)
    empty = [home for home in homes if not (home.objects or home.children)]
    bpy.data.batch_remove([*empty, *(block for block in data if not block.users)])
