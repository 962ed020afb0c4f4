"""The equations of motion: from a state vector to its rate of change."""

from ..constraints.joint_forces import hold_accelerations, hold_velocities
from ..constraints.row_algebra import inertia_of
from ..forces.applied import push_bodies
from ..forces.link_tiles import pull_all_links
from ..kernels.primitives import (
    Array,
    any_of,
    compiled_as,
    each,
    kernel,
    law,
    number,
    quaternion,
    quaternion_at,
    span,
    vector,
    vector_at,
)
from ..laws import rotation
from ..laws.vectors import (
    add,
    choose,
    choose_turn,
    masked,
    normalise,
    put_quaternion,
    put_quaternion_at,
    put_vector,
    put_vector_at,
    scale,
)
from ..model.inputs import play_channels
from ..model.tables import (
    BODY,
    BODY_INDEX,
    BOUNDS,
    GUIDE,
    ISLAND,
    MOTION,
    WRENCH,
    WRENCH_ROWS,
    Model,
    Work,
)


@law
def _place_in_passes(model: Model, work: Work, first: int, stop: int, now: Array) -> None:
    """The state is copied into rows first, so that all arithmetic can be vectorised."""
    node, body, turns = work.node, model.body, model.uses.turns
    for b in each(first, stop):
        at = model.body_index[BODY_INDEX.state, b]
        put_vector(node, MOTION.position, b, vector_at(now, at + MOTION.position))
        put_vector(node, MOTION.velocity, b, vector_at(now, at + MOTION.velocity))
        if turns:
            put_quaternion(node, MOTION.orientation, b, quaternion_at(now, at + MOTION.orientation))
            put_vector(node, MOTION.spin, b, vector_at(now, at + MOTION.spin))
    for row in range(WRENCH_ROWS if turns else WRENCH.torque):
        cleared = work.wrench[row, first:stop]
        for k in span(0, stop - first):
            cleared[k] = 0.0
    if not turns:
        return
    for b in each(first, stop):
        orientation = normalise(quaternion(node, MOTION.orientation, b))
        put_quaternion(node, MOTION.orientation, b, orientation)
    if model.uses.lopsided:
        for b in each(first, stop):
            turn, momentum = quaternion(node, MOTION.orientation, b), vector(node, MOTION.spin, b)
            put_vector(node, MOTION.spin, b, rotation.spin_of(turn, momentum, inertia_of(body, b)))
    else:
        for b in each(first, stop):
            spin = scale(vector(node, MOTION.spin, b), number(body, BODY.inertia_mean, b))
            put_vector(node, MOTION.spin, b, spin)


@compiled_as(_place_in_passes)
def _place_bodies(model: Model, work: Work, first: int, stop: int, now: Array) -> None:
    """For a run of bodies, whose wrenches are cleared too."""
    node = work.node
    for b in each(first, stop):
        at = model.body_index[BODY_INDEX.state, b]
        put_vector(node, MOTION.position, b, vector_at(now, at + MOTION.position))
        put_vector(node, MOTION.velocity, b, vector_at(now, at + MOTION.velocity))
        put_vector(work.wrench, WRENCH.force, b, (0.0, 0.0, 0.0))
        if not model.uses.turns:
            continue
        orientation = normalise(quaternion_at(now, at + MOTION.orientation))
        momentum = vector_at(now, at + MOTION.spin)
        if model.uses.lopsided:
            spin = rotation.spin_of(orientation, momentum, inertia_of(model.body, b))
        else:
            spin = scale(momentum, number(model.body, BODY.inertia_mean, b))
        put_quaternion(node, MOTION.orientation, b, orientation)
        put_vector(node, MOTION.spin, b, spin)
        put_vector(work.wrench, WRENCH.torque, b, (0.0, 0.0, 0.0))


@kernel
def place_nodes(model: Model, work: Work, first: int, stop: int, now: Array) -> None:
    """Put bodies where the state has them, then guided nodes where their tracks have them."""
    bounds = model.bounds
    _place_bodies(model, work, bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop], now)
    place_guides(model, work, first, stop)


@kernel
def place_guides(model: Model, work: Work, first: int, stop: int) -> None:
    node, guide, bounds = work.node, model.guide, model.bounds
    for g in each(bounds[BOUNDS.guide, first], bounds[BOUNDS.guide, stop]):
        n, free = model.guide_node[g], number(guide, GUIDE.free, g) > 0.0
        turn = quaternion(guide, GUIDE.orientation, g)
        spin = rotation.spin_from_rate(turn, quaternion(guide, GUIDE.orientation_rate, g))
        position, velocity = vector(guide, GUIDE.position, g), vector(guide, GUIDE.velocity, g)
        turn = normalise(turn)
        if any_of(free):
            turn = choose_turn(free, quaternion(node, MOTION.orientation, n), turn)
            position = choose(free, vector(node, MOTION.position, n), position)
            velocity = choose(free, vector(node, MOTION.velocity, n), velocity)
            spin = choose(free, vector(node, MOTION.spin, n), spin)
        put_vector(node, MOTION.position, n, position)
        put_quaternion(node, MOTION.orientation, n, turn)
        put_vector(node, MOTION.velocity, n, velocity)
        put_vector(node, MOTION.spin, n, spin)


@kernel
def accelerate(model: Model, work: Work, first: int, stop: int, now: Array, slope: Array) -> None:
    """Add the forces that are not of links. Then dv/dt = F/m + g, and dL/dt = τ."""
    push_bodies(model, work, first, stop)
    body, world = model.body, model.island
    for b in each(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop]):
        at, g = model.body_index[BODY_INDEX.state, b], model.body_index[BODY_INDEX.island, b]
        mass, free = number(body, BODY.mass, b), number(body, BODY.free, b)
        velocity = vector(work.node, MOTION.velocity, b)
        force = vector(work.wrench, WRENCH.force, b)
        acceleration = add(scale(force, 1.0 / mass), vector(world, ISLAND.gravity, g))
        if model.uses.locks:
            acceleration = masked(acceleration, vector(body, BODY.mobility, b))
        put_vector_at(slope, at + MOTION.position, scale(velocity, free))
        put_vector_at(slope, at + MOTION.velocity, scale(acceleration, free))
        if not model.uses.turns:
            continue
        torque, spin = vector(work.wrench, WRENCH.torque, b), vector(work.node, MOTION.spin, b)
        turning = rotation.orientation_rate(
            quaternion_at(now, at + MOTION.orientation), scale(spin, free)
        )
        put_quaternion_at(slope, at + MOTION.orientation, turning)
        put_vector_at(slope, at + MOTION.spin, scale(torque, free))


@kernel
def apply_forces(model: Model, work: Work, first: int, stop: int, now: Array, slope: Array) -> None:
    """Fill `slope` as if there were no joints, for nodes that have been placed."""
    pull_all_links(model, work, first, stop, now, slope)
    accelerate(model, work, first, stop, now, slope)


@kernel
def evaluate(model: Model, work: Work, first: int, stop: int, now: Array, slope: Array) -> None:
    """Fill `slope` with the rate of change of `now` for a run of islands, at `TRIAL.time`."""
    play_channels(model, work, first, stop)
    place_nodes(model, work, first, stop, now)
    has_rows = model.bounds[BOUNDS.row, first] < model.bounds[BOUNDS.row, stop]
    if has_rows and model.uses.joints:
        hold_velocities(model, work, first, stop, now)
    apply_forces(model, work, first, stop, now, slope)
    if has_rows and (model.uses.joints or model.uses.dampers):
        hold_accelerations(model, work, first, stop, now, slope)
