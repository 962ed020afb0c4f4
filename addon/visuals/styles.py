"""The node group of each look. All have the same inputs, so that a link can swap them.

A group reads the hooked points of the link's mesh: the ends A and B, and for a spiral the tips of
its axis and of its X axis. It builds in the world, so the link's own transform does not matter.
"""

import math
from collections.abc import Callable
from functools import partial

import bpy
from bpy.types import Material, NodeTree

from ..properties.link import LinkSettings
from . import geometry
from .datablocks import shared
from .geometry import Piece, on_a, on_b
from .materials import shared_material
from .node_builder import Socket, Tree

INPUTS = {
    "Radius": "Float",
    "Wire": "Float",
    "Turns": "Float",
    "Material": "Material",
    "Stems": "Vector",  # how much of the link is inside A and inside B, and its length at the start
    "Down": "Vector",
    "Heading": "Vector",  # the Euler angles of a frame whose Z is near the link's direction
    "Measure": "Float",  # a rope's rest length, a spiral's twist, or a series spring's stretch
    "Broken": "Float",
}
SOCKETS = {name: f"Socket_{number}" for number, name in enumerate(INPUTS, start=2)}
"""Blender numbers sockets as they are made. Saved drivers name them, so the order is fixed."""

_KINK = (0.1, 0.2, 0.0)  # radians by which the halves of a broken link turn aside
_BOW = (0.3, 0.15, 0.0)  # how far an upright rope leans, so that its slack shows
_COIL_SHARE = 0.5  # of a spring and a damper in series, at the start


class _Link:
    """The numbers that a look is built from."""

    def __init__(self, group: NodeTree, style: str) -> None:
        self.t = t = Tree(group)
        self.mesh, *given = t.outputs("NodeGroupInput", {})
        self.radius, wire, turns, self.material, stems, self.down, heading, *state = given
        self.measure, self.broken, *_ = state
        self.wire, self.turns = wire * 0.5, t.most(turns, 1.0)  # the wire's radius
        self.own_matrix = t.node("ObjectInfo", t.node("SelfObject"))
        self.a = self._point(0)
        gap = self._point(1) - self.a
        self.frame = t.node("FunctionNodeEulerToRotation", heading)
        if style == "Spiral":
            self.frame = t.node(
                "FunctionNodeAxesToRotation", self._point(2) - self.a, self._point(3) - self.a
            )
        if style in ("Spiral", "Slide"):
            self.x, self.y, self.reach = t.components(self.inside(gap))
        else:
            self.frame = t.node("FunctionNodeAlignRotationToVector", self.frame, 1.0, gap)
            self.reach = t.vector_math("LENGTH", gap)
        self.stem_a, self.stem_b, self.start = t.components(stems)
        self.stems = self.stem_a + self.stem_b
        self.distance = t.math("ABSOLUTE", self.reach)
        stubs = self.distance * 0.75 + t.least(self.stems, self.distance) * 0.25
        stubs = t.least(stubs, t.most(self.start, self.stems + self.radius * 4))
        self.length = t.switch("FLOAT", self.broken, self.distance, stubs)
        # The stems give way once the turns touch.
        room = t.clamp((self.length - self.turns * wire) / self.stems, 0.0, 1.0)
        self.low, self.high = self.stem_a * room, self.length - self.stem_b * room

    def _point(self, index: int) -> Socket:
        t = self.t
        own = t.node(
            "SampleIndex", self.mesh, t.node("InputPosition"), index, data_type="FLOAT_VECTOR"
        )
        return t.node("FunctionNodeTransformPoint", own, self.own_matrix)

    def inside(self, vector: Socket) -> Socket:
        """A direction of the world in the link's frame."""
        back = self.t.node("FunctionNodeInvertRotation", self.frame)
        return self.t.node("FunctionNodeRotateVector", vector, back)

    def wound(self, path: Socket, thinner: float = 1.0) -> Piece:
        profile = geometry.circle(self.t, self.wire * thinner, 8)
        return geometry.strand(self.t, path, profile, self.material)

    def snapped(self, piece: Piece) -> Socket:
        """The piece or, once broken, its halves bent aside at their ends."""
        t = self.t
        at_b = t.moved(t.join(piece.at_b), translation=t.point(z=self.length * -1))
        halves = [
            t.moved(t.join(piece.at_a), rotation=_KINK),
            t.moved(at_b, translation=t.point(z=self.distance), rotation=_KINK),
        ]
        return t.switch("GEOMETRY", self.broken, t.join(piece.whole), t.join(halves))

    def finish(self, mesh: Socket) -> None:
        t = self.t
        placed = t.node("FunctionNodeCombineTransform", self.a, self.frame)
        own = t.node(
            "FunctionNodeMatrixMultiply",
            t.node("FunctionNodeInvertMatrix", self.own_matrix),
            placed,
        )
        mesh = t.named("Transform", {0: mesh, "Transform": own}, mode="MATRIX")
        t.outputs("NodeGroupOutput", {0: mesh})


