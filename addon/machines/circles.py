"""Finding axes and radii in meshes: of a wheel, or of selected circular edges."""

from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ..bridge.digests import bulk
from ..bridge.values import Array
from ..operators.linking import start_matrix
from ..problems import Refusal
from .spots import across, unit

_OFF_CIRCLE = 0.02  # of the radius
_OFF_ROUND = 0.09  # of its width, by which a wheel may be narrower one way: an octagon's is 0.08


class Circle(NamedTuple):
    centre: Array
    axis: Array
    radius: float
    depth: float  # along the axis


def start_points(obj: Object) -> Array:
    """The vertices in the world at the start; none for what is no mesh."""
    if not isinstance(obj.data, Mesh):
        return np.zeros((0, 3))
    world = np.array(start_matrix(obj))
    points = bulk(obj.data.vertices, "co", 3).astype(float) @ world[:3, :3].T + world[:3, 3]
    return points[np.isfinite(points).all(axis=1)]


def _principal_axes(points: Array) -> Array:
    return np.linalg.eigh(np.cov(points.T))[1].T


def _plane_of(axis: Array) -> Array:
    first = unit(np.cross(axis, np.eye(3)[np.abs(axis).argmin()]))
    return np.array([first, np.cross(axis, first)])


def wheel_in(obj: Object) -> Circle | None:
    """The rim of an object that is round about one axis, as a ball is not."""
    if len(points := start_points(obj)) < 8:
        return None
    points = points[:: len(points) // 20_000 + 1]
    turns = np.linspace(0.0, np.pi, 24, endpoint=False)
    found = []
    for axis in unit(np.vstack([np.array(start_matrix(obj))[:3, :3].T, _principal_axes(points)])):
        ways = np.column_stack([np.cos(turns), np.sin(turns)]) @ _plane_of(axis)
        widths = np.ptp(points @ ways.T, axis=0)
        if widths.min() > (1 - _OFF_ROUND) * widths.max():
            depth = float(np.ptp(points @ axis))
            found.append(Circle(points.mean(axis=0), axis, float(widths.max() / 2), depth))
    is_ball = any(abs(circle.axis @ found[0].axis) < 0.5 for circle in found)
    return found[0] if found and not is_ball else None


def _fit(points: Array, axis: Array) -> tuple[float, Circle]:
    """The nearest cone about an axis, after its error as a share of the radius."""
    middle, plane = points.mean(axis=0), _plane_of(axis)
    size = np.abs(points - middle).max()
    flat, heights = (points - middle) @ plane.T / size, (points - middle) @ axis / size
    terms = np.column_stack([2 * flat, np.ones(len(flat)), heights])
    solution = np.linalg.lstsq(terms, (flat**2).sum(axis=1), rcond=1e-5)[0]
    radii = np.linalg.norm(flat - solution[:2], axis=1)
    squares = solution[2] + solution[:2] @ solution[:2] + solution[3] * heights
    error = np.abs(radii - np.sqrt(np.abs(squares))).max() / radii.mean()
    is_line = np.linalg.svd(flat, compute_uv=False)[1] < 1e-3
    centre = middle + size * (solution[:2] @ plane + axis * (heights.min() + heights.max()) / 2)
    circle = Circle(centre, axis, size * radii.mean(), size * np.ptp(heights))
    return np.inf if is_line else error, circle


def _selected_edges(mesh: Mesh) -> Array:
    """Of selected faces, such as a hole's wall or a washer's top, only the border if it has one."""
    chosen = bulk(mesh.edges, "select", 1, np.bool_).ravel()
    sides = bulk(mesh.polygons, "loop_total", 1, np.int32).ravel()
    of_faces = np.repeat(bulk(mesh.polygons, "select", 1, np.bool_).ravel(), sides)
    uses = bulk(mesh.loops, "edge_index", 1, np.int32).ravel()[of_faces]
    border = chosen & (np.bincount(uses, minlength=len(chosen)) < 2)
    return bulk(mesh.edges, "vertices", 2, np.int32)[border if border.any() else chosen]


def _selected_loops(obj: Object) -> list[Array]:
    """The vertices of each set of selected edges that hang together."""
    if not isinstance(obj.data, Mesh):
        return []
    neighbours: dict[int, list[int]] = {}
    for a, b in _selected_edges(obj.data).tolist():
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)
    loops, points = [], start_points(obj)
    while neighbours:
        first, waiting = neighbours.popitem()
        loop = [first]
        for vertex in waiting:
            if vertex in neighbours:
                loop.append(vertex)
                waiting += neighbours.pop(vertex)
        loops.append(loop)
    return [points[loop] for loop in loops] if len(points) == len(obj.data.vertices) else []


def _circle_through(obj: Object, points: Array) -> Circle:
    if len(points) >= 3 and np.ptp(points, axis=0).any():
        fits = [_fit(points, axis) for axis in _principal_axes(points)]
        error, circle = min(fits, key=lambda fit: fit[0])
        if error < _OFF_CIRCLE:
            return circle
    raise Refusal(
        f'The selected edges of "{obj.name}" do not lie on a circle. Alt-click the rim of a hole '
        "or a shaft to select it alone."
    )


def selected_circle(objects: list[Object]) -> Circle:
    """Halfway between the selected rims, which must share their axis."""
    found = [(o, _circle_through(o, loop)) for o in objects for loop in _selected_loops(o)]
    if not found:
        raise Refusal("No edge is selected. In Edit Mode, Alt-click the rim of a hole or a shaft.")
    widest = max((circle for _, circle in found), key=lambda circle: circle.radius)
    for obj, circle in found:
        ways = (circle.axis, (circle.centre - widest.centre) / widest.radius)
        if any(np.linalg.norm(across(way, widest.axis)) > _OFF_CIRCLE for way in ways):
            raise Refusal(
                f'The selected circles of "{obj.name}" do not share one axis with the others. '
                "Select the edges of one hole or shaft."
            )
    heights = [(circle.centre - widest.centre) @ widest.axis for _, circle in found]
    return widest._replace(
        centre=widest.centre + widest.axis * (min(heights) + max(heights)) / 2,
        axis=widest.axis * np.sign(widest.axis[np.abs(widest.axis).argmax()]),
    )
