"""The arrays that kernels work on: a model, a state, and scratch space.

A table has one column per item and named rows, as in `model.link[LINK.stiffness, i]`. Items are
sorted by island, so that any run of islands is a run of columns in every table. A node is
anything that a link can hold: all bodies, then each island's own copies of its anchors.
"""

from itertools import accumulate
from typing import NamedTuple, TypeVar

from ..kernels.primitives import Array
from .item_tables import BODY as BODY
from .item_tables import LINK as LINK

Rows = TypeVar("Rows", bound=tuple)


def lay_out(heights: Rows) -> tuple[Rows, int]:
    """Turn the height of each field into its first row, and count the rows."""
    *firsts, count = accumulate(heights, initial=0)
    return type(heights)(*firsts), count  # pyright: ignore[reportArgumentType]


class _Motion(NamedTuple):
    """A node's rows. A body's part of the state vector is the same, with momentum for spin."""

    position: int = 3
    orientation: int = 4
    velocity: int = 3
    spin: int = 3


class _BodyIndex(NamedTuple):
    island: int = 1
    state: int = 1


class _LinkIndex(NamedTuple):
    island: int = 1
    a: int = 1
    b: int = 1
    memory: int = 1  # where its creep and its whole-turn angle stand in the state vector
    curve_first: int = 1
    curve_stop: int = 1
    damper_first: int = 1
    damper_stop: int = 1


class _Load(NamedTuple):
    force: int = 3
    torque: int = 3
    thrust: int = 1
    direction: int = 3
    body_axes: int = 1


class _Row(NamedTuple):
    """`scene/rows.py` says what a row is, and `row_tables.py` how it is measured."""

    role: int = 1
    offset: int = 1
    driven: int = 1
    give: int = 1  # roughly how it yields to a unit force
    padding: int = 1  # of its diagonal, if it may repeat what other rows say
    strictness: int = 1  # times its gap is judged: below 1 in a loop, and 0 if no gap is held
    first_mode: int = 1
    placed: int = 1  # 1 if its gap is a length
    point_a: int = 3  # where it holds its ends, in their axes
    point_b: int = 3


class _Joint(NamedTuple):
    """Of a joint, a coupling or a rope."""

    target: int = 1  # a servo's travel, or a rope's rest length
    speed: int = 1
    acceleration: int = 1
    motor_force: int = 1
    stiffness: int = 1
    damping: int = 1
    inertia: int = 1  # that a servo moves in the start pose


class _RowIndex(NamedTuple):
    island: int = 1
    a: int = 1
    b: int = 1
    joint: int = 1  # −1 for the row of a link


class _Pair(NamedTuple):
    """Two rows that share a body, and so an entry in the band of J·M⁻¹·Jᵀ."""

    entry: int = 1
    push: int = 1  # columns of `Work.jacobian`, which has one for each end of each row
    give: int = 1


class _Jacobian(NamedTuple):
    linear: int = 3
    angular: int = 3
    linear_give: int = 3  # the same, times the inverse mass and inertia
    angular_give: int = 3


class _Solve(NamedTuple):
    error: int = 1  # the gap, but for the row's target
    gap: int = 1  # that is to be shut, times the row's strictness
    rate: int = 1
    bias: int = 1
    padding: int = 1  # added to the diagonal
    loop_padding: int = 1  # the part of that which is for rows that repeat one another
    unknown: int = 1
    asked: int = 1
    multiplier: int = 1
    kept: int = 1  # the multiplier, while another solve runs
    give: int = 1  # roughly how it yields to a unit force; 0 if its bodies are held
    mode: int = 1
    force: int = 1  # of a row that is not engaged
    acceleration: int = 1  # that it asks for
    lead: int = 1  # its rate, less the one that it asks for
    impulse: int = 1
    slack: int = 1  # a limit's clearance, or how far a motor lags
    start_margin: int = 1
    compliance: int = 1  # how far the row yields to a unit force; 0 for a joint


class _DamperIndex(NamedTuple):
    row: int = 1
    link: int = 1


