"""Kernels that bring tracks to each island's present time."""

import numpy as np

from ..kernels.primitives import (
    Array,
    Index,
    Real,
    any_of,
    each,
    kernel,
    law,
    number,
    raise_at,
    span,
    where,
)
from .tables import BOUNDS, CHANNEL, LINK_INDEX, PIECE, READING, SOLVE, TRIAL, Model, State, Work


@law
def locate(keys: Array, first: Index, stop: Index, value: Real) -> Index:
    """The last index in [first, stop) whose key is at most `value`; `first` if there is none."""
    while any_of(stop - first > 1):
        middle = (first + stop) // 2
        reached = keys[middle] <= value
        first, stop = where(reached, middle, first), where(reached, stop, middle)
    return first


@kernel
def open_interval(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    """Fix what holds from `TRIAL.time` on: tracks' pieces, rows' modes, and which links are whole.

    Also finds where the first of those pieces ends. A step that stops there sees smooth inputs.
    """
    bounds, channel, trial = model.bounds, model.channel, work.trial
    for g in each(first, stop):
        trial[TRIAL.negated_stop, g] = -np.inf
    for c in each(bounds[BOUNDS.channel, first], bounds[BOUNDS.channel, stop]):
        island = channel[CHANNEL.island, c]
        piece = locate(
            model.piece[PIECE.start],
            channel[CHANNEL.first_piece, c],
            channel[CHANNEL.stop_piece, c],
            number(trial, TRIAL.time, island),
        )
        work.piece[c] = piece
        raise_at(trial, TRIAL.negated_stop, island, -number(model.piece, PIECE.end, piece))
    if model.uses.joints:
        for r in span(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
            work.solve[SOLVE.mode, r] = state.row_mode[r]
    if model.uses.breaking:
        for i in each(bounds[BOUNDS.link, first], bounds[BOUNDS.link, stop]):
            time = number(trial, TRIAL.time, model.link_index[LINK_INDEX.island, i])
            work.reading[READING.intact, i] = where(time < state.broken_at[i], 1.0, 0.0)


@kernel
def play_channels(model: Model, work: Work, first: int, stop: int) -> None:
    """Write each track's value and two derivatives at `TRIAL.time` into the model."""
    channel, pieces = model.channel, model.piece
    for c in each(model.bounds[BOUNDS.channel, first], model.bounds[BOUNDS.channel, stop]):
        piece = work.piece[c]
        time = number(work.trial, TRIAL.time, channel[CHANNEL.island, c])
        per_second = number(pieces, PIECE.per_second, piece)
        fraction = (time - number(pieces, PIECE.start, piece)) * per_second
        value = number(pieces, PIECE.polynomial + 4, piece)
        slope = bend = 0.0 * value
        for power in range(3, -1, -1):
            bend = bend * fraction + 2.0 * slope
            slope = slope * fraction + value
            value = value * fraction + number(pieces, PIECE.polynomial + power, piece)
        model.numbers[channel[CHANNEL.slot, c]] = value
        model.numbers[channel[CHANNEL.rate_slot, c]] = slope * per_second
        model.numbers[channel[CHANNEL.bend_slot, c]] = bend * per_second * per_second
