"""Blender's force fields as fields of the core, which push as they push its own rigid bodies.

Blender divides a field's strength by the frame rate, and measures its falloff in its own units.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import numpy as np
from bpy.types import FieldSettings, LayerCollection, Object, Scene, UILayout

from ..engine import pc
from ..properties.access import role_of
from ..properties.versions import predates_fields
from .adapter import Body, owner_of
from .animation import animated_paths
from .declared import Arguments
from .dependencies import Node, Part, place_node, simulated_among, upstream
from .digests import digests
from .features import Feature
from .rotations import unit_columns
from .values import Values, split_sample

if TYPE_CHECKING:
    from .plan import Plan
    from .survey import Survey

KINDS = {
    "WIND": "wind",
    "FORCE": "radial",
    "VORTEX": "vortex",
    "TURBULENCE": "turbulence",
    "DRAG": "drag",
}
_SOURCES = ("POINT", "LINE", "PLANE")
_SIDES = {"BOTH": 0, "POSITIVE": 1, "NEGATIVE": -1}
_MOST_DRAG = 2.0  # Blender takes no more of either drag, whatever is typed
_SWITCHES = (
    *("type", "shape", "falloff_type", "z_direction", "use_gravity_falloff", "use_global_coords"),
    *("use_min_distance", "use_max_distance", "use_radial_min", "use_radial_max"),
    "apply_to_location",
)


def _has_field(obj: Object) -> bool:
    return obj.field is not None and obj.field.type != "NONE"


def _field_of(obj: Object) -> FieldSettings:
    return cast(FieldSettings, obj.field)


def _enabled_objects(layer: LayerCollection) -> Iterator[Object]:
    if not (layer.exclude or layer.collection.hide_viewport):
        yield from layer.collection.objects
    if not layer.collection.hide_viewport:
        for child in layer.children:
            yield from _enabled_objects(child)


def _acting(scene: Scene, objects: list[Object]) -> list[Object]:
    """As in Blender, a field that is disabled in viewports or excluded does nothing."""
    fields = list(filter(_has_field, objects))
    if not fields:
        return []
    enabled = {o for layer in scene.view_layers for o in _enabled_objects(layer.layer_collection)}
    return [
        obj
        for obj in fields
        if obj in enabled and (not obj.hide_viewport or "hide_viewport" in animated_paths(obj))
    ]


def _settings_of(obj: Object) -> list[Node]:
    paths = [path for path in animated_paths(obj) if path.startswith("field.")]
    return [Node(obj, Part.PROPERTY, path) for path in paths if hasattr(obj.field, path[6:])]


def _why_left_out(obj: Object) -> str:
    field = _field_of(obj)
    if field.type not in KINDS:
        kind = UILayout.enum_item_name(field, "type", field.type)
        return f"is of the type {kind}. Use Wind, Force, Vortex, Turbulence or Drag"
    if field.shape not in _SOURCES:
        return "has the shape of its mesh or curve. Set its Shape to Point, Line or Plane"
    if moved := simulated_among(upstream([place_node(obj), *_settings_of(obj)])):
        return f'depends on the simulated "{moved[0].name}". Put it on an object of its own'
    return ""


def _ignored_settings(obj: Object) -> list[str]:
    field, animated = _field_of(obj), animated_paths(obj)
    names = [name for name in ("noise", "use_absorption") if getattr(field, name)]
    labels = [field.bl_rna.properties[name].name for name in names]
    for name in _SWITCHES:
        if f"field.{name}" in animated:
            labels.append(f"keys on {field.bl_rna.properties[name].name}")
    return labels + ["keys on its visibility"] * ("hide_viewport" in animated)


def _clipped(value: float | pc.Track, least: float, most: float) -> float | pc.Track:
    if isinstance(value, pc.Track):
        return pc.Track(value.times, value.values.clip(least, most), "pieces")
    return min(max(value, least), most)


def _placement(values: Values, obj: Object) -> Arguments:
    place = values.place(place_node(obj))
    position = values.pose(place, np.zeros(3), turning=False)["position"]
    if place.key is None:
        return {"position": position, "axis": tuple(place.world[:3, 2].tolist())}
    frames, rows = values.samples.pieces(place.key)
    axes = unit_columns(np.matmul(*split_sample(rows))[..., :3, :3])[..., 2]
    return {"position": position, "axis": pc.Track(*values.timeline.pieces(frames, axes), "pieces")}


def _falloff(values: Values, obj: Object) -> Arguments:
    field, unit = _field_of(obj), values.timeline.metres_per_unit
    across = math.radians(1.0) if field.falloff_type == "CONE" else unit
    found = {"falloff": field.falloff_type.lower(), "side": _SIDES[field.z_direction]}
    for argument, name, factor, is_used in (
        ("power", "falloff_power", 1.0, True),
        ("min_distance", "distance_min", unit, field.use_min_distance),
        ("max_distance", "distance_max", unit, field.use_max_distance),
        ("radial_power", "radial_falloff", 1.0, True),
        ("min_radius", "radial_min", across, field.use_radial_min),
        ("max_radius", "radial_max", across, field.use_radial_max),
    ):
        if is_used:
            found[argument] = values.varying(field, name, factor)
    return found


def read_field(values: Values, obj: Object, fps: int) -> pc.Field:
    field, unit, animated = _field_of(obj), values.timeline.metres_per_unit, animated_paths(obj)

    def read(*names: str, factor: float = 1.0) -> float | pc.Track:
        """Blender has several names for one number, and any of them may hold its keys."""
        keyed = [name for name in names if f"field.{name}" in animated]
        return values.varying(field, (keyed or names)[0], factor)

    kind, law = KINDS[field.type], {}
    if kind == "drag":
        factor = fps / unit  # Blender's Linear goes with the speed squared, and the reverse
        quadratic = read("linear_drag", "strength", factor=factor)
        linear = read("quadratic_drag", "harmonic_damping")
        law["quadratic_drag"] = _clipped(quadratic, -math.inf, _MOST_DRAG * factor)
        law["linear_drag"] = _clipped(linear, -math.inf, _MOST_DRAG)
    else:
        law["strength"] = read("strength", "linear_drag", factor=unit / fps)
        law["linear_drag"] = read("flow", "inflow")
    if kind == "radial":
        law["inverse_square"] = field.use_gravity_falloff
    elif kind == "vortex" and field.shape != "POINT":
        kind, law["inflow"] = "whirlpool", read("strength", "linear_drag")
    elif kind == "turbulence":
        size = read("size")
        law["grain"] = _clipped(size or 1.0, 1e-3, math.inf)
        law["travels"] = not field.use_global_coords
    return pc.Field(
        kind,
        name=obj.name,
        source="line" if kind == "whirlpool" else field.shape.lower(),
        length=unit,
        **_placement(values, obj),
        **_falloff(values, obj),
        **law,
    )


def _is_set(body: Body, name: str) -> bool:
    settings = body.springworks.body
    if getattr(settings, name):
        return True
    animated = animated_paths(owner_of(body))
    return bool(animated) and settings.path_from_id(name) in animated


def _note_idle_wind(scene: Scene, found: Survey) -> None:
    if not (any(scene.springworks.wind) or "springworks.wind" in animated_paths(scene)):
        return
    if sleek := [obj for obj in found.bodies if not _is_set(obj, "drag")]:
        others = f" and {len(sleek) - 1} more" * (len(sleek) > 1)
        message = (
            f'The scene\'s wind does nothing to "{sleek[0].name}"{others}, whose drag is 0. Set '
            "Air Drag in the body's Forces."
        )
        found.note(sleek[0], message, blocking=False)


def _feels_fields(obj: Object) -> bool:
    if role_of(obj) == "DYNAMIC" and not predates_fields(obj) and _is_set(obj, "field_weight"):
        return True
    return obj.type == "ARMATURE"


class ForceFields(Feature):
    """Adds its fields to the plan's scene, where later features find them."""

    def __init__(self) -> None:
        self.forget_objects()

    def forget_objects(self) -> None:
        self._others: list[Object] = []  # all that could be given a field which pushes
        self._acting: list[Object] = []
        self._used: list[Object] = []
        self._digests: list[object] = []

    def _state(self, fields: list[Object]) -> list[object]:
        return digests([node for obj in fields for node in (place_node(obj), *_settings_of(obj))])

    def survey(self, scene: Scene, found: Survey) -> None:
        _note_idle_wind(scene, found)
        if not any(map(_feels_fields, found.members)):
            return
        self._others = [
            obj for obj in scene.objects if obj not in found.links and obj not in found.bodies
        ]
        self._others += [obj for obj in scene.objects if obj in found.bodies and _has_field(obj)]
        self._acting = _acting(scene, self._others)
        self._digests = self._state(self._acting)
        for obj in self._acting:
            name = f'Force field "{obj.name}"'
            if cause := _why_left_out(obj):
                found.note(obj, f"{name} pushes no body, since it {cause}.", blocking=False)
            elif _field_of(obj).apply_to_location:
                found.need(place_node(obj))
                for node in _settings_of(obj):
                    found.sample(node, upstream([node]))
                self._used.append(obj)
                if ignored := _ignored_settings(obj):
                    message = (
                        f"{name} pushes bodies without its {' and '.join(ignored)}. Key its "
                        "Strength instead, or add a Turbulence field."
                    )
                    found.note(obj, message, blocking=False)

    def plan(self, scene: Scene, plan: Plan) -> None:
        def add(obj: Object) -> None:
            plan.add(read_field(plan.values, obj, scene.render.fps))

        for obj in self._used:
            plan.attempt(add, obj)

    def has_changed(self, scene: Scene) -> bool:
        try:
            acting = _acting(scene, self._others)
            return acting != self._acting or self._state(acting) != self._digests
        except ReferenceError:
            return True
