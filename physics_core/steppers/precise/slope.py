"""The evaluations of a precise step: that of the state itself, and those of its stages."""

from ...constraints.joint_forces import close_gaps, find_way_back
from ...constraints.joint_modes import switch_modes, was_jolted
from ...forces.links import snap_links
from ...kernels.primitives import Array, compiled_as, kernel, law
from ...model.tables import Model, State, Work
from ..dynamics import evaluate
from .small_rigs import CLOSING, READING, STAGE, small_rigs

_MOST_IMPACTS = 20


@kernel
def _evaluate_any(
    model: Model, work: Work, first: int, stop: int, now: Array, slope: Array, closing: bool
) -> None:
    evaluate(model, work, first, stop, now, slope)
    if closing:
        find_way_back(model, work, first, stop)


def _evaluate_each(
    model: Model, work: Work, first: int, stop: int, now: Array, slope: Array, purpose: int
) -> None:
    """Small rigs one by one, and the runs of islands between them in the general form."""
    if model.uses.joints and not model.uses.dampers:
        for g, rig in small_rigs(model).items():
            if first <= g < stop and rig.evaluate(model, work, now, slope, purpose):
                if first < g:
                    _evaluate_any(model, work, first, g, now, slope, purpose == CLOSING)
                first = g + 1
    if first < stop:
        _evaluate_any(model, work, first, stop, now, slope, purpose == CLOSING)


@compiled_as(_evaluate_any)
def evaluate_stage(
    model: Model, work: Work, first: int, stop: int, now: Array, slope: Array, closing: bool
) -> None:
    """Fill `slope`. If `closing`, also find the way that shuts the gaps of rows."""
    _evaluate_each(model, work, first, stop, now, slope, CLOSING if closing else STAGE)


@law
def _read_any(model: Model, work: Work, first: int, stop: int) -> None:
    evaluate(model, work, first, stop, work.vector, work.stages[0])


@compiled_as(_read_any)
def evaluate_reading(model: Model, work: Work, first: int, stop: int) -> None:
    """Evaluate `Work.vector` into the first stage, with all that readings are taken from."""
    _evaluate_each(model, work, first, stop, work.vector, work.stages[0], READING)


@kernel
def find_slope(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    """Evaluate the state itself, closing its joints and breaking each link that is at its limit."""
    changed, tries = True, 0
    while changed:
        evaluate_stage(model, work, first, stop, state.vector, state.slope, model.uses.joints)
        tries += 1
        changed = model.uses.modes and switch_modes(model, state, work, first, stop, tries == 1)
        if model.uses.joints and not changed:
            changed = close_gaps(model, state, work, first, stop, tries)
            if model.uses.modes and tries < _MOST_IMPACTS:
                changed = changed or was_jolted(model, work, first, stop)
        if model.uses.breaking and not changed:
            changed = snap_links(model, state, work, first, stop)
