"""Kernels that apply the link laws to a model."""

from typing import NamedTuple

from ..kernels.primitives import (
    Array,
    Index,
    Real,
    Vector,
    add_at,
    any_of,
    each,
    kernel,
    law,
    number,
    quaternion,
    span,
    vector,
    where,
)
from ..laws import links
from ..laws.vectors import (
    TINY,
    add,
    choose,
    conjugate,
    cross,
    dot,
    larger,
    multiply,
    norm,
    rotate,
    scale,
    subtract,
)
from ..model.inputs import locate
from ..model.tables import (
    BOUNDS,
    CREEP,
    CURVE,
    LINK,
    LINK_INDEX,
    MOTION,
    READING,
    TRIAL,
    TURNS,
    WRENCH,
    Model,
    State,
    Uses,
    Work,
)

BREAKING_BAND = 1e-9  # a link breaks within this fraction of its limit

Ends = tuple[Vector, Vector, Vector, Vector]
"""The gap between a link's two points, its rate, and the arms of A and B, in world axes."""


class Line(NamedTuple):
    """d(length)/dt = direction·parting + gradient·(ω_B − ω_A), in world axes."""

    length: Real
    rate: Real
    direction: Vector
    parting: Vector  # of its two points
    arm_a: Vector
    arm_b: Vector
    gradient: Vector


@law
def _spring(link: Array, i: Index) -> links.Spring:
    return links.Spring(
        number(link, LINK.stiffness, i),
        number(link, LINK.quadratic_stiffness, i),
        number(link, LINK.cubic_stiffness, i),
        number(link, LINK.preload, i),
    )


@law
def _overtravel(link: Array, i: Index, length: Real) -> Real:
    least, greatest = number(link, LINK.min_length, i), number(link, LINK.max_length, i)
    return links.overtravel(length, least, greatest)


@law
def _on_curve(model: Model, row: int, i: Index, stretch: Real) -> tuple[Real, Real, Real]:
    """Tension, energy and slope of a curve, which is straight between and beyond its points.

    `row` of the links' indices has the first segment of their spring's or their damper's curve.
    """
    curve, first, stop = model.curve, model.link_index[row, i], model.link_index[row + 1, i]
    segment = locate(curve[CURVE.stretch], first, stop, stretch)
    beyond = stretch - number(curve, CURVE.stretch, segment)
    base = number(curve, CURVE.tension, segment)
    slope = number(curve, CURVE.slope, segment)
    tension = base + slope * beyond
    return tension, number(curve, CURVE.energy, segment) + 0.5 * (base + tension) * beyond, slope


@law
def tangents(model: Model, i: Index, stretch: Real, rate: Real) -> tuple[Real, Real]:
    """A link's present stiffness and damping, without stops or a spring in series.

    A slack cord has the stiffness that brings its force to zero at its rest length.
    """
    link, spring = model.link, _spring(model.link, i)
    is_slack = (number(link, LINK.pull_only, i) > 0.0) & (stretch < 0.0)
    stiffness = where(is_slack, links.secant(stretch, spring), links.tangent(stretch, spring))
    if model.uses.curves:
        stiffness = (
            stiffness
            + _on_curve(model, LINK_INDEX.curve_first, i, where(is_slack, 0.0, stretch))[2]
        )
    compression, rebound = number(link, LINK.damping, i), number(link, LINK.rebound_damping, i)
    damping = links.damping_at(rate, compression, rebound)
    if model.uses.damper_curves:
        damping = damping + _on_curve(model, LINK_INDEX.damper_first, i, rate)[2]
    return stiffness, damping


@law
def law_tension(
    model: Model, uses: Uses, i: Index, stretch: Real, rate: Real, now: Array, slope: Array
) -> Real:
    """Sum a link's springs and dampers, and write the rate of its creep into `slope`."""
    link = model.link
    damping = rebound = number(link, LINK.damping, i)
    if uses.extras:
        rate_of_stretch, rebound = (
            rate - number(link, LINK.rest_rate, i),
            number(link, LINK.rebound_damping, i),
        )
        spring = _spring(link, i)
    else:
        rate_of_stretch, spring = rate, links.Spring(number(link, LINK.stiffness, i), 0.0, 0.0, 0.0)
    tension = links.spring_tension(stretch, spring) + links.damper_tension(
        rate_of_stretch, damping, rebound
    )
    if uses.curves:
        tension = tension + _on_curve(model, LINK_INDEX.curve_first, i, stretch)[0]
    if uses.damper_curves:
        tension = tension + _on_curve(model, LINK_INDEX.damper_first, i, rate_of_stretch)[0]
    if uses.memory:
        memory = model.link_index[LINK_INDEX.memory, i]
        stiffness = number(link, LINK.series_stiffness, i)
        arm = links.series_tension(stretch, now[memory + CREEP], stiffness)
        slope[memory + CREEP] = links.creep_rate(arm, number(link, LINK.series_damping, i))
        slope[memory + TURNS] = rate * number(link, LINK.twist, i)
        tension = tension + arm
    return tension