class _Damper(NamedTuple):
    """A link that the precise stepper takes implicitly. `damper_rows.py` has the equations."""

    lag: int = 1
    length: int = 1
    rate: int = 1
    measured: int = 1  # 1 if those two follow from the bodies and the expected surge instead
    expected_surge: int = 1
    bend: int = 1
    surge: int = 1
    start_length: int = 1
    rates: int = 5  # at the stages of a step
    surges: int = 5


class _Guide(NamedTuple):
    """The pose of a node that follows tracks."""

    position: int = 3
    orientation: int = 4
    velocity: int = 3
    orientation_rate: int = 4
    acceleration: int = 3
    orientation_bend: int = 4  # each derivative is seven rows below the one before
    free: int = 1


class _Island(NamedTuple):
    gravity: int = 3
    wind: int = 3
    air_density: int = 1
    attraction: int = 1
    softening: int = 1
    extent: int = 1  # the size of the coordinates, which sets the size of rounding errors


class _Bounds(NamedTuple):
    """Each island's first column in each table, and one more column to end the last island."""

    body: int = 1
    link: int = 1
    load: int = 1
    guide: int = 1
    row: int = 1
    unlocked: int = 1
    padded: int = 1  # counts the rows that have a padding
    further_end: int = 1
    share: int = 1
    projection: int = 1
    angle: int = 1  # these three are all in `Model.curved`
    span: int = 1
    rotation: int = 1
    pair: int = 1
    damper: int = 1
    channel: int = 1
    state: int = 1


class _Tiling(NamedTuple):
    """An island's run of columns in `Model.tiles`."""

    first: int = 1
    tiles: int = 1
    lag: int = 1  # by how many tiles a link may come after one of its bodies


class _Channel(NamedTuple):
    """One component of a track, and the entries of `Model.numbers` that it drives."""

    island: int = 1
    slot: int = 1
    rate_slot: int = 1
    bend_slot: int = 1
    first_piece: int = 1
    stop_piece: int = 1


class _Piece(NamedTuple):
    start: int = 1
    end: int = 1
    per_second: int = 1
    polynomial: int = 5


class _Curve(NamedTuple):
    stretch: int = 1
    tension: int = 1
    slope: int = 1
    energy: int = 1


class _Clock(NamedTuple):
    """An island's progress. Its last step ran from `start` to `end`."""

    start: int = 1
    end: int = 1
    next_step: int = 1
    steps: int = 1  # fixed: taken so far; precise: taken beyond the steady allowance
    travel: int = 1  # the largest so far, as is the speed
    speed: int = 1
    slope_known: int = 1
    effort: int = 1  # like `steps`, against a smaller allowance
    calm: int = 1  # steps that only their error bounded, since order 8 last failed to pay
    patience: int = 1  # how many more of those come before order 8 is tried
    rate: int = 1  # fixed steps per second, or 0 on the precise stepper
    damped: int = 1  # 1 once the precise stepper takes its quick dampers implicitly
    origin: int = 1  # when the fixed steps began
    gaping: int = 1  # for how long a joint has stood open
    still: int = 1  # for how long its bodies have lain still
    failure: int = 1


class _Trial(NamedTuple):
    """An island's step under trial."""

    time: int = 1
    step: int = 1
    start: int = 1
    end: int = 1
    negated_stop: int = 1  # negated so that `raise_at` finds the earliest
    active: int = 1
    accepted: int = 1
    error: int = 1
    rough_error: int = 1  # what the pair of order 5 would have made
    gap: int = 1  # the widest in any joint
    gaping: int = 1
    overshoot: int = 1  # how many times too long the step is to end where a link breaks
    travel: int = 1
    speed: int = 1


class _Reading(NamedTuple):
    length: int = 1
    stretch: int = 1
    tension: int = 1
    intact: int = 1
    start_strain: int = 1
    taken: int = 3  # 1 where a fixed step solves for its main law, its lower and its upper stop


class _Wrench(NamedTuple):
    force: int = 3
    torque: int = 3


