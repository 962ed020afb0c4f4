"""Keeps a light body steady under a great tension, which turns it and swings it like a spring.

That spring's stiffness is force × lever for a turn, and tension / length for a swing. Where it is
too high for the step, the excess is taken implicitly. That damps the turn or swing that the step
could not follow, and leaves every pose of rest as it is.
"""

from ..constraints.jacobians import store_end
from ..constraints.row_algebra import own_give
from ..forces.links import measure
from ..kernels.primitives import (
    Array,
    Index,
    Real,
    add_into,
    any_of,
    each,
    kernel,
    law,
    number,
    span,
    where,
)
from ..laws.vectors import TINY, choose, cross, direction_of, larger, scale
from ..model.impulse_tables import LOAD_ON, NODE, PART, RIG_BOUNDS, TERM, Held, Items, Pace, Rigs
from ..model.tables import BODY, BOUNDS, LINK_INDEX, READING, ROW_INDEX, SOLVE, Model, Work
from .rows import recall_ropes, switch_ropes

_FOLLOWED = 1.0  # the greatest (h·ω)² that is left alone
_LINGERING = 0.5  # of a load is still braced for a step later
_SURPRISE = 3.0  # a load that outgrows the one braced for by this much starts the step over


@law
def _excess(phase: Real) -> Real:
    return larger(phase - _FOLLOWED, 0.0)


@kernel
def brace_bodies(model: Model, rigs: Rigs, first: int, stop: int, step: float) -> None:
    for b in each(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop]):
        phase = (
            step
            * step
            * number(rigs.leverage, LOAD_ON.braced, b)
            * number(model.body, BODY.inertia_mean, b)
        )
        model.body[BODY.agility, b] = 1.0 / (1.0 + _excess(phase))


@kernel
def brace_links(
    model: Model, work: Work, rigs: Rigs, first: int, stop: int, now: Array, pace: Pace
) -> None:
    """Each brace is a damper across its link."""
    index, term, count = model.link_index, rigs.term, model.row.shape[1]
    of_a, of_b = work.jacobian[:, :count], work.jacobian[:, count:]
    for k in each(rigs.bounds[RIG_BOUNDS.brace, first], rigs.bounds[RIG_BOUNDS.brace, stop]):
        r, i = rigs.brace[PART.row, k], rigs.brace[PART.link, k]
        a, b, line = (
            index[LINK_INDEX.a, i],
            index[LINK_INDEX.b, i],
            measure(model, work.node, i, now),
        )
        other = choose(abs(line.direction[0]) < 0.7, (1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
        aside = direction_of(cross(line.direction, other))
        aside = choose(rigs.brace[PART.kind, k] == 0, aside, cross(line.direction, aside))
        size = store_end(
            model.body, work.node, of_a, r, a, scale(aside, -1.0), cross(aside, line.arm_a)
        )
        size = size + store_end(model.body, work.node, of_b, r, b, aside, cross(line.arm_b, aside))
        crowded = own_give(of_a, r) * number(rigs.crowd, 0, i) + own_give(of_b, r) * number(
            rigs.crowd, 1, i
        )
        rigs.pull[LOAD_ON.phase, i] = per_newton = pace.step**2 * crowded / (line.length + 1e-9)
        excess = _excess(per_newton * number(rigs.pull, LOAD_ON.braced, i)) * number(
            work.reading, READING.intact, i
        )
        work.solve[SOLVE.give, r] = size
        term[TERM.target, r] = term[TERM.locks, r] = 0.0
        term[TERM.compliance, r] = where(excess > 0.0, crowded / (excess + TINY), 0.0)
        term[TERM.direct, r] = where(excess > 0.0, 1.0, 0.0)


@kernel
def expect_loads(model: Model, rigs: Rigs, held: Held, first: int, stop: int) -> None:
    """A step starts from the loads of the last one."""
    recall_ropes(rigs, held, first, stop)
    for b in span(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop]):
        rigs.leverage[LOAD_ON.braced, b] = held.leverage[b]
    for i in span(model.bounds[BOUNDS.link, first], model.bounds[BOUNDS.link, stop]):
        rigs.pull[LOAD_ON.braced, i] = held.pull[i]


@law
def _outgrows(loads: Array, item: Index, phase: Real, struck: Real) -> bool:
    braced = number(loads, LOAD_ON.braced, item)
    found = where(struck >= 0.0, braced, number(loads, LOAD_ON.found, item))
    loads[LOAD_ON.found, item] = found
    loads[LOAD_ON.braced, item] = larger(found, braced)
    return any_of(found * phase > _SURPRISE * larger(braced * phase, _FOLLOWED))


@kernel
def find_loads(
    model: Model, work: Work, rigs: Rigs, items: Items, first: int, stop: int, pace: Pace
) -> bool:
    """After the solve. True if the step did not expect them, and now does.

    A blow is over before anything can turn, so it is no load: bracing would only take its energy.
    """
    bounds, nodes = model.bounds, rigs.leverage.shape[1]
    surprised = switch_ropes(work, rigs, first, stop)
    for b in span(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
        rigs.leverage[LOAD_ON.found, b] = 0.0
    for r in each(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        force = abs(number(work.solve, SOLVE.multiplier, r)) / pace.kick
        for end in range(2):
            entry = LOAD_ON.found * nodes + model.row_index[ROW_INDEX.a + end, r]
            add_into(rigs.leverage, entry, force * number(rigs.lever, end, r))
    for b in each(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
        phase = (
            pace.step**2
            * number(model.body, BODY.inertia_mean, b)
            * number(model.body, BODY.free, b)
        )
        struck = number(items.node, NODE.struck, b)
        surprised = _outgrows(rigs.leverage, b, phase, struck) or surprised
    for k in each(rigs.bounds[RIG_BOUNDS.brace, first], rigs.bounds[RIG_BOUNDS.brace, stop]):
        i = rigs.brace[PART.link, k]
        rigs.pull[LOAD_ON.found, i] = larger(number(work.reading, READING.tension, i), 0.0)
        struck = larger(
            number(items.node, NODE.struck, model.link_index[LINK_INDEX.a, i]),
            number(items.node, NODE.struck, model.link_index[LINK_INDEX.b, i]),
        )
        surprised = (
            _outgrows(rigs.pull, i, number(rigs.pull, LOAD_ON.phase, i), struck) or surprised
        )
    return surprised


@kernel
def keep_loads(model: Model, rigs: Rigs, held: Held, first: int, stop: int) -> None:
    for b in span(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop]):
        held.leverage[b] = larger(rigs.leverage[LOAD_ON.found, b], _LINGERING * held.leverage[b])
        model.body[BODY.agility, b] = 1.0
    for i in span(model.bounds[BOUNDS.link, first], model.bounds[BOUNDS.link, stop]):
        held.pull[i] = larger(rigs.pull[LOAD_ON.found, i], _LINGERING * held.pull[i])
