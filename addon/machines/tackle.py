"""Making a block and tackle: sheaves side by side on a beam and on a load, and their rope."""

from itertools import product

import bmesh
import bpy
import numpy as np
from bmesh.types import BMesh
from bpy.types import Context, Object
from mathutils import Matrix, Vector

from ..operators.linking import check_role, give_role, home_collection, start_matrix, start_point
from ..problems import Refusal
from ..properties.access import role_of
from ..visuals.materials import shared_material
from .circles import start_points
from .new_rope import new_rope, selected_stations, suit_rope
from .spots import across, unit

_CLEAR = 1.6  # radii from a sheave's axle to what holds it
_GROOVE = ((0.15, 0.2), (1.1, 0.2), (0.87, 0.0), (1.1, -0.2), (0.15, -0.2))  # in radii


def _sheave(radius: float) -> BMesh:
    shape = bmesh.new()
    profile = [shape.verts.new((out * radius, 0, up * radius)) for out, up in _GROOVE]
    edges = [shape.edges.new((profile[n - 1], profile[n])) for n in range(len(profile))]
    bmesh.ops.spin(shape, geom=[*edges], axis=(0, 0, 1), angle=2 * np.pi, steps=32, use_merge=True)
    bmesh.ops.recalc_face_normals(shape, faces=shape.faces[:])
    return shape


def _block(axles: list[float], eyes: list[float], radius: float, towards: float) -> BMesh:
    """A bar along X, with straps that reach along Y to the axles, and a lug for a tied end."""
    shape, low, high = bmesh.new(), min(axles + eyes), max(axles + eyes)
    boxes = [((low + high) / 2, 0.15, 0.0, high - low + 0.6 * radius, 0.3, 0.7)]
    boxes += [(x, 1.05, z, 0.5 * radius, 1.6, 0.1) for x, z in product(axles, (-0.28, 0.28))]
    boxes += [(x, _CLEAR, 0.0, 0.22 * radius, 0.22, 0.8) for x in axles]
    boxes += [(x, 0.5, 0.0, 0.4 * radius, 0.6, 0.4) for x in eyes]
    for x, y, z, width, height, depth in boxes:
        place = Matrix.Translation((x, towards * y * radius, z * radius))
        size = Matrix.Diagonal((width, height * radius, depth * radius, 1.0))
        bmesh.ops.create_cube(shape, size=1.0, matrix=place @ size)
    return shape


def _part(
    context: Context, name: str, shape: BMesh, world: Matrix, parent: Object, material: str
) -> Object:
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    shape.free()
    mesh.materials.append(shared_material(material))
    obj = bpy.data.objects.new(name, mesh)
    home_collection(context).objects.link(obj)
    obj.parent, obj.matrix_parent_inverse = parent, start_matrix(parent).inverted_safe()
    obj.matrix_basis, obj.springworks.body.role = world, "ANCHOR"
    return obj


def _outline(obj: Object) -> np.ndarray:
    points = start_points(obj)
    return points if len(points) else start_point(obj, "")[1][None]


def _frames(beam: Object, load: Object) -> tuple[Matrix, Matrix, float]:
    """Where the blocks meet the beam and the load, with Y up, and the load's width along X."""
    centre, over, points = start_point(load, "")[1], _outline(beam), _outline(load)
    top = np.clip(centre, over.min(axis=0), over.max(axis=0))
    up, sizes = unit(top - centre), np.ptp(over, axis=0)
    lengthwise = np.eye(3)[np.argmax((sizes + 1e-6 * np.array([2, 1, 0])) * (1 - up**2))]
    right = unit(across(lengthwise, up))
    bottom = centre + up * ((points - centre) @ up).max()
    if not (top - bottom) @ up > 0:
        raise Refusal(f'There is no room between "{beam.name}" and "{load.name}". Move them apart.')
    turn = Matrix(np.array([right, up, np.cross(right, up)]).tolist()).transposed().to_4x4()
    upper, lower = (Matrix.Translation(place.tolist()) @ turn for place in (top, bottom))
    return upper, lower, float(np.ptp(points @ right))


def _selected(context: Context) -> tuple[Object, Object]:
    chosen, beam = selected_stations(context), context.active_object
    if len(chosen) != 2 or beam not in chosen:
        raise Refusal("This needs two objects. Select the load, then shift-select the beam.")
    return beam, next(obj for obj in chosen if obj != beam)


def add_tackle(context: Context, falls: int) -> Object:
    """The load hangs on `falls` upright lengths of rope. One more leads down to a winch."""
    beam, load = _selected(context)
    upper, lower, width = _frames(beam, load)
    check_role(load, "DYNAMIC")
    room = (upper.translation - lower.translation).length
    radius = min(room / 10, (width or room / 2) / max(2 * falls - 2, 4))
    give_role(beam, role_of(beam).replace("NONE", "ANCHOR"))
    give_role(load, "DYNAMIC")

    # Station n lies between falls n − 1 and n, and is on the beam if an even number follow it.
    places = [(2 * n - falls + (n == 0)) * radius for n in range(falls + 1)]
    stations: dict[int, Object] = {}
    for name, holder, frame, towards in (("Upper", beam, upper, -1), ("Lower", load, lower, 1)):
        own = range(falls - (holder == load), -1, -2)
        axles, eyes = ([places[n] for n in own if bool(n) == turns] for turns in (True, False))
        shape = _block(axles, eyes, radius, towards)
        block = _part(context, f"{name} Block", shape, frame, holder, "Graphite")
        for n in own:
            axle = frame @ Matrix.Translation((places[n], towards * _CLEAR * radius, 0))
            stations[n] = (
                _part(context, "Sheave", _sheave(radius), axle, block, "Red") if n else block
            )

    winch = bpy.data.objects.new("Winch", None)
    home_collection(context).objects.link(winch)
    lead = max(width / 2 + 2 * radius, (falls + 1) * radius)
    winch.location, winch.empty_display_size = lower @ Vector((lead, 0, 0)), radius
    winch.parent, winch.matrix_parent_inverse = beam, start_matrix(beam).inverted_safe()
    winch.springworks.body.role = "ANCHOR"

    obj = new_rope(context)
    points = obj.springworks.rope.points
    points.add().object = winch
    for n in range(falls, -1, -1):
        point, is_up = points.add(), (falls - n) % 2 == 0
        point.object = stations[n]
        if n:
            point.radius, point.side = radius, "ANTICLOCKWISE" if is_up else "CLOCKWISE"
        else:
            point.point = (places[0], (-0.6 if is_up else 0.6) * radius, 0)
    suit_rope(context, obj)
    return obj