def _line(group: NodeTree) -> None:
    """Straight from the mesh's edge, in few nodes, because large nets use it."""
    t = Tree(group)
    mesh, _, wire, _, material, _, _, _, _, broken, *_ = t.outputs("NodeGroupInput", {})
    edge = t.node("MeshToCurve", mesh)
    stubs = [t.named("TrimCurve", {0: edge, 2: a, 3: b}) for a, b in ((0.0, 0.2), (0.8, 1.0))]
    path = t.switch("GEOMETRY", broken, edge, t.join(stubs))
    t.outputs(
        "NodeGroupOutput", {0: geometry.sweep(t, path, geometry.circle(t, wire * 0.5, 8), material)}
    )


def _coil(s: _Link, bulge: float = 0.0) -> Socket:
    path = geometry.helix(s.t, s.low, s.high, s.radius, s.turns, (0.0, s.length), bulge)
    return s.snapped(s.wound(path))


def _slide(s: _Link) -> Socket:
    """A coil along the axis, and a bar across to an end B that is off it."""
    t = s.t
    back = t.point(t.math("LESS_THAN", s.reach, 0.0) * math.pi)
    across = geometry.bar(t, t.point(z=s.reach), t.point(s.x, s.y, s.reach), s.wire, s.material)
    return t.join([t.moved(_coil(s), rotation=back), across])


def _barrel(s: _Link, share: float = 0.55) -> Socket:
    return s.t.most((s.start - s.stems) * share, s.radius * 2)


def _damper(s: _Link) -> Socket:
    radii, materials = (s.radius, s.wire), (s.material, shared_material("Steel"))
    return s.snapped(
        geometry.damper(s.t, (0.0, s.length), (s.low, s.high), _barrel(s), radii, materials)
    )


def _inner_damper(s: _Link, stems: tuple, span: tuple, barrel: Socket, size: float) -> Piece:
    radii = (s.radius * size, s.radius * (0.38 * size))
    return geometry.damper(
        s.t, stems, span, barrel, radii, (shared_material("Graphite"), shared_material("Steel"))
    )


def _coil_over(s: _Link) -> Socket:
    t, dark = s.t, shared_material("Graphite")
    seat, wide = t.least(s.wire * 2, (s.high - s.low) * 0.1), s.radius + s.wire * 1.5
    low, high = s.low + seat, s.high - seat
    coil = s.wound(geometry.helix(t, low + s.wire * 0.5, high - s.wire * 0.5, s.radius, s.turns))
    return s.snapped(
        coil.beside(
            _inner_damper(s, (0.0, s.length), (low, high), _barrel(s), 0.55),
            on_a(geometry.rod(t, s.low, low, wide, dark)),
            on_b(geometry.rod(t, high, s.high, wide, dark)),
        )
    )


def _in_series(s: _Link, stems: tuple, span: tuple, size: float) -> Piece:
    """The coil has its true stretch, and the damper takes the rest."""
    t, (low, high) = s.t, span
    coil = (s.start - s.stems) * _COIL_SHARE + s.measure
    joint = low + t.clamp(coil, (high - low) * 0.1, (high - low) * 0.9)
    path = geometry.helix(t, low, joint, s.radius * size, s.turns * 0.5, (stems[0], joint + s.wire))
    barrel = _barrel(s, 0.55 * (1 - _COIL_SHARE))
    damper = _inner_damper(s, (joint, stems[1]), (joint, high), barrel, 0.6 * size)
    return on_a(*s.wound(path, size).whole).beside(damper._replace(at_a=[], at_b=damper.whole))


def _maxwell(s: _Link) -> Socket:
    return s.snapped(_in_series(s, (0.0, s.length), (s.low, s.high), 1.0))


def _standard_solid(s: _Link) -> Socket:
    """A coil and a Maxwell link between two yokes."""
    t, steel, size = s.t, shared_material("Steel"), 0.6
    margin, side = t.least(s.radius * 0.3, (s.high - s.low) * 0.1), s.radius * 0.8
    yokes = (s.low + margin, s.high - margin)
    span = (yokes[0] + margin, yokes[1] - margin)
    coil = s.wound(geometry.helix(t, *span, s.radius * size, s.turns, yokes), size)
    arms = [
        Piece(*([t.moved(t.join(some), translation=t.point(x))] for some in piece))
        for piece, x in ((coil, side * -1), (_in_series(s, yokes, span, size), side))
    ]
    out = side + s.wire * 2
    ends = [
        held(
            geometry.rod(t, z, tip, s.wire, steel, 12),
            geometry.bar(t, t.point(out * -1, z=z), t.point(out, z=z), s.wire * 1.2, steel),
        )
        for held, z, tip in zip((on_a, on_b), yokes, (0.0, s.length), strict=True)
    ]
    return s.snapped(arms[0].beside(arms[1], *ends))


