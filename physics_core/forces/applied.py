"""The forces that act on a body with no link: loads, attraction, drag, fields and following."""

import math

import numpy as np

from ..kernels.primitives import add_at, any_of, each, kernel, number, quaternion, vector, where
from ..laws import forces, rotation
from ..laws.vectors import add, choose, cross, norm, rotate, scale, subtract
from ..model.field_packing import FIELD_ROWS
from ..model.item_tables import inertia_of
from ..model.tables import (
    BODY,
    BODY_INDEX,
    BOUNDS,
    GUIDE,
    ISLAND,
    ISLAND_ROWS,
    LOAD,
    MOTION,
    WRENCH,
    Model,
    Work,
)
from .attraction import attract_all
from .fields import field_force, push_and_drag


@kernel
def apply_loads(model: Model, work: Work, first: int, stop: int) -> None:
    load = model.load
    for i in each(model.bounds[BOUNDS.load, first], model.bounds[BOUNDS.load, stop]):
        b = model.load_body[i]
        push = forces.thrust(number(load, LOAD.thrust, i), vector(load, LOAD.direction, i))
        force, torque = add(vector(load, LOAD.force, i), push), vector(load, LOAD.torque, i)
        turns = number(load, LOAD.body_axes, i) > 0.0
        if any_of(turns):
            turn = quaternion(work.node, MOTION.orientation, b)
            force = choose(turns, rotate(turn, force), force)
            torque = choose(turns, rotate(turn, torque), torque)
        add_at(work.wrench, WRENCH.force, b, force)
        add_at(work.wrench, WRENCH.torque, b, torque)


@kernel
def resist(model: Model, work: Work, first: int, stop: int) -> None:
    body, world, node = model.body, model.island, work.node
    for b in each(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop]):
        velocity = vector(node, MOTION.velocity, b)
        momentum = scale(velocity, number(body, BODY.mass, b))
        force = forces.damping(momentum, number(body, BODY.linear_damping, b))
        area, damping = number(body, BODY.drag, b), number(body, BODY.angular_damping, b)
        if any_of(area != 0.0):
            g = model.body_index[BODY_INDEX.island, b]
            air, wind = number(world, ISLAND.air_density, g), vector(world, ISLAND.wind, g)
            force = add(force, forces.drag(velocity, wind, air * area))
        add_at(work.wrench, WRENCH.force, b, force)
        if model.uses.turns and any_of(damping != 0.0):
            turn, spin = quaternion(node, MOTION.orientation, b), vector(node, MOTION.spin, b)
            momentum = rotation.momentum_of(turn, spin, inertia_of(body, b))
            add_at(work.wrench, WRENCH.torque, b, forces.damping(momentum, damping))


@kernel
def apply_fields(model: Model, work: Work, first: int, stop: int) -> None:
    for b in each(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop]):
        g, weight = model.body_index[BODY_INDEX.island, b], number(model.body, BODY.field_weight, b)
        if any_of(weight != 0.0):
            position = vector(work.node, MOTION.position, b)
            velocity = vector(work.node, MOTION.velocity, b)
            force = field_force(model.island, ISLAND_ROWS, g, position, velocity)
            add_at(work.wrench, WRENCH.force, b, scale(force, weight))


@kernel
def follow_guides(model: Model, work: Work, first: int, stop: int) -> None:
    """Hold each following body's weight, and draw it to its guide whatever its inertia."""
    body, guide, node = model.body, model.guide, work.node
    for k in each(model.bounds[BOUNDS.guide, first], model.bounds[BOUNDS.guide, stop]):
        n = model.guide_node[k]
        b = where(n < body.shape[1], n, 0 * n)
        follows = (n < body.shape[1]) * number(body, BODY.follows, b)
        follows = follows * number(body, BODY.follow_strength, b)
        if not any_of(follows > 0.0):
            continue
        frequency = number(body, BODY.follow_frequency, b)
        ratio = number(body, BODY.follow_damping_ratio, b)
        way = subtract(vector(guide, GUIDE.position, k), vector(node, MOTION.position, b))
        lag = subtract(vector(guide, GUIDE.velocity, k), vector(node, MOTION.velocity, b))
        gravity = vector(model.island, ISLAND.gravity, model.body_index[BODY_INDEX.island, b])
        pull = subtract(forces.following(way, lag, frequency, ratio), gravity)
        add_at(work.wrench, WRENCH.force, b, scale(pull, follows * number(body, BODY.mass, b)))

        turn, spin = quaternion(node, MOTION.orientation, b), vector(node, MOTION.spin, b)
        aim, inertia = quaternion(guide, GUIDE.orientation, k), inertia_of(body, b)
        aim_spin = rotation.spin_from_rate(aim, quaternion(guide, GUIDE.orientation_rate, k))
        way, lag = rotation.spin_between(turn, aim, 1.0), subtract(aim_spin, spin)
        torque = rotation.momentum_of(turn, forces.following(way, lag, frequency, ratio), inertia)
        torque = add(torque, cross(spin, rotation.momentum_of(turn, spin, inertia)))
        add_at(work.wrench, WRENCH.torque, b, scale(torque, follows))


@kernel
def push_bodies(model: Model, work: Work, first: int, stop: int) -> None:
    """Add all these forces to the wrenches of nodes that have been placed."""
    if model.load.shape[1]:
        apply_loads(model, work, first, stop)
    if first <= model.attracting_island < stop:
        attract_all(model, work)
    if model.uses.resistance:
        resist(model, work, first, stop)
    if model.island.shape[0] > ISLAND_ROWS:
        apply_fields(model, work, first, stop)
    if model.uses.follows:
        follow_guides(model, work, first, stop)


def quickest_rate(model: Model, work: Work, g: int) -> float:
    """In 1/s, of following and of all drag, for an island that was just observed."""
    b = slice(*model.bounds[BOUNDS.body, g : g + 2])
    body = model.body[:, b]
    position, velocity = (
        vector(work.node, MOTION.position, b),
        vector(work.node, MOTION.velocity, b),
    )
    air = model.island[ISLAND.air_density, g] * body[BODY.drag]
    drag = 2.0 * air * norm(subtract(velocity, vector(model.island, ISLAND.wind, g)))
    for top in range(ISLAND_ROWS, len(model.island), FIELD_ROWS):
        # At twice the speed, c is the slope of the force.
        slope = push_and_drag(model.island[top:], g, position, 2.0 * norm(velocity))[1]
        drag = drag + np.abs(slope * body[BODY.field_weight])
    damping = np.maximum(body[BODY.linear_damping], body[BODY.angular_damping])
    following = math.tau * body[BODY.follow_frequency]
    following *= np.maximum(2.0 * body[BODY.follow_damping_ratio], 1.0)
    return float((drag / body[BODY.mass] + damping + following).max(initial=0.0))
