"""Takes over the terms of a link's law that a fixed step does not resolve.

A part of a link carries f = f₀ + κ·K·h·u⁺ + θ·c·(u⁺ − u⁻), where u is its rate of loading before
and after the step. θ goes from ½, which is exact to second order, to 1 for a stiff damper, and
κ = θ − ½ has the spring act at the same moment. For a stiffness that is too high κ goes up to 1,
which smooths its ringing away and keeps its static stretch.
"""

from ..constraints.jacobians import store_end
from ..constraints.row_algebra import own_give, rate_of
from ..forces.links import law_tension, measure, stretch_bend, tangents
from ..kernels.primitives import Array, add_into, each, kernel, number, raise_at, where
from ..laws.vectors import TINY, add, clamp, cross, larger, scale
from ..model.impulse_tables import (
    HELD_LINK,
    LOWER_STOP,
    MAIN,
    PART,
    RIG_BOUNDS,
    TERM,
    UNBOUNDED,
    Held,
    Pace,
    Rigs,
)
from ..model.tables import CREEP, LINK, LINK_INDEX, READING, SOLVE, Model, Work

# Limits on h²·K/m + 2·h·c/m, on the first term alone, and on h·c/m. A user who chooses the steps
# gets the plain recurrence wherever it is stable.
STABLE, RESOLVED, GENTLE = 3.6, 1.0, 0.05
_MOST_BENT = 0.1  # rad², of a link's swing in one step: beyond that its arc is no guide


@kernel
def link_terms(
    model: Model, work: Work, rigs: Rigs, first: int, stop: int, now: Array, pace: Pace
) -> None:
    link, index, term, h = model.link, model.link_index, rigs.term, pace.step
    count, resolved = model.row.shape[1], RESOLVED if pace.leaps else STABLE
    of_a, of_b = work.jacobian[:, :count], work.jacobian[:, count:]
    for k in each(rigs.bounds[RIG_BOUNDS.part, first], rigs.bounds[RIG_BOUNDS.part, stop]):
        r, i, kind = rigs.part[PART.row, k], rigs.part[PART.link, k], rigs.part[PART.kind, k]
        a, b, line = (
            index[LINK_INDEX.a, i],
            index[LINK_INDEX.b, i],
            measure(model, work.node, i, now),
        )
        is_main, way = kind == MAIN, where(kind == LOWER_STOP, 1.0, -1.0)
        turn_a = scale(add(cross(line.arm_a, line.direction), line.gradient), -way)
        turn_b = scale(add(cross(line.arm_b, line.direction), line.gradient), way)
        size = store_end(model.body, work.node, of_a, r, a, scale(line.direction, -way), turn_a)
        size = size + store_end(
            model.body, work.node, of_b, r, b, scale(line.direction, way), turn_b
        )
        give_a, give_b = own_give(of_a, r), own_give(of_b, r)
        give, crowded = (
            give_a + give_b,
            give_a * number(rigs.crowd, 0, i) + give_b * number(rigs.crowd, 1, i),
        )

        bend, resting = (
            clamp(stretch_bend(model, work.node, i, line), _MOST_BENT * abs(line.length) / (h * h)),
            where(is_main, number(link, LINK.rest_rate, i), 0.0),
        )
        rate = line.rate - (pace.kick - 0.5 * h) * bend  # the mean over the step before
        loading, lead = -way * rate - resting, -way * 0.5 * h * bend - resting
        depth = line.length - number(link, LINK.rest_length, i)
        force = law_tension(model, model.uses, i, depth, rate, now, work.stages[0])
        stiffness, damping = tangents(model, i, depth, loading)
        is_bounded = (kind != MAIN) | (number(link, LINK.pull_only, i) > 0.0)
        if model.uses.stops:
            limit = where(
                kind == LOWER_STOP,
                number(link, LINK.min_length, i),
                number(link, LINK.max_length, i),
            )
            depth = where(is_main, depth, way * (limit - line.length))
            stiffness = where(is_main, stiffness, number(link, LINK.stop_stiffness, i))
            damping = where(is_main, damping, number(link, LINK.stop_damping, i))
            force = where(is_main, force, stiffness * depth + damping * loading)
        is_slack = is_bounded & (depth <= 0.0)
        force, damping = where(is_slack, stiffness * depth, force), where(is_slack, 0.0, damping)

        on = number(link, LINK.enabled, i) * number(work.reading, READING.intact, i)
        implicit, crept = h * h * stiffness * crowded > resolved, 0.0
        if model.uses.memory:  # the spring in series, as stiff as its creep lets it be over a step
            series = where(is_main, number(link, LINK.series_stiffness, i), 0.0)
            series = where(is_slack, 0.0, series)
            creeping = h * series / (number(link, LINK.series_damping, i) + TINY)
            implicit = (h * h * (stiffness + series) * crowded > resolved) | (
                creeping > 0.5 * resolved
            )
            crept = where(implicit, creeping / (1.0 + creeping), 0.0)
            force = force - crept * series * (depth - now[index[LINK_INDEX.memory, i] + CREEP])
            stiffness = stiffness + (1.0 - crept) * series
        taken = implicit | (h * (h * stiffness + 2.0 * damping) * crowded > STABLE)
        taken = (taken | (pace.leaps & (h * damping * give > GENTLE))) & (on * size > 0.0)
        weight = larger(1.0 - 1.0 / (h * damping * crowded + TINY), 0.5)
        lagging = weight * damping
        ahead = where(implicit, 1.0 - lagging / (h * abs(stiffness) + TINY), 0.0)
        ahead = larger(ahead, where(crept > 0.0, 1.0, where(stiffness > 0.0, weight - 0.5, 0.0)))
        slope = ahead * h * stiffness + lagging + TINY

        work.solve[SOLVE.give, r] = size
        work.reading[READING.taken + kind, i] = where(taken, 1.0, 0.0)
        term[TERM.target, r] = where(taken, (force - lagging * loading) / slope + lead, 0.0)
        term[TERM.compliance, r] = where(taken, 1.0 / (pace.kick * slope * on + TINY), 0.0)
        term[TERM.least, r] = term[TERM.locks, r] = 0.0
        term[TERM.greatest, r] = where(taken, UNBOUNDED, 0.0)
        term[TERM.direct, r] = where(taken, where(is_bounded, 0.0, 1.0), 0.0)
        term[TERM.lead, r] = lead
        term[TERM.implicit, r] = where(taken & implicit, ahead, 0.0)
        term[TERM.depth, r] = depth
        term[TERM.rings, r] = where(damping * damping * give < 4.0 * stiffness, 1.0, 0.0)