def _rope(s: _Link) -> Socket:
    t, down = s.t, s.inside(s.down)
    upright = t.math("POWER", t.math("ABSOLUTE", t.components(down)[2]), 100.0)  # half at 7°
    down = t.vector_math("NORMALIZE", down + t.vector_math("MULTIPLY", _BOW, upright))
    length = t.switch("FLOAT", s.broken, s.measure, s.length * 1.02)
    return s.snapped(geometry.rope(t, s.length, length, down, s.wire, s.turns, s.material))


def _spiral(s: _Link) -> Socket:
    """A post on A holds the outer end, and a shaft from B the inner end."""
    t, steel = s.t, shared_material("Steel")
    side = 1 - t.math("LESS_THAN", s.reach, s.radius * -0.1) * 2
    height = (s.stem_a + t.most((s.distance - s.stems) * 0.5, s.wire * 4)) * side
    hub, beyond = s.radius * 0.12, height + s.wire * side * 3
    twist = t.switch("FLOAT", s.broken, s.measure, 0.0)
    path = geometry.spiral(t, height, s.radius, hub, s.turns, twist)
    spring = s.wound(path)
    outer = t.named("TrimCurve", {0: path, 2: 0.0, 3: 0.45})
    inner = t.moved(t.named("TrimCurve", {0: path, 2: 0.9, 3: 1.0}), rotation=t.point(z=s.measure))
    stubs = t.join([*s.wound(outer).whole, *s.wound(inner).whole])
    foot, level = t.point(s.radius), t.point(z=s.reach)
    tip = height + t.math("SIGN", height - s.reach) * s.wire * 3
    return t.join(
        [
            t.switch("GEOMETRY", s.broken, spring.whole[0], stubs),
            geometry.bar(t, (0, 0, 0), foot, s.wire * 1.5, steel),
            geometry.bar(t, foot, t.point(s.radius, z=beyond), s.wire * 1.5, steel),
            geometry.bar(t, t.point(z=tip), level, hub, steel),
            geometry.bar(t, level, t.point(s.x, s.y, s.reach), s.wire * 1.5, steel),
        ]
    )


_STYLES: dict[str, tuple[Callable[[_Link], Socket], str]] = {
    "Coil": (_coil, "Blued Steel"),
    "Barrel Coil": (partial(_coil, bulge=0.5), "Blued Steel"),
    "Slide": (_slide, "Blued Steel"),
    "Damper": (_damper, "Graphite"),
    "Coil-Over": (_coil_over, "Red"),
    "Maxwell": (_maxwell, "Red"),
    "Standard Solid": (_standard_solid, "Red"),
    "Cord": (_rope, "Rope"),
    "Spiral": (_spiral, "Red"),
}
_BY_KIND = {
    "LINEAR": "Slide",
    "DAMPER": "Damper",
    "KELVIN_VOIGT": "Coil-Over",
    "CORD": "Cord",
    "CUSTOM": "Barrel Coil",
    "TORSION": "Spiral",
    "MAXWELL": "Maxwell",
    "STANDARD_SOLID": "Standard Solid",
}


def model_of(link: LinkSettings) -> str:
    return _BY_KIND.get(link.kind, "Coil")


def style_of(link: LinkSettings) -> str | None:
    display = link.display
    if display == "NONE":
        return None
    return "Line" if display == "LINE" else model_of(link)


def material_of(style: str) -> Material:
    return shared_material(_STYLES["Coil" if style == "Line" else style][1])


def new_group(name: str) -> NodeTree:
    group = bpy.data.node_groups.new(name, "GeometryNodeTree")
    group.is_modifier = True
    for way in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    return group


def group_of(style: str) -> NodeTree:
    def make(name: str) -> NodeTree:
        group = new_group(name)
        for label, kind in INPUTS.items():
            socket = group.interface.new_socket(label, socket_type=f"NodeSocket{kind}")
            socket.hide_in_modifier = True  # the link's settings would overwrite what is typed
        if style == "Line":
            _line(group)
        else:
            link = _Link(group, style)
            link.finish(_STYLES[style][0](link))
        return group

    return shared(bpy.data.node_groups, style, make)
