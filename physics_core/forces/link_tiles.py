"""Applies many links in a way that the compiler can vectorise, with the result of `pull_links`.

One loop over links cannot be vectorised, because neighbours add to the same nodes, and because it
branches on what the model uses. So links go through their phases a tile at a time, and the laws get
constants for their `Uses`.
"""

from ..kernels.primitives import (
    ROOM_COLUMNS,
    Array,
    Index,
    add_at,
    compiled_as,
    each,
    kernel,
    law,
    number,
    room,
    unsigned,
    vector,
)
from ..laws.vectors import cross, put_vector, scale
from ..model.tables import BOUNDS, LINK_INDEX, WRENCH, Model, Uses, Work
from .links import ends_of, line_between, pull_links, read_tension

_FEW = 16  # up to here, one loop does
_PLAIN = Uses(*[False] * len(Uses._fields))
_WITH_ARMS = _PLAIN._replace(arms=True)
_OF_BODIES = ("turns", "follows", "resistance", "lopsided", "locks")
_NOT_OF_TENSION = (*_OF_BODIES, "arms", "joints", "modes", "dampers")
_OF_TENSION = tuple(n for n, flag in enumerate(Uses._fields) if flag not in _NOT_OF_TENSION)
# A tile's rows. A gap becomes a direction, then the force on A. An arm becomes its end's torque.
_LENGTH, _RATE, _FORCE, _END_A, _END_B, _PARTING = 0, 1, 2, 5, 8, 11
_NO_ARM = (0.0, 0.0, 0.0)


@law
def _unsigned(start: int, column: int) -> tuple[Index, Index]:
    """A link and its column. A signed index might count from the end, which stops vector code."""
    return unsigned(start + column), unsigned(column)


@law
def _gather(model: Model, uses: Uses, work: Work, start: int, end: int, tile: Array) -> None:
    for column in range(end - start):
        i, k = _unsigned(start, column)
        gap, parting, arm_a, arm_b = ends_of(model, uses, work.node, i)
        put_vector(tile, _FORCE, k, gap)
        put_vector(tile, _PARTING, k, parting)
        if uses.arms:
            put_vector(tile, _END_A, k, arm_a)
            put_vector(tile, _END_B, k, arm_b)


@law
def _measure(model: Model, start: int, end: int, tile: Array) -> None:
    """In a short loop of its own, the processor works on the roots of several links at once."""
    for column in range(end - start):
        i, k = _unsigned(start, column)
        ends = vector(tile, _FORCE, k), vector(tile, _PARTING, k), _NO_ARM, _NO_ARM
        line = line_between(model.link, _PLAIN, i, ends)
        tile[_LENGTH, k], tile[_RATE, k] = line.length, line.rate
        put_vector(tile, _FORCE, k, line.direction)


@law
def _tense(
    model: Model,
    uses: Uses,
    work: Work,
    start: int,
    end: int,
    tile: Array,
    now: Array,
    slope: Array,
) -> None:
    for column in range(end - start):
        i, k = _unsigned(start, column)
        length, rate = number(tile, _LENGTH, k), number(tile, _RATE, k)
        tension = read_tension(model, uses, work.reading, i, length, rate, now, slope)
        put_vector(tile, _FORCE, k, scale(vector(tile, _FORCE, k), tension))


@law
def _hand_over(model: Model, wrench: Array, start: int, end: int, tile: Array) -> None:
    index, has_arms = model.link_index, model.uses.arms
    for k in each(0, end - start if has_arms else 0):
        on_a = vector(tile, _FORCE, k)
        put_vector(tile, _END_A, k, cross(vector(tile, _END_A, k), on_a))
        put_vector(tile, _END_B, k, cross(vector(tile, _END_B, k), scale(on_a, -1.0)))
    for i in each(start, end):
        a, b, k = index[LINK_INDEX.a, i], index[LINK_INDEX.b, i], i - start
        on_a = vector(tile, _FORCE, k)
        add_at(wrench, WRENCH.force, a, on_a)
        add_at(wrench, WRENCH.force, b, scale(on_a, -1.0))
        if has_arms:
            add_at(wrench, WRENCH.torque, a, vector(tile, _END_A, k))
            add_at(wrench, WRENCH.torque, b, vector(tile, _END_B, k))


@kernel
def pull_tiles(model: Model, work: Work, first: int, stop: int, now: Array, slope: Array) -> None:
    """For links that have no twist and no axis."""
    uses, tile, last = model.uses, room(), model.bounds[BOUNDS.link, stop]
    is_plain = True
    for flag in _OF_TENSION:
        is_plain = is_plain and not uses[flag]
    for start in range(model.bounds[BOUNDS.link, first], last, ROOM_COLUMNS):
        end = min(start + ROOM_COLUMNS, last)
        if uses.arms:
            _gather(model, _WITH_ARMS, work, start, end, tile)
        else:
            _gather(model, _PLAIN, work, start, end, tile)
        _measure(model, start, end, tile)
        if is_plain:
            _tense(model, _PLAIN, work, start, end, tile, now, slope)
        else:
            _tense(model, uses, work, start, end, tile, now, slope)
        _hand_over(model, work.wrench, start, end, tile)


@law
def _pull_either(model: Model, work: Work, first: int, stop: int, now: Array, slope: Array) -> None:
    count = model.bounds[BOUNDS.link, stop] - model.bounds[BOUNDS.link, first]
    if count > _FEW and not (model.uses.twists or model.uses.axes):
        pull_tiles(model, work, first, stop, now, slope)
    elif count:
        pull_links(model, work, first, stop, now, slope)


@compiled_as(_pull_either)
def pull_all_links(
    model: Model, work: Work, first: int, stop: int, now: Array, slope: Array
) -> None:
    """NumPy takes all links at once, and so needs no tiles."""
    pull_links(model, work, first, stop, now, slope)