MOTION, MOTION_ROWS = lay_out(_Motion())
BODY_INDEX, BODY_INDEX_ROWS = lay_out(_BodyIndex())
LINK_INDEX, LINK_INDEX_ROWS = lay_out(_LinkIndex())
LOAD, LOAD_ROWS = lay_out(_Load())
ROW, ROW_ROWS = lay_out(_Row())
JOINT, JOINT_ROWS = lay_out(_Joint())
ROW_INDEX, ROW_INDEX_ROWS = lay_out(_RowIndex())
PAIR, PAIR_ROWS = lay_out(_Pair())
JACOBIAN, JACOBIAN_ROWS = lay_out(_Jacobian())
SOLVE, SOLVE_ROWS = lay_out(_Solve())
DAMPER_INDEX, DAMPER_INDEX_ROWS = lay_out(_DamperIndex())
DAMPER, DAMPER_ROWS = lay_out(_Damper())
GUIDE, GUIDE_ROWS = lay_out(_Guide())
ISLAND, ISLAND_ROWS = lay_out(_Island())
BOUNDS, BOUNDS_ROWS = lay_out(_Bounds())
TILING, TILING_ROWS = lay_out(_Tiling())
CHANNEL, CHANNEL_ROWS = lay_out(_Channel())
PIECE, PIECE_ROWS = lay_out(_Piece())
CURVE, CURVE_ROWS = lay_out(_Curve())
CLOCK, CLOCK_ROWS = lay_out(_Clock())
TRIAL, TRIAL_ROWS = lay_out(_Trial())
READING, READING_ROWS = lay_out(_Reading())
WRENCH, WRENCH_ROWS = lay_out(_Wrench())

CREEP, TURNS, MEMORY_ROWS = 0, 1, 2
TOO_STIFF, DIVERGED, STRAINED, RESTLESS, TORN = range(1, 6)  # values of `CLOCK.failure`


class Uses(NamedTuple):
    """Which laws any item needs, so that kernels skip the rest."""

    turns: bool  # if not, every body keeps its orientation, and its rows of spin stay zero
    arms: bool
    extras: bool  # any term beyond a constant rest length, k and c
    axes: bool
    twists: bool
    cords: bool
    stops: bool
    curves: bool
    damper_curves: bool
    follows: bool
    memory: bool
    breaking: bool
    resistance: bool
    lopsided: bool
    joints: bool
    modes: bool
    locks: bool
    implicit: bool = False
    dampers: bool = False


class Model(NamedTuple):
    """What a scene packs into. Only entries that a channel drives ever change."""

    numbers: Array  # the six float tables below are views of this
    body: Array
    link: Array
    joint: Array
    load: Array
    guide: Array
    island: Array
    body_index: Array
    link_index: Array
    load_body: Array
    guide_node: Array
    state_island: Array
    bounds: Array
    tiles: Array  # see `tiles.py`
    tiling: Array
    channel: Array
    piece: Array
    curve: Array
    row: Array
    row_index: Array
    unlocked: Array  # the rows that are no locks
    row_end: Array
    share: Array
    weight: Array  # of each share
    projection: Array
    projection_index: Array
    curved: Array
    pair: Array
    band_width: int
    passes: int  # of each solve
    damper: Array
    attracting_island: int  # −1 if there is none; its first bodies are those that attract
    attracting_count: int
    tolerance: float
    steps_per_second: float  # 0 unless the user chose fixed steps
    uses: Uses


class State(NamedTuple):
    """Everything needed to resume a run."""

    vector: Array  # at each island's `CLOCK.end`
    slope: Array
    dense: Array  # (DENSE_ROWS, size): the polynomial through the last step
    clock: Array
    broken_at: Array
    row_mode: Array  # 0 when engaged; −1 or 1 at its least or greatest force
    surge: Array  # (2, links): of each quick damper, at both ends of the last step
    blame: Array  # each body's share in its island's last error


STAGE_ROWS = 16  # slopes that a precise step keeps
DENSE_ROWS = 8  # terms of its polynomial


class Work(NamedTuple):
    """Scratch space. Only the nodes of fixed anchors carry over from call to call."""

    node: Array  # it may have spare columns, as may `wrench` and `change`
    wrench: Array
    reading: Array
    trial: Array
    piece: Array  # per channel
    vector: Array
    stages: Array
    projected: Array
    jacobian: Array
    solve: Array
    band: Array  # (rows, width): entry [i, d] is that of the rows i and i − d
    factor: Array
    damper: Array
    change: Array  # each node's acceleration, or its way back onto the joints
    pool: Array  # empty, unless the attraction is shared among cores
