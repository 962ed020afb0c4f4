"""Notices edits by comparing inputs, because a script's edits raise no event before `frame_set`.

Settings are not compared: their update callbacks count edits. Meshes, and the structure of large
scenes, are compared only after a hint from the dependency graph.
"""

import os
from typing import Any

import numpy as np

from ..bridge.animation import DELTA_PATHS, POSE_PATHS, animated_paths
from ..bridge.dependencies import Node, Part, upstream
from ..bridge.digests import bulk, digest, plain, world_digest
from ..bridge.drawn_curve import curve_digest
from ..bridge.survey import Survey
from ..properties.access import is_baked_body, is_link, role_of
from ..properties.hooks import hooks

_CHANNELS = (*POSE_PATHS, *DELTA_PATHS, "scale", "delta_scale")
_FEW = 50  # objects: up to here, reading them one by one is quicker than in bulk
_WRITTEN = (*DELTA_PATHS, "rotation_axis_angle")


def members_of(scene: Any) -> bytes:
    return bulk(scene.objects, "session_uid", 1, np.int32).tobytes()


class Watch:
    def __init__(self, scene: Any, found: Survey, nodes: list[Node]) -> None:
        """`nodes` are those that the samples depend on."""
        self._edits, self._members = hooks.edits, members_of(scene)
        self._is_idle = not found.members
        # Baked keys do not follow edits, so a scene that is all baked plays at their speed.
        self._is_baked = bool(found.bodies) and all(map(is_baked_body, found.bodies))
        self._nodes = [*nodes, *upstream(found.shaped), *found.related]
        ends = [end.obj for pair in (found.links | found.joints).values() for end in pair]
        solids = [obj for obj in found.members if not is_link(obj)]
        links = list(filter(is_link, found.members))
        self._placed = list(dict.fromkeys([*found.still, *solids, *ends, *links]))
        self._structure = list(map(_structure, self._placed))
        # Only animation can change with no hint, as can a parent's inverse.
        few = len(self._placed) <= 2 * _FEW
        self._checked = [obj for obj in self._placed if few or obj.animation_data or obj.parent]
        self._drawn = [obj for obj in links if obj.springworks.link.use_curve]
        # The channels of a baked object change with every frame, and are not its start pose.
        self._still = [obj for obj in found.still if not is_baked_body(obj)]
        self._baked = [obj for obj in found.still if is_baked_body(obj)]
        self._rows, self._count = None, len(scene.objects)  # counting walks the whole scene
        if len(self._still) > _FEW:
            row_of = {obj: row for row, obj in enumerate(scene.objects)}
            if all(obj in row_of for obj in self._still):
                self._rows = np.array([row_of[obj] for obj in self._still])
        self._channels = self._read_channels(scene, _CHANNELS)
        self._rest = self._read_rest(scene)

    def _read_channels(self, scene: Any, paths: tuple[str, ...]) -> dict[str, bytes]:
        def read(path: str) -> Any:
            if self._rows is None:
                return np.array([getattr(obj, path)[:] for obj in self._still])
            values = np.empty((self._count, len(getattr(self._still[0], path))), np.float32)
            scene.objects.foreach_get(path, values.ravel())
            return values[self._rows]

        return {path: read(path).tobytes() for path in paths}

    def _read_rest(self, scene: Any) -> list[Any]:
        if self._is_idle or self._is_baked:
            return []
        render, units, animated = scene.render, scene.unit_settings, animated_paths(scene)
        world = scene.rigidbody_world
        return [
            (render.fps, render.fps_base, scene.frame_start, units.system, units.scale_length),
            "use_gravity" in animated or scene.use_gravity,
            [v for i, v in enumerate(plain(scene.gravity)) if i not in animated.get("gravity", ())],
            (
                animated,
                self._nodes and world_digest(world),
                world and world.enabled,
                os.environ.get("SPRINGWORKS_BACKEND"),
            ),
            [_structure(obj) for obj in self._checked],
            np.array([(*obj.scale, *obj.delta_scale) for obj in self._baked]).tobytes(),
            self._rows is not None and bulk(scene.objects, "rotation_mode", 1, np.int32).tobytes(),
            [curve_digest(obj.springworks.link.curve) for obj in self._drawn],
            [digest(node) for node in self._nodes],
        ]

    def accept_poses(self, scene: Any) -> None:
        """What was just written is no edit."""
        if not self._is_baked:
            self._channels |= self._read_channels(scene, _WRITTEN)

    def objects_changed(self, scene: Any) -> bool:
        return members_of(scene) != self._members

    def structure_changed(self, scene: Any) -> bool:
        if self.objects_changed(scene):
            return True
        return not self._is_baked and list(map(_structure, self._placed)) != self._structure

    def has_changed(self, scene: Any) -> bool:
        if hooks.edits != self._edits:
            return True
        if self._is_idle or self._is_baked:
            return self._is_baked and self.objects_changed(scene)
        try:
            return (
                self.objects_changed(scene)
                or self._read_channels(scene, _CHANNELS) != self._channels
                or self._read_rest(scene) != self._rest
            )
        except ReferenceError:  # something outside the scene was removed
            return True


def _structure(obj: Any) -> tuple:
    if is_link(obj) and role_of(obj) == "NONE":
        return (obj.animation_data and animated_paths(obj),)
    parent, constraints = obj.parent, obj.constraints
    return (
        (obj.data, obj.rotation_mode, len(obj.modifiers), obj.rigid_body is None),
        parent and (parent, obj.parent_type, plain(obj.matrix_parent_inverse)),
        [constraint.mute for constraint in constraints],
        obj.animation_data and animated_paths(obj),
    )


def rigid_world_nodes(scene: Any) -> list[Node]:
    """All that Blender's rigid body simulation depends on."""
    takes_part = [
        obj
        for obj in scene.objects
        if obj.rigid_body or obj.rigid_body_constraint or (obj.field and obj.field.type != "NONE")
    ]
    shapes = [Node(obj, Part.GEOMETRY) for obj in takes_part if obj.rigid_body]
    settings = [Node(scene, Part.PROPERTY, path) for path in ("gravity", "use_gravity")]
    return [Node(obj, Part.TRANSFORM) for obj in takes_part] + shapes + settings
