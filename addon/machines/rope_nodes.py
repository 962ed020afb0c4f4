"""The node group that draws a rope along the way of `rope_path`, without the extension.

It reads a mesh that has the centre of each wheel, and then the tip of each axis. No count of points
depends on the pose, so that motion blur can follow them.
"""

import math
from typing import NamedTuple

import bpy
from bpy.types import NodeTree
from mathutils import Euler

from ..visuals import geometry
from ..visuals.datablocks import shared
from ..visuals.node_builder import Operand, Socket, Tree
from ..visuals.styles import new_group

INPUTS = {"Thickness": "Float", "Length": "Float", "Count": "Int", "Down": "Vector"}
INPUTS |= {"Material": "Material"}
SOCKETS = {name: f"Socket_{number}" for number, name in enumerate(INPUTS, start=2)}
RADIUS, WRAP = "wheel_radius", "start_wrap"  # attributes of the mesh
LAY = 6.0  # thicknesses in which the strands go round once
PART = "Wrapped Rope"

_ARC, _SPAN = 48, 16  # points
_TAUT = 5e-4  # of the length: less slack than this is rounding
_LEAN = (0.04, 0.02, 0.0)  # picks the side to which an upright span bows
_ASKEW = (0.9, 0.6, 0.0)  # the normal of a curve along Z jumps, so it is swept turned


class _Wheels(NamedTuple):
    """Fields over the wheels."""

    centre: Socket
    axis: Socket
    arm: Socket  # to where the rope arrives
    wrap: Socket
    exit: Socket
    span: Socket  # from there to the next wheel


def _sample(t: Tree, source: Socket, field: Socket, index: Operand) -> Socket:
    kind = "FLOAT_VECTOR" if field.output.type == "VECTOR" else "FLOAT"
    return t.node("SampleIndex", source, field, index, data_type=kind, clamp=True)


def _cross(t: Tree, a: Operand, b: Operand) -> Socket:
    return t.vector_math("CROSS_PRODUCT", a, b)


def _dot(t: Tree, a: Operand, b: Operand) -> Socket:
    return t.vector_math("DOT_PRODUCT", a, b)


def _wheels(t: Tree, mesh: Socket, world: Socket, stations: Socket, count: Socket) -> _Wheels:
    index = t.node("InputIndex")
    place = t.node("FunctionNodeTransformPoint", t.node("InputPosition"), world)
    radius, near = (
        _sample(t, mesh, t.node("InputNamedAttribute", name), index) for name in (RADIUS, WRAP)
    )
    centre = _sample(t, mesh, place, index)
    axis = t.vector_math("NORMALIZE", _sample(t, mesh, place, index + count) - centre)

    def beside(field: Socket, step: int) -> Socket:
        return _sample(t, stations, field, index + step)

    way, step = beside(centre, 1) - centre, beside(axis * radius, 1) - axis * radius
    heading = way * t.math("SQRT", _dot(t, way, way) - _dot(t, step, step)) + _cross(t, way, step)
    first, last = (
        t.vector_math("NORMALIZE", _cross(t, along, axis))
        for along in (beside(heading, -1), heading)
    )
    wrap = t.math("ARCTAN2", _dot(t, _cross(t, first, last), axis), _dot(t, first, last))
    wrap = t.math("WRAP", wrap, near + math.pi, near - math.pi)
    arm, leaving = first * radius, centre + last * radius
    return _Wheels(centre, axis, arm, wrap, leaving, beside(centre + arm, 1) - leaving)


def _sag(t: Tree, span: Socket, spare: Socket, down: Socket) -> Socket:
    """The depth of a parabola that is longer than its span by the share `spare`."""
    along, down = t.vector_math("NORMALIZE", span), down + _LEAN
    aside = t.vector_math("NORMALIZE", down - along * _dot(t, down, along))
    depth = t.math("SQRT", spare * 0.375 + spare * spare * 0.25)
    return aside * (t.vector_math("LENGTH", span) * depth)


def _way(t: Tree, mesh: Socket, world: Socket, length: Socket, down: Socket) -> Socket:
    count = t.node("AttributeDomainSize", mesh) * 0.5
    stations = t.node("Points", count)
    wheels = _wheels(t, mesh, world, stations, count)
    wrapped, straight = (
        t.outputs("AttributeStatistic", {0: stations, "Attribute": field})[2]
        for field in (
            t.vector_math("LENGTH", wheels.arm) * wheels.wrap,
            t.vector_math("LENGTH", wheels.span),
        )
    )
    spare = t.most(length * (1 - _TAUT) - wrapped - straight, 0.0) / straight
    index = t.node("InputIndex")
    number, step = t.math("FLOOR", index / (_ARC + _SPAN)), t.math("MODULO", index, _ARC + _SPAN)
    own = _Wheels(*(_sample(t, stations, field, number) for field in wheels))
    angle = own.wrap * (step / _ARC)
    on_arc = own.arm * t.math("COSINE", angle) + own.centre
    on_arc = on_arc + _cross(t, own.axis, own.arm) * t.math("SINE", angle)
    share = (step - _ARC) / _SPAN
    on_span = (
        own.exit + own.span * share + _sag(t, own.span, spare, down) * (share * (1 - share) * 4)
    )
    position = t.switch("VECTOR", t.math("LESS_THAN", step, _ARC), on_span, on_arc)
    return geometry.polyline(t, count * (_ARC + _SPAN), position)


def _build(group: NodeTree) -> None:
    t = Tree(group)
    mesh, thickness, length, count, down, material, *_ = t.outputs("NodeGroupInput", {})
    world = t.node("ObjectInfo", t.node("SelfObject"))
    way = t.moved(_way(t, mesh, world, length, down), rotation=_ASKEW)
    # Counted from the last point, so that the strands move with what a winch lifts.
    turns = t.least(t.node("CurveLength", way) / (thickness * LAY), count / 6)
    lay = (t.node("InputIndex") / count - 1) * (turns * math.tau)
    curve = t.named("ResampleCurve", {0: way, "Count": count + 1})
    curve = t.named("SetCurveTilt", {0: curve, "Tilt": lay})
    rope = geometry.sweep(t, curve, geometry.three_strands(t, thickness * 0.5), material)
    upright = Euler(_ASKEW).to_matrix().transposed().to_euler()
    rope = t.moved(rope, rotation=(upright.x, upright.y, upright.z))
    back = t.node("FunctionNodeInvertMatrix", world)
    rope = t.named("Transform", {0: rope, "Transform": back}, mode="MATRIX")
    t.outputs("NodeGroupOutput", {0: rope})


def rope_group() -> NodeTree:
    def make(name: str) -> NodeTree:
        group = new_group(name)
        for label, kind in INPUTS.items():
            socket = group.interface.new_socket(label, socket_type=f"NodeSocket{kind}")
            socket.hide_in_modifier = True  # the rope's settings would overwrite what is typed
        _build(group)
        return group

    return shared(bpy.data.node_groups, PART, make)
