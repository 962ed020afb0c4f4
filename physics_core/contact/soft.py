"""Soft contacts, which are plain forces, and the thrusts that steer by them."""

from ..kernels.primitives import (
    Array,
    Index,
    Real,
    Vector,
    add_at,
    each,
    kernel,
    law,
    number,
    span,
    vector,
)
from ..laws import contacts
from ..laws.vectors import (
    TINY,
    add,
    choose,
    cross,
    dot,
    has_length,
    norm,
    put_vector,
    scale,
    smaller,
    subtract,
)
from ..model.contact_tables import NEAR, SHAPE, SHAPE_INDEX, STEERING, TRIANGLE, Geometry, Shapes
from ..model.tables import LOAD, MOTION, WRENCH, Work
from .convex import Convex, inwards, outwards
from .motion import can_meet


@law
def pair_stiffness(shape: Array, a: Index, b: Index) -> Real:
    return smaller(number(shape, SHAPE.stiffness, a), number(shape, SHAPE.stiffness, b))


@law
def sense(
    shape: Array, sensed: Array, a: Index, b: Index, normal: Vector, gap: Real, stiffness: Real
) -> None:
    radii = number(shape, SHAPE.girth, a) + number(shape, SHAPE.girth, b)
    on_a = contacts.sensed_push(gap, stiffness, radii, number(shape, SHAPE.sensing, a))
    on_b = contacts.sensed_push(gap, stiffness, radii, number(shape, SHAPE.sensing, b))
    add_at(sensed, 0, a, scale(normal, -on_a))
    add_at(sensed, 0, b, scale(normal, on_b))


@law
def press(node: Array, wrench: Array, n: Index, point: Vector, force: Vector) -> None:
    add_at(wrench, WRENCH.force, n, force)
    arm = subtract(point, vector(node, MOTION.position, n))
    if has_length(arm):
        add_at(wrench, WRENCH.torque, n, cross(arm, force))


@kernel
def press_balls(shapes: Shapes, work: Work) -> None:
    """Clear what is sensed, and add the contacts between soft balls."""
    shape, nodes = shapes.shape, shapes.index[SHAPE_INDEX.node]
    for s in span(0, shape.shape[1]):
        put_vector(shapes.sensed, 0, s, (0.0, 0.0, 0.0))
    for p in each(0, shapes.near_balls.shape[1]):
        a, b = shapes.near_balls[NEAR.a, p], shapes.near_balls[NEAR.b, p]
        centre_a, centre_b = vector(shape, SHAPE.centre, a), vector(shape, SHAPE.centre, b)
        offset = subtract(centre_b, centre_a)
        distance, stiffness = norm(offset), pair_stiffness(shape, a, b) * can_meet(shape, a, b)
        normal = choose(distance > 0.0, scale(offset, 1.0 / (distance + TINY)), (1.0, 0.0, 0.0))
        gap = distance - number(shape, SHAPE.radius, a) - number(shape, SHAPE.radius, b)
        force = scale(normal, contacts.soft_push(gap, stiffness))
        press(work.node, work.wrench, nodes[a], centre_a, scale(force, -1.0))
        press(work.node, work.wrench, nodes[b], centre_b, force)
        sense(shape, shapes.sensed, a, b, normal, gap, stiffness)


@kernel
def way_to_wall(centre: Vector, walls: Convex, t: int, geometry: Geometry) -> tuple[bool, Vector]:
    """Whether a wall faces a point, and the shortest way there.

    A wall owns the corner at which it starts, so that a corner or a seam pushes only once.
    """
    points, triangle = geometry.point, geometry.triangle
    start, own = vector(points, 0, triangle[0, t]), inwards(walls, subtract(centre, walls.centre))
    wall = subtract(vector(points, 0, triangle[1, t]), start)
    back = (start[0] - own[0], start[1] - own[1], 0.0)
    share = -dot(back, wall) / dot(wall, wall)
    if share >= 0.0:
        return share < 1.0, outwards(walls, add(back, scale(wall, share)))
    before = subtract(start, vector(points, 0, triangle[TRIANGLE.before, t]))
    return dot(back, before) <= 0.0, outwards(walls, back)


@kernel
def steer(shapes: Shapes, load: Array, headings: Array) -> None:
    """Point each steered thrust by what its body senses, or else as in `headings`."""
    rules = shapes.steering
    for k in each(0, rules.shape[1]):
        axis = vector(rules, STEERING.axis, k)
        sensed = contacts.across(vector(shapes.sensed, 0, shapes.steered[1, k]), axis)
        cosine, sine = number(rules, STEERING.cosine, k), number(rules, STEERING.sine, k)
        heading = choose(
            norm(sensed) > number(rules, STEERING.threshold, k),
            contacts.steered(sensed, axis, cosine, sine),
            vector(headings, 0, k),
        )
        put_vector(load, LOAD.direction, shapes.steered[0, k], heading)
