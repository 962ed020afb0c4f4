"""The pieces that links are built of, each along +Z.

No count of points depends on the pose, so that motion blur can follow them.
"""

import math
from typing import NamedTuple

from bpy.types import Material

from .node_builder import Number, Point, Socket, Tree

_PER_TURN = 20
_PER_LAY = 8  # points in each turn of a rope's strands
_MOST_TURNS = 1000.0
_LEAD = 0.5  # turns in which a coil's wire leaves the axis


class Piece(NamedTuple):
    """Lists of geometry: of the intact link, and what each end keeps of the broken one."""

    whole: list[Socket]
    at_a: list[Socket]
    at_b: list[Socket]

    def beside(self, *others: "Piece") -> "Piece":
        lists = zip(self, *others, strict=True)
        return Piece(*([geometry for some in column for geometry in some] for column in lists))


def on_a(*geometries: Socket) -> Piece:
    return Piece([*geometries], [*geometries], [])


def on_b(*geometries: Socket) -> Piece:
    return Piece([*geometries], [], [*geometries])


def circle(t: Tree, radius: Number, sides: int) -> Socket:
    return t.named("CurvePrimitiveCircle", {"Resolution": sides, "Radius": radius})


def sweep(t: Tree, path: Socket, profile: Socket, material: Socket | Material) -> Socket:
    mesh = t.named("CurveToMesh", {0: path, 1: profile, "Fill Caps": True})
    return t.named("SetMaterial", {0: mesh, "Material": material})


def bar(
    t: Tree, start: Point, end: Point, radius: Number, material: Socket | Material, sides: int = 12
) -> Socket:
    return sweep(t, t.node("CurvePrimitiveLine", start, end), circle(t, radius, sides), material)


def rod(
    t: Tree, low: Number, high: Number, radius: Number, material: Socket | Material, sides: int = 24
) -> Socket:
    return bar(t, t.point(z=low), t.point(z=high), radius, material, sides)


def strand(t: Tree, path: Socket, profile: Socket, material: Socket | Material) -> Piece:
    """A wire, which snaps in the middle."""
    halves = [t.named("TrimCurve", {0: path, 2: a, 3: b}) for a, b in ((0.0, 0.5), (0.5, 1.0))]
    return Piece(*([sweep(t, curve, profile, material)] for curve in (path, *halves)))


def _count(t: Tree, turns: Number, per_turn: int) -> Socket:
    return t.math("CEIL", t.clamp(turns, 1.0, _MOST_TURNS) * per_turn)


def polyline(t: Tree, count: Socket, position: Socket) -> Socket:
    line = t.named("ResampleCurve", {0: t.node("CurvePrimitiveLine"), "Count": count})
    return t.named("SetPosition", {0: line, "Position": position})


def _around(t: Tree, radius: Number, angle: Number, height: Number) -> Socket:
    x, y = (radius * t.math(wave, angle) for wave in ("COSINE", "SINE"))
    return t.node("ShaderNodeCombineXYZ", x, y, height)


def helix(
    t: Tree,
    low: Number,
    high: Number,
    radius: Number,
    turns: Number,
    stems: tuple[Number, Number] | None = None,
    bulge: float = 0.0,
) -> Socket:
    """A coil with closed ends. Given `stems`, it bends onto the axis and runs to those heights."""
    total, index = turns + 2 * _LEAD, t.node("InputIndex")
    count, first = _count(t, total, _PER_TURN), 1.0 if stems else 0.0
    turn = t.ramp(index, (first, count + first), (0.0, total))
    active = t.math("SMOOTH_MAX", turn - 1.25 * _LEAD, 0.0, _LEAD)
    rise = t.math("SMOOTH_MIN", active, turns - _LEAD / 2, _LEAD) / (turns - _LEAD / 2)
    if bulge:
        radius = radius * (1 - bulge + bulge * t.math("SINE", rise * math.pi))
    if not stems:
        return polyline(
            t, count + 1, _around(t, radius, turn * math.tau, low + (high - low) * rise)
        )
    bend = t.least(radius * 0.5, (high - low) * 0.25)
    leaving = t.ramp(turn, (0.0, _LEAD), (1.0, 0.0))
    arriving = t.ramp(turn, (total - _LEAD, total), (0.0, 1.0))
    height = t.ramp(rise, (0.0, 1.0), (low + bend, high - bend))
    height = height + bend * (arriving * arriving - leaving * leaving)
    height = t.switch("FLOAT", t.math("LESS_THAN", index, 0.5), height, stems[0])
    height = t.switch("FLOAT", t.math("GREATER_THAN", index, count + 1.5), height, stems[1])
    out = t.ramp(leaving + arriving, (0.0, 1.0), (radius, 0.0), "SMOOTHSTEP")
    return polyline(t, count + 3, _around(t, out, turn * math.tau, height))


