"""Products with the Jacobian J of a model's rows, and the band matrix J·M⁻¹·Jᵀ."""

from ..kernels.primitives import (
    Array,
    Index,
    Real,
    Vector,
    add_at,
    add_into,
    kernel,
    law,
    number,
    quaternion,
    span,
    vector,
    where,
)
from ..laws import rotation
from ..laws.vectors import dot, masked, put_vector, scale
from ..model.tables import BODY, BOUNDS, JACOBIAN, MOTION, PAIR, ROW_INDEX, SOLVE, Model, Work

PADDING = 1e-9  # of what the diagonal would be if bodies were round
ROUNDING = 1e-14  # of the diagonal itself, which a slim body makes far larger


@law
def inertia_of(body: Array, b: Index) -> rotation.Inertia:
    return rotation.Inertia(
        number(body, BODY.inertia_mean, b),
        vector(body, BODY.slim_axis, b),
        number(body, BODY.slim_gain, b),
        vector(body, BODY.wide_axis, b),
        number(body, BODY.wide_gain, b),
    )


@law
def rate_of(work: Work, index: Array, r: Index, rates: Array) -> Real:
    """J·rates for a row."""
    count = index.shape[1]
    of_a, of_b = work.jacobian[:, :count], work.jacobian[:, count:]
    a, b = index[ROW_INDEX.a, r], index[ROW_INDEX.b, r]
    return (
        dot(vector(of_a, JACOBIAN.linear, r), vector(rates, 0, a))
        + dot(vector(of_a, JACOBIAN.angular, r), vector(rates, 3, a))
        + dot(vector(of_b, JACOBIAN.linear, r), vector(rates, 0, b))
        + dot(vector(of_b, JACOBIAN.angular, r), vector(rates, 3, b))
    )


@law
def push(work: Work, index: Array, r: Index, rates: Array, amount: Real) -> None:
    """rates += M⁻¹·Jᵀ·amount, which is counted in the row's multiplier."""
    count = index.shape[1]
    work.solve[SOLVE.multiplier, r] += amount
    for table, side in (
        (work.jacobian[:, :count], ROW_INDEX.a),
        (work.jacobian[:, count:], ROW_INDEX.b),
    ):
        add_at(rates, 0, index[side, r], scale(vector(table, JACOBIAN.linear_give, r), amount))
        add_at(rates, 3, index[side, r], scale(vector(table, JACOBIAN.angular_give, r), amount))


@law
def store_end(
    body: Array, node: Array, table: Array, r: Index, n: Index, linear: Vector, angular: Vector
) -> Real:
    """Returns the diagonal that this end would give if the body were round; 0 if it is held."""
    is_body = n < body.shape[1]
    b = where(is_body, n, 0)
    free = where(is_body, number(body, BODY.free, b), 0.0)
    lightness, inertia = free / number(body, BODY.mass, b), inertia_of(body, b)
    turning = rotation.spin_of(quaternion(node, MOTION.orientation, n), angular, inertia)
    put_vector(table, JACOBIAN.linear, r, linear)
    put_vector(table, JACOBIAN.angular, r, angular)
    put_vector(
        table,
        JACOBIAN.linear_give,
        r,
        masked(scale(linear, lightness), vector(body, BODY.mobility, b)),
    )
    put_vector(
        table, JACOBIAN.angular_give, r, scale(turning, free * number(body, BODY.agility, b))
    )
    return lightness * dot(linear, linear) + free * inertia.mean * dot(angular, angular)


@law
def _product(jacobian: Array, pushing: Index, giving: Index) -> Real:
    linear = dot(
        vector(jacobian, JACOBIAN.linear, pushing), vector(jacobian, JACOBIAN.linear_give, giving)
    )
    return linear + dot(
        vector(jacobian, JACOBIAN.angular, pushing), vector(jacobian, JACOBIAN.angular_give, giving)
    )


@law
def own_give(table: Array, r: Index) -> Real:
    """One end's share of a row's diagonal."""
    return _product(table, r, r)


@kernel
def assemble(model: Model, work: Work, first: int, stop: int) -> None:
    bounds, pair = model.bounds, model.pair
    for r in span(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        work.band[r] = 0.0
    for p in span(bounds[BOUNDS.pair, first], bounds[BOUNDS.pair, stop]):
        entry = _product(work.jacobian, pair[PAIR.push, p], pair[PAIR.give, p])
        add_into(work.band, pair[PAIR.entry, p], entry)
