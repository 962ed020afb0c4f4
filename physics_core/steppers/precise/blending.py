"""Weighted sums of a step's stages, and the polynomial that they leave."""

import numpy as np

from ...kernels.primitives import (
    Array,
    Index,
    Real,
    blend,
    compiled_as,
    kernel,
    law,
    number,
    span,
    tile_size,
)
from ...model.tables import BOUNDS, TRIAL, Model, State, Work


@law
def _own_step(model: Model, work: Work, first: int, stop: int, own: slice) -> float:
    return work.trial[TRIAL.step, first]


@compiled_as(_own_step)
def steps_of(model: Model, work: Work, first: int, stop: int, own: slice) -> Real:
    """For some entries of the state. Compiled code steps one island at a time."""
    if stop - first == 1:
        return work.trial.item(TRIAL.step, first)
    return work.trial[TRIAL.step][model.state_island[own]]


@law
def _same_for_all(value: float, k: int) -> float:
    return value


@compiled_as(_same_for_all)
def of_entry(value: Real, k: Index) -> Real:
    """Of a value that is one for all entries, or one for each."""
    return value[k] if type(value) is np.ndarray else value


@law
def _term(weights: Array, stages: Array, row: int, own: slice) -> tuple[float, Array, int]:
    """The weight and the slopes of a row, and the next row that has a weight."""
    if row == len(weights):
        return 0.0, stages[0, own], row
    following = row + 1
    while following < len(weights) and weights[following] == 0.0:
        following += 1
    return weights[row], stages[row, own], following


@kernel
def _combine_in_loops(
    model: Model,
    state: State,
    work: Work,
    first: int,
    stop: int,
    weights: Array,
    out: Array,
    adds: bool,
) -> None:
    """For one island, or for tiles of one. Three stages are summed in each pass."""
    start, end = model.bounds[BOUNDS.state, first], model.bounds[BOUNDS.state, stop]
    if start == end:
        return
    step, row = work.trial[TRIAL.step, model.state_island[start]], 0
    own = slice(start, end)
    mixed, base = out[own], state.vector[own]
    while row < len(weights):
        is_first = row == 0
        a, p, row = _term(weights, work.stages, row, own)
        b, q, row = _term(weights, work.stages, row, own)
        c, r, row = _term(weights, work.stages, row, own)
        factor, ends = (step, adds) if row == len(weights) else (1.0, False)
        if is_first and ends:  # a choice inside one loop would become slow masked loads
            for k in span(0, end - start):
                mixed[k] = (a * p[k] + b * q[k] + c * r[k]) * factor + base[k]
        elif is_first:
            for k in span(0, end - start):
                mixed[k] = (a * p[k] + b * q[k] + c * r[k]) * factor
        elif ends:
            for k in span(0, end - start):
                mixed[k] = (mixed[k] + a * p[k] + b * q[k] + c * r[k]) * factor + base[k]
        else:
            for k in span(0, end - start):
                mixed[k] = (mixed[k] + a * p[k] + b * q[k] + c * r[k]) * factor


@compiled_as(_combine_in_loops)
def combine(
    model: Model,
    state: State,
    work: Work,
    first: int,
    stop: int,
    weights: Array,
    out: Array,
    adds: bool,
) -> None:
    """out = h·Σ weight·stage, over as many stages as there are weights; `adds` adds the state."""
    top, last = model.bounds.item(BOUNDS.state, first), model.bounds.item(BOUNDS.state, stop)
    for start in range(top, last, tile_size()):
        own = slice(start, min(start + tile_size(), last))
        mixed = out[own]
        blend(weights, work.stages, start, mixed)
        mixed *= steps_of(model, work, first, stop, own)
        if adds:
            mixed += state.vector[own]


@law
def _polynomial(dense: Array, start: int, end: int, shares: Real, out: Array) -> None:
    own = slice(start, end)
    base, change, lead, lag = dense[0, own], dense[1, own], dense[2, own], dense[3, own]
    fourth, fifth, sixth, seventh = dense[4, own], dense[5, own], dense[6, own], dense[7, own]
    found = out[own]
    for k in span(0, end - start):
        gone = of_entry(shares, k)
        left = 1.0 - gone
        bend = fifth[k] + left * (sixth[k] + gone * seventh[k])
        bend = lead[k] + gone * (lag[k] + left * (fourth[k] + gone * bend))
        found[k] = base[k] + gone * (change[k] + left * bend)


@kernel
def _read_each_island(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    for g in range(first, stop):
        start, end = model.bounds[BOUNDS.state, g], model.bounds[BOUNDS.state, g + 1]
        _polynomial(state.dense, start, end, work.trial[TRIAL.step, g], work.vector)


@compiled_as(_read_each_island)
def read_polynomial(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    """Fill `Work.vector`, for the share of each last step that stands in `TRIAL.step`."""
    start, end = model.bounds.item(BOUNDS.state, first), model.bounds.item(BOUNDS.state, stop)
    gone = number(work.trial, TRIAL.step, model.state_island[start:end])
    _polynomial(state.dense, start, end, gone, work.vector)