@law
def read_tension(
    model: Model,
    uses: Uses,
    reading: Array,
    i: Index,
    length: Real,
    rate: Real,
    now: Array,
    slope: Array,
) -> Real:
    """A link's force, but for parts that a fixed step has taken. Records its reading."""
    link = model.link
    stretch = length - number(link, LINK.rest_length, i)
    tension = law_tension(model, uses, i, stretch, rate, now, slope)
    if uses.implicit:
        tension = tension * (1.0 - number(reading, READING.taken, i))
    if uses.cords:
        is_cord = number(link, LINK.pull_only, i) > 0.0
        tension = where(is_cord, links.cord_tension(stretch, tension), tension)
    if uses.stops:
        stop = links.stop_tension(
            _overtravel(link, i, length),
            rate,
            number(link, LINK.stop_stiffness, i),
            number(link, LINK.stop_damping, i),
        )
        if uses.implicit:
            taken = where(
                length < number(link, LINK.min_length, i),
                number(reading, READING.taken + 1, i),
                number(reading, READING.taken + 2, i),
            )
            stop = stop * (1.0 - taken)
        tension = tension + stop
    if uses.extras or uses.breaking:
        tension = tension * number(link, LINK.enabled, i) * number(reading, READING.intact, i)
    reading[READING.length, i] = length
    reading[READING.stretch, i] = stretch
    reading[READING.tension, i] = tension
    return tension


@law
def _is_straight(model: Model, i: Index) -> bool:
    """Whether any of these links has a length, and not a twist."""
    return not model.uses.twists or any_of(number(model.link, LINK.twist, i) == 0.0)


@law
def _is_twisting(model: Model, i: Index) -> bool:
    return model.uses.twists and any_of(number(model.link, LINK.twist, i) > 0.0)


@law
def ends_of(model: Model, uses: Uses, node: Array, i: Index) -> Ends:
    link, index = model.link, model.link_index
    a, b = index[LINK_INDEX.a, i], index[LINK_INDEX.b, i]
    gap = subtract(vector(node, MOTION.position, b), vector(node, MOTION.position, a))
    parting = subtract(vector(node, MOTION.velocity, b), vector(node, MOTION.velocity, a))
    arm_a = arm_b = (0.0, 0.0, 0.0)
    if uses.arms:
        arm_a = rotate(quaternion(node, MOTION.orientation, a), vector(link, LINK.point_a, i))
        arm_b = rotate(quaternion(node, MOTION.orientation, b), vector(link, LINK.point_b, i))
        gap = add(gap, subtract(arm_b, arm_a))
        parting = add(parting, cross(vector(node, MOTION.spin, b), arm_b))
        parting = subtract(parting, cross(vector(node, MOTION.spin, a), arm_a))
    return gap, parting, arm_a, arm_b


@law
def line_between(link: Array, uses: Uses, i: Index, ends: Ends) -> Line:
    gap, parting, arm_a, arm_b = ends
    length, gradient = norm(gap), (0.0, 0.0, 0.0)
    direction = scale(gap, 1.0 / (length + TINY))
    if uses.axes:
        along_axis = number(link, LINK.along_axis, i) > 0.0
        direction = choose(along_axis, vector(link, LINK.axis, i), direction)
        length = where(along_axis, dot(gap, direction), length)
    return Line(length, dot(parting, direction), direction, parting, arm_a, arm_b, gradient)


@law
def _twist_line(model: Model, node: Array, i: Index, now: Array) -> Line:
    link, index, zero = model.link, model.link_index, (0.0, 0.0, 0.0)
    a, b, axis = index[LINK_INDEX.a, i], index[LINK_INDEX.b, i], vector(link, LINK.axis, i)
    turn_a, turn_b = (
        quaternion(node, MOTION.orientation, a),
        quaternion(node, MOTION.orientation, b),
    )
    relative = multiply(multiply(conjugate(turn_a), turn_b), quaternion(link, LINK.untwisted, i))
    angle = links.twist_angle(relative, axis, now[index[LINK_INDEX.memory, i] + TURNS])
    gradient = rotate(turn_a, links.twist_gradient(relative, axis))
    winding = subtract(vector(node, MOTION.spin, b), vector(node, MOTION.spin, a))
    return Line(angle, dot(winding, gradient), zero, zero, zero, zero, gradient)


