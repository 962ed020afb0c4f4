"""Notices edits by comparing inputs, because a script's edits raise no event before `frame_set`.

Settings are not compared: their update callbacks count edits. Meshes, and the structure of large
scenes, are compared only after a hint from the dependency graph.
"""

import os
from collections.abc import Iterator
from operator import ne

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..bridge.adapter import Body
from ..bridge.animation import DELTA_PATHS, animated_paths, rotation_path
from ..bridge.comparer import Comparer
from ..bridge.dependencies import Node, Part, upstream
from ..bridge.digests import by_owner, plain, world_digest
from ..bridge.drawn_curve import curve_digest
from ..bridge.posing import Written
from ..bridge.survey import Survey
from ..properties.access import is_baked_body, role_of
from ..properties.hooks import hooks
from .channels import FEW, MODE, Channels, members_of
from .unkeyed import UnkeyedChannels

_ALWAYS = ("location", "delta_location", "scale", "delta_scale")
_WRITTEN = (*DELTA_PATHS, "rotation_axis_angle")


def _channels_of(objects: list[Object]) -> list[str]:
    """Those that place these objects."""
    rotations = {rotation_path(mode) for mode in {obj.rotation_mode for obj in objects}}
    deltas = {f"delta_{path}" for path in rotations} & set(DELTA_PATHS)
    return [MODE, *_ALWAYS, *rotations, *deltas] if objects else []


class Watch:
    def __init__(self, scene: Scene, found: Survey, nodes: list[Node]) -> None:
        """`nodes` are those that the samples depend on."""
        self._edits, self._members = hooks.edits, members_of(scene)
        self._is_idle = not found.members
        # Baked keys do not follow edits, so a scene that is all baked plays at their speed.
        self._is_baked = (
            bool(found.bodies) and all(map(is_baked_body, found.bodies)) and not found.guests
        )
        self._nodes = [*nodes, *upstream(found.shaped), *found.related]
        ties = (*found.links.values(), *found.joints.values())
        ends = [end.obj for pair in ties for end in pair]
        self._placed = list(dict.fromkeys([*found.still, *found.members, *ends]))
        self._links = found.links.keys() - found.with_roles
        self._structure = [] if self._is_baked else list(self._structures(self._placed))
        # Only animation can change with no hint, as can a parent's inverse.
        few = len(self._placed) <= 2 * FEW
        self._checked = [
            obj
            for obj in self._placed
            if (few or obj.animation_data or obj.parent)
            and (obj in found.still or not obj.pose or role_of(obj) != "NONE")
        ]
        self._drawn = [obj for obj in found.links if obj.springworks.link.use_curve]
        # The channels of a baked object change with every frame, and are not its start pose.
        baked = set(filter(is_baked_body, found.still))
        self._still = [obj for obj in found.still if obj not in baked]
        self._baked = [obj for obj in found.still if obj in baked]
        # The row in `_still` of each of the poser's bodies, or -1.
        self._posed: np.ndarray | None = None
        self._reader = Channels(scene, self._still)
        self._channels = self._reader.read(scene, _channels_of(self._still))
        self._rest = self._read_rest(scene)
        self._comparer = Comparer(() if self._is_idle or self._is_baked else self._nodes)
        self._driven = [
            UnkeyedChannels(rig, own)
            for rig, own in by_owner(self._nodes).items()
            if isinstance(rig, Object) and rig.pose and rig.data.animation_data
        ]

    def _structures(self, objects: list[Object]) -> Iterator[object]:
        links = self._links
        return (
            obj.animation_data and animated_paths(obj) if obj in links else _structure(obj)
            for obj in objects
        )

    def _channels_changed(self, scene: Scene) -> bool:
        now = self._reader.read(scene, self._channels)
        return any(now[path].tobytes() != known.tobytes() for path, known in self._channels.items())

    def _read_rest(self, scene: Scene) -> list[object]:
        if self._is_idle or self._is_baked:
            return []
        render, units, animated = scene.render, scene.unit_settings, animated_paths(scene)
        world = scene.rigidbody_world
        return [
            (render.fps, render.fps_base, units.system, units.scale_length),
            (scene.frame_start, scene.frame_end, render.frame_map_old, render.frame_map_new),
            "use_gravity" in animated or scene.use_gravity,
            [v for i, v in enumerate(plain(scene.gravity)) if i not in animated.get("gravity", ())],
            (
                animated,
                self._nodes and world_digest(world),
                world and world.enabled,
                os.environ.get("SPRINGWORKS_BACKEND"),
            ),
            list(self._structures(self._checked)),
            np.array([(*obj.scale, *obj.delta_scale) for obj in self._baked]).tobytes(),
            [curve_digest(obj.springworks.link.curve) for obj in self._drawn],
        ]

    def accept_poses(self, scene: Scene, posed: list[Body], written: list[Written] | None) -> None:
        """What was just written is no edit. If unknown, as for a new poser, it is read back."""
        if written is None or self._posed is None:
            number: dict[Body, int] = {obj: i for i, obj in enumerate(self._still)}
            self._posed = np.array([number.get(obj, -1) for obj in posed], dtype=int)
            self._channels |= self._reader.read(scene, self._channels.keys() & _WRITTEN)
            return
        for path, bodies, values in written:
            rows = self._posed[bodies]
            if (is_still := rows >= 0).any():
                self._channels[path][rows[is_still]] = values[is_still]

    def objects_changed(self, scene: Scene) -> bool:
        return members_of(scene) != self._members

    def structure_changed(self, scene: Scene) -> bool:
        if self.objects_changed(scene):
            return True
        return not self._is_baked and any(map(ne, self._structures(self._placed), self._structure))

    def bones_changed(self) -> bool:
        return self._comparer.values_changed()

    def keys_changed(self, graph: Depsgraph) -> bool:
        return self._comparer.keys_changed(graph)

    def has_changed(self, scene: Scene) -> bool:
        if hooks.edits != self._edits:
            return True
        if self._is_idle or self._is_baked:
            return self._is_baked and self.objects_changed(scene)
        try:
            return (
                self.objects_changed(scene)
                or self._channels_changed(scene)
                or self._read_rest(scene) != self._rest
                or self._comparer.has_changed(scene.frame_current_final)
                or any(channels.has_changed() for channels in self._driven)
            )
        except ReferenceError:  # something outside the scene was removed
            return True


def _structure(obj: Object) -> tuple:
    parent, constraints = obj.parent, obj.constraints
    return (
        (obj.data, obj.rotation_mode, len(obj.modifiers), obj.rigid_body is None),
        obj.lock_location[:] + obj.lock_rotation[:],
        parent and (parent, obj.parent_type, plain(obj.matrix_parent_inverse)),
        [constraint.mute for constraint in constraints[:]],
        obj.animation_data and animated_paths(obj),
    )


def rigid_world_nodes(scene: Scene) -> list[Node]:
    """All that Blender's rigid body simulation depends on."""
    takes_part = [
        obj
        for obj in scene.objects
        if obj.rigid_body or obj.rigid_body_constraint or (obj.field and obj.field.type != "NONE")
    ]
    shapes = [Node(obj, Part.GEOMETRY) for obj in takes_part if obj.rigid_body]
    settings = [Node(scene, Part.PROPERTY, path) for path in ("gravity", "use_gravity")]
    return [Node(obj, Part.TRANSFORM) for obj in takes_part] + shapes + settings