def spiral(
    t: Tree, height: Number, outer: Number, inner: Number, turns: Number, twist: Number
) -> Socket:
    """Its outer end stays on +X, and its inner end turns by `twist`."""
    count = _count(t, turns + 1, 2 * _PER_TURN)
    share = t.node("InputIndex") / count
    radius = t.ramp(share, (0.0, 1.0), (outer, inner))
    return polyline(t, count + 1, _around(t, radius, share * (turns * math.tau + twist), height))


def damper(
    t: Tree, stems: tuple, span: tuple, barrel: Number, radii: tuple, materials: tuple
) -> Piece:
    """A cylinder of length `barrel`, or as much as fits into `span`, and the rod that slides in it.

    The radii and materials are those of the cylinder and of the rod.
    """
    (low, high), (wide, thin), (paint, steel) = span, radii, materials
    mouth = low + t.least(barrel, (high - low) * 0.9)
    collar = t.least(wide * 0.5, (high - low) * 0.05)
    cylinder = on_a(
        rod(t, low, mouth, wide, paint),
        rod(t, mouth, mouth + collar, (wide + thin) * 0.55, steel),
    )
    shaft = Piece(
        [rod(t, stems[0], stems[1], thin, steel, 12)],
        [rod(t, stems[0], low, thin, steel, 12)],
        [rod(t, (low + high) * 0.5, stems[1], thin, steel, 12)],
    )
    return cylinder.beside(shaft, on_b(rod(t, high - collar, high, wide * 0.8, paint)))


def rope(
    t: Tree,
    chord: Number,
    length: Number,
    down: Socket,
    radius: Number,
    turns: Number,
    material: Socket | Material,
) -> Piece:
    """A parabola of this `length`, which sags along the unit vector `down`.

    It is swept along +X and then turned, because the normal of a curve along Z jumps as it bends.
    """
    x, y, along = t.components(down)
    across = t.math("SQRT", x * x + y * y)
    length = t.most(length, chord)
    end, middle = t.point(chord), t.point(chord * 0.5)
    way, count = t.point(along, across), _count(t, turns, _PER_LAY) + 16

    def parabola(pull: Socket) -> Socket:
        return t.node("CurveQuadraticBezier", 32, (0, 0, 0), middle + way * pull, end)

    # The pull on the control point lies between two bounds. Two secant steps give 1% in length.
    spare = length * length - chord * chord
    pull, fall = t.math("SQRT", spare * 0.75), chord * along
    most = (t.math("SQRT", spare + fall * fall) + t.math("SQRT", spare)) * 0.5
    longest = t.node("CurveLength", parabola(most))
    for _ in range(2):
        found = t.node("CurveLength", parabola(pull))
        pull = pull + (most - pull) * t.clamp((length - found) / (longest - found), 0.0, 1.0)
    curve = t.named("ResampleCurve", {0: parabola(pull), "Count": count + 1})
    lay = t.node("InputIndex") * (turns * math.tau / count) - t.math("ARCTAN2", y, x)
    curve = t.named("SetCurveTilt", {0: curve, "Tilt": lay})
    frame = t.node(
        "FunctionNodeAxesToRotation", (0, 0, 1), down, primary_axis="X", secondary_axis="Y"
    )
    swept = strand(t, curve, three_strands(t, radius), material)
    return Piece(*([t.moved(mesh, rotation=frame)] for (mesh,) in swept))


def three_strands(t: Tree, radius: Number) -> Socket:
    groove = t.math("LESS_THAN", t.math("MODULO", t.node("InputIndex"), 4.0), 0.5)
    position = t.node("InputPosition") * (1 - groove * 0.45)
    return t.named("SetPosition", {0: circle(t, radius, 12), "Position": position})