@law
def measure(model: Model, node: Array, i: Index, now: Array) -> Line:
    if not _is_twisting(model, i):
        return line_between(model.link, model.uses, i, ends_of(model, model.uses, node, i))
    turned = _twist_line(model, node, i, now)
    if not _is_straight(model, i):
        return turned
    line = line_between(model.link, model.uses, i, ends_of(model, model.uses, node, i))
    twist = number(model.link, LINK.twist, i)
    return Line(
        where(twist > 0.0, turned.length, line.length),
        where(twist > 0.0, turned.rate, line.rate),
        scale(line.direction, 1.0 - twist),
        line.parting,
        line.arm_a,
        line.arm_b,
        scale(turned.gradient, twist),
    )


@law
def stretch_bend(model: Model, node: Array, i: Index, line: Line) -> Real:
    """The second derivative of a link's length when neither end accelerates."""
    along = dot(line.parting, line.direction)
    swing = (dot(line.parting, line.parting) - along * along) / (abs(line.length) + 1e-9)
    bend = swing * (
        1.0 - number(model.link, LINK.along_axis, i) - number(model.link, LINK.twist, i)
    )
    if model.uses.arms:
        for end, arm, way in ((LINK_INDEX.a, line.arm_a, -1.0), (LINK_INDEX.b, line.arm_b, 1.0)):
            spin = vector(node, MOTION.spin, model.link_index[end, i])
            bend = bend + way * dot(line.direction, cross(spin, cross(spin, arm)))
    return bend


@kernel
def pull_links(model: Model, work: Work, first: int, stop: int, now: Array, slope: Array) -> None:
    """Add every link's force and torque to its two nodes."""
    index, uses, wrench = model.link_index, model.uses, work.wrench
    for i in each(model.bounds[BOUNDS.link, first], model.bounds[BOUNDS.link, stop]):
        a, b, line = (
            index[LINK_INDEX.a, i],
            index[LINK_INDEX.b, i],
            measure(model, work.node, i, now),
        )
        tension = read_tension(model, uses, work.reading, i, line.length, line.rate, now, slope)
        if _is_straight(model, i):
            on_a, on_b = scale(line.direction, tension), scale(line.direction, -tension)
            add_at(wrench, WRENCH.force, a, on_a)
            add_at(wrench, WRENCH.force, b, on_b)
            if uses.arms:
                add_at(wrench, WRENCH.torque, a, cross(line.arm_a, on_a))
                add_at(wrench, WRENCH.torque, b, cross(line.arm_b, on_b))
        if _is_twisting(model, i):
            add_at(wrench, WRENCH.torque, a, scale(line.gradient, tension))
            add_at(wrench, WRENCH.torque, b, scale(line.gradient, -tension))


@law
def strain(link: Array, reading: Array, i: Index) -> Real:
    """How near the last reading is to breaking the link, which happens at 1."""
    stretch = number(reading, READING.stretch, i)
    stretch = where(number(link, LINK.twist, i) > 0.0, abs(stretch), stretch)
    by_stretch = stretch / (number(link, LINK.break_stretch, i) + TINY)
    by_force = abs(number(reading, READING.tension, i)) / (number(link, LINK.break_force, i) + TINY)
    at_work = number(link, LINK.enabled, i) * number(reading, READING.intact, i)
    return larger(by_stretch, by_force) * at_work


@kernel
def snap_links(model: Model, state: State, work: Work, first: int, stop: int) -> bool:
    """Break each link whose last reading is at its limit. True if there was one."""
    snapped = False
    for i in span(model.bounds[BOUNDS.link, first], model.bounds[BOUNDS.link, stop]):
        load = strain(model.link, work.reading, i)
        snaps = load >= 1.0 - BREAKING_BAND
        time = number(work.trial, TRIAL.time, model.link_index[LINK_INDEX.island, i])
        state.broken_at[i] = where(snaps, time, state.broken_at[i])
        work.reading[READING.intact, i] *= where(snaps, 0.0, 1.0)
        work.reading[READING.start_strain, i] = load
        snapped = snapped or any_of(snaps)
    return snapped


def stored_energy(model: Model, work: Work, now: Array) -> float:
    """The energy in all links at their last reading."""
    link, index, reading, i = model.link, model.link_index, work.reading, slice(None)
    stretch = reading[READING.stretch]
    taut = where(link[LINK.pull_only] > 0.0, larger(stretch, 0.0), stretch)
    energy = links.spring_energy(taut, _spring(link, i))
    if model.uses.curves:
        energy += _on_curve(model, LINK_INDEX.curve_first, i, taut)[1]
        energy -= _on_curve(model, LINK_INDEX.curve_first, i, 0.0 * taut)[1]
    if model.uses.memory:
        creep = now[index[LINK_INDEX.memory] + CREEP]
        energy += 0.5 * link[LINK.series_stiffness] * (stretch - creep) ** 2
    energy += 0.5 * link[LINK.stop_stiffness] * _overtravel(link, i, reading[READING.length]) ** 2
    return float(energy @ (link[LINK.enabled] * reading[READING.intact]))
