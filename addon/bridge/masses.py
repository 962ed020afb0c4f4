"""A body's mass, typed or from its density."""

import numpy as np
from bpy.types import Mesh, Object, Scene

from ..engine import embedding
from ..problems import Refusal
from ..properties.body import DENSITIES
from .adapter import Body
from .colliders import Frame, own_shape
from .solids import Solid, measure
from .timeline import metres_per_unit
from .values import Values

_FILLED_SHAPES = ("BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONVEX_HULL")


def _volume(obj: Body, solid: Solid, to_metres: np.ndarray) -> float:
    """What its mesh encloses or, failing that, its collision shape."""
    if solid.volume:
        return solid.volume * abs(float(np.linalg.det(to_metres)))
    if obj.springworks.body.collision_shape in _FILLED_SHAPES and solid.size.all():
        shape = own_shape(obj, solid, Frame(solid.centre, to_metres), moves=True)
        return embedding.bulk_of(shape).volume  # pyright: ignore[reportArgumentType]
    raise Refusal(
        f'Body "{obj.name}" has a density but no volume. Close its mesh, give it a thickness, or '
        "type its mass.",
        obj,
    )


def mass_of(values: Values, obj: Body, solid: Solid, to_metres: np.ndarray) -> float:
    """`to_metres` is the linear map from the object's own space."""
    body = obj.springworks.body
    if body.mass_from == "MASS":
        return values.constant(body, "mass")
    is_typed = body.mass_from == "DENSITY"
    density = values.constant(body, "density") if is_typed else DENSITIES[body.material]
    if not 0.0 < density < np.inf:
        raise Refusal(f'Body "{obj.name}" has a density of {density:g}. Set it above 0.', obj)
    return density * _volume(obj, solid, to_metres)


def estimated_mass(scene: Scene, obj: Object) -> float:
    """For tools that have no plan: without keys, modifiers and children."""
    body = obj.springworks.body
    if body.mass_from == "MASS" or not isinstance(obj.data, Mesh):
        return body.mass
    density = body.density if body.mass_from == "DENSITY" else DENSITIES[body.material]
    scale = abs(obj.matrix_world.determinant()) * metres_per_unit(scene) ** 3
    return density * measure(obj.data).volume * scale or body.mass
