"""Kernels that solve for the tension of quick dampers along with the joints' forces.

A link's length l and rate u are taken a time τ ahead: u = ũ + τ·a and l = l̃ + τ²·a, where a is
the length's second derivative, its surge. So its tension is T(l̃, ũ) + τ·(c + τ·k)·a, as if it
carried the inertia τ·(c + τ·k). That makes it a row that yields. `steppers/companion.py` says
what τ, l̃ and ũ are.
"""

from ..forces.links import law_tension, measure, stretch_bend, tangents
from ..kernels.primitives import Array, each, kernel, number, where
from ..laws.vectors import TINY, cross, larger, scale
from ..model.row_tables import PADDING
from ..model.tables import (
    BOUNDS,
    DAMPER,
    DAMPER_INDEX,
    LINK,
    READING,
    ROW_INDEX,
    SOLVE,
    Model,
    Work,
)
from .jacobians import store_end
from .row_algebra import rate_of


@kernel
def engage_dampers(model: Model, work: Work, first: int, stop: int, now: Array) -> None:
    """Each row gives what is missing from the tension that its link has exerted already."""
    damper, solve, count = work.damper, work.solve, model.row.shape[1]
    of_a, of_b = work.jacobian[:, :count], work.jacobian[:, count:]
    for k in each(model.bounds[BOUNDS.damper, first], model.bounds[BOUNDS.damper, stop]):
        r, i = model.damper[DAMPER_INDEX.row, k], model.damper[DAMPER_INDEX.link, k]
        a, b = model.row_index[ROW_INDEX.a, r], model.row_index[ROW_INDEX.b, r]
        line = measure(model, work.node, i, now)
        along, back = line.direction, scale(line.direction, -1.0)
        size = store_end(model.body, work.node, of_a, r, a, along, cross(line.arm_a, along))
        size = size + store_end(model.body, work.node, of_b, r, b, back, cross(line.arm_b, back))

        lag, is_measured = number(damper, DAMPER.lag, k), number(damper, DAMPER.measured, k) > 0.0
        expected = lag * number(damper, DAMPER.expected_surge, k)
        length = where(is_measured, line.length - lag * expected, number(damper, DAMPER.length, k))
        rate = where(is_measured, line.rate - expected, number(damper, DAMPER.rate, k))
        for row, value in ((DAMPER.start_length, line.length), (DAMPER.rates, line.rate)):
            damper[row, k] = where(is_measured, value, number(damper, row, k))

        rest, unused = number(model.link, LINK.rest_length, i), work.stages[0]
        missing = law_tension(model, model.uses, i, length - rest, rate, now, unused) - law_tension(
            model, model.uses, i, line.length - rest, line.rate, now, unused
        )
        stiffness, damping = tangents(model, i, length - rest, rate)
        acts = number(model.link, LINK.enabled, i) * number(work.reading, READING.intact, i)
        compliance = 1.0 / (acts * lag * (damping + lag * larger(stiffness, 0.0)) + TINY)
        damper[DAMPER.bend, k] = bend = stretch_bend(model, work.node, i, line)
        solve[SOLVE.bias, r] = -bend - acts * missing * compliance
        solve[SOLVE.compliance, r] = compliance
        solve[SOLVE.padding, r] = larger(compliance, PADDING * size)


@kernel
def read_dampers(model: Model, work: Work, first: int, stop: int) -> None:
    """After the solve for accelerations."""
    for k in each(model.bounds[BOUNDS.damper, first], model.bounds[BOUNDS.damper, stop]):
        r, i = model.damper[DAMPER_INDEX.row, k], model.damper[DAMPER_INDEX.link, k]
        closing = rate_of(work, model.row_index, r, work.change)
        work.damper[DAMPER.surge, k] = number(work.damper, DAMPER.bend, k) - closing
        work.reading[READING.tension, i] += number(work.solve, SOLVE.multiplier, r)