@kernel
def read_links(
    model: Model,
    work: Work,
    rigs: Rigs,
    first: int,
    stop: int,
    now: Array,
    speeds: Array,
    pace: Pace,
) -> None:
    """Add what the solver found to the links' readings, and to the rate of their creep."""
    link, term, links, slope = model.link, rigs.term, model.link.shape[1], work.stages[0]
    for k in each(rigs.bounds[RIG_BOUNDS.part, first], rigs.bounds[RIG_BOUNDS.part, stop]):
        r, i, kind = rigs.part[PART.row, k], rigs.part[PART.link, k], rigs.part[PART.kind, k]
        way, force = (
            where(kind == LOWER_STOP, 1.0, -1.0),
            number(work.solve, SOLVE.multiplier, r) / pace.kick,
        )
        acts = (force != 0.0) | (number(term, TERM.depth, r) > 0.0)
        implicit = where(acts, number(term, TERM.implicit, r), 0.0)
        loaded = pace.step * (
            number(term, TERM.lead, r) - rate_of(work, model.row_index, r, speeds)
        )
        term[TERM.implicit, r] = implicit
        add_into(work.reading, READING.tension * links + i, -way * force)
        add_into(work.reading, READING.length * links + i, -way * loaded * implicit)
        add_into(work.reading, READING.stretch * links + i, -way * loaded * implicit)
    if model.uses.memory:
        for k in each(rigs.bounds[RIG_BOUNDS.part, first], rigs.bounds[RIG_BOUNDS.part, stop]):
            i = rigs.part[PART.link, k]
            at = model.link_index[LINK_INDEX.memory, i] + CREEP
            series = number(link, LINK.series_stiffness, i)
            creeping = series / (number(link, LINK.series_damping, i) + pace.step * series + TINY)
            backward = creeping * (number(work.reading, READING.stretch, i) - now[at])
            slope[at] = where(pace.step * creeping > 0.3, backward, slope[at])


@kernel
def keep_links(work: Work, rigs: Rigs, held: Held, first: int, stop: int) -> None:
    start, end = rigs.bounds[RIG_BOUNDS.part, first], rigs.bounds[RIG_BOUNDS.part, stop]
    for k in each(start, end):
        i = rigs.part[PART.link, k]
        held.link[HELD_LINK.has_tension, i] = held.link[HELD_LINK.has_length, i] = 0.0
        held.link[HELD_LINK.length, i] = number(work.reading, READING.length, i)
        held.link[HELD_LINK.stretch, i] = number(work.reading, READING.stretch, i)
        held.link[HELD_LINK.tension, i] = number(work.reading, READING.tension, i)
    for k in each(start, end):
        r, i = rigs.part[PART.row, k], rigs.part[PART.link, k]
        implicit = number(rigs.term, TERM.implicit, r)
        raise_at(
            held.link,
            HELD_LINK.has_tension,
            i,
            where(number(rigs.term, TERM.greatest, r) > 0.0, 1.0, 0.0),
        )
        raise_at(held.link, HELD_LINK.has_length, i, implicit)
        raise_at(held.link, HELD_LINK.smoothed, i, implicit * number(rigs.term, TERM.rings, r))
