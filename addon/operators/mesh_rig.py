"""A body at each vertex of a mesh, and a link along each edge."""

from collections import Counter

import bmesh
import bpy
import numpy as np
from bpy.types import Context, Mesh, Object

from ..bridge.digests import bulk
from ..bridge.timeline import origin_of
from ..bridge.values import Array
from ..problems import Refusal
from ..properties.access import is_connector, is_editable, role_of
from ..visuals.skin import follow_bodies
from .bulk_links import End, Style, check_count, link_pairs, new_collection
from .linking import follows_something, home_collection, start_matrix
from .patterns import Pairs

PINS = (
    ("AUTO", "Automatic", "The selection if it is partial, else the border, else the top", 0),
    ("SELECTED", "Selected", "The vertices that are selected in Edit Mode", 1),
    ("BORDER", "Border", "The rim of a surface, and the ends of a string of edges", 2),
    ("TOP", "Top", "The highest vertices", 3),
    ("NONE", "None", "Every vertex is free", 4),
)
_BALL = 0.12  # a body's radius, as a share of the middling edge


def _pairs(mesh: Mesh, diagonals: bool) -> Pairs:
    edges = [(min(a, b), max(a, b)) for a, b in bulk(mesh.edges, "vertices", 2, np.int32).tolist()]
    for face in mesh.polygons if diagonals else ():
        corners = face.vertices[:]
        across = zip(corners, corners[len(corners) // 2 :], strict=False)
        edges += [(min(a, b), max(a, b)) for a, b in across]
    return list(dict.fromkeys(edges))


def _border(mesh: Mesh) -> set[int]:
    faces = Counter(edge for face in mesh.polygons for edge in face.edge_keys)
    edges = Counter(vertex for edge in mesh.edge_keys for vertex in edge)
    rim = {vertex for edge, count in faces.items() if count == 1 for vertex in edge}
    return rim | {vertex for vertex, count in edges.items() if count == 1}


def _pinned(mesh: Mesh, points: Array, pin: str) -> set[int]:
    level = points[:, 2].max() - 1e-4 * np.ptp(points, axis=0).max()
    choices = {
        "SELECTED": {vertex.index for vertex in mesh.vertices if vertex.select},
        "BORDER": _border(mesh),
        "TOP": set(np.flatnonzero(points[:, 2] >= level).tolist()),
    }
    if pin == "AUTO":
        return next((some for some in choices.values() if 0 < len(some) < len(points)), set())
    return choices.get(pin, set())


def _ball(name: str, radius: float) -> Mesh:
    shape, mesh = bmesh.new(), bpy.data.meshes.new(name)
    bmesh.ops.create_icosphere(shape, subdivisions=2, radius=radius)
    shape.to_mesh(mesh)
    shape.free()
    mesh.shade_smooth()
    return mesh


def _bodies(
    source: Object, points: Array, pinned: set[int], radius: float, mass: float
) -> list[Object]:
    """Named so that they sort in the order of the vertices. Anchors move with the source."""
    stem, digits = source.name.encode()[:48].decode(errors="ignore"), len(str(len(points) - 1))
    ball, to_source = _ball(f"{stem} Point", radius), start_matrix(source).inverted()
    bodies = []
    for number, point in enumerate(points.tolist()):
        obj = bpy.data.objects.new(f"{stem} {number:0{digits}}", ball)
        obj.location, body = point, obj.springworks.body
        body.role, body.mass = "ANCHOR" if number in pinned else "DYNAMIC", mass
        if number in pinned:
            obj.parent, obj.matrix_parent_inverse = source, to_source
        bodies.append(obj)
    return bodies


def _check(source: Object, follow: bool) -> None:
    if source is None or source.type != "MESH" or is_connector(source):
        raise Refusal("The active object is no mesh to build from. Select one.")
    name = f'"{source.name}"'
    if not len(source.data.edges):
        raise Refusal(f"{name} has no edges of its own. Add some, or apply its modifiers.")
    check_count(len(source.data.edges), f"Use a coarser mesh than {name}.")
    check_count(len(source.data.vertices) // 2, f"Delete the loose vertices of {name}.")
    if not abs(start_matrix(source).determinant()) > 0:
        raise Refusal(f"{name} has a scale of zero. Give it a size along every axis.")
    if follow and (not is_editable(source) or source.override_library):
        raise Refusal(f"{name} is from a library. Make it local, or turn off Mesh Follows.")
    if follow and role_of(source) == "DYNAMIC":
        raise Refusal(
            f"{name} is a dynamic body, so it cannot also bend. Set its role to None, or turn off "
            "Mesh Follows."
        )


def rig_mesh(
    context: Context, style: Style, pin: str, mass: float, diagonals: bool, follow: bool
) -> tuple[int, int, int]:
    """Returns the numbers of dynamic bodies, anchors and links."""
    source = context.object
    _check(source, follow)
    if follows_something(source) and context.scene.frame_current != origin_of(context.scene):
        context.scene.frame_set(origin_of(context.scene))  # the bodies start where it does
    mesh, world = source.data, np.array(start_matrix(source))
    points = bulk(mesh.vertices, "co", 3) @ world[:3, :3].T + world[:3, 3]
    if not np.isfinite(points).all():
        raise Refusal(f'"{source.name}" has a vertex whose place is not a number. Delete it.')
    pinned = _pinned(mesh, points, pin)
    pairs = [pair for pair in _pairs(mesh, diagonals) if not pinned.issuperset(pair)]
    if not pairs:
        raise Refusal(f'Every edge of "{source.name}" is pinned. Pin fewer, or subdivide it.')
    check_count(len(pairs), f'Use a coarser mesh than "{source.name}".')
    edge = float(np.median(np.linalg.norm(np.diff(points[np.array(pairs)], axis=1), axis=2)))
    bodies = _bodies(source, points, pinned, _BALL * (edge or 1.0), mass)
    home = home_collection(context)
    holder = new_collection(home, f"{source.name} Bodies")
    for obj in bodies:
        holder.objects.link(obj)
    ends = [End(o, "", np.zeros(3), at) for o, at in zip(bodies, points.tolist(), strict=True)]
    link_pairs(context, ends, pairs, style, new_collection(home, f"{source.name} Links"))
    if follow:
        follow_bodies(source, holder)
    return len(bodies) - len(pinned), len(pinned), len(pairs)
