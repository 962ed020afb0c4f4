"""The arrays that the impulses of a fixed step are worked out in.

A rig is a run of rows, of joints and of links that may be too stiff for the step, that hang
together. Rows that always hold are solved directly. A contact, or a row whose force is bounded,
is an item of the sweeps.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from .tables import lay_out

MAIN, LOWER_STOP, UPPER_STOP = range(3)  # the parts of a link's law
BEFORE, FREE, NOW, SHIFT, PUSH, LAST, DRIFT, BENT, GAIN, SPEED_KINDS = range(10)
IMPULSE, CHANGE, HEADING, SPENT, APPLIED, KEPT, AMOUNT_KINDS = range(7)  # rows of `Items.amounts`
AWAKE, ASLEEP, HALTED, ABSENT = range(4)  # values of `HELD_BODY.status`
STILL, MOVING = 1.0, 2.0  # values of `NODE.presence`, which is 0 for an absent body
A_ROW, ROLLING = -1, -2  # values of `END.other`
CONTACTS, FIRST_ROLLING, ITEMS, BLOWS, COUNT_KINDS = range(5)  # entries of `Items.counts`
WINDOWS = 120.0  # a second: at their ends all steps end, and rigs may change their stepper
FASTEST_RINGING = np.pi * 500  # rad/s: what is quicker may be smoothed
UNBOUNDED = 1e200


class _Rig(NamedTuple):
    first_row: int = 1
    stop_row: int = 1
    first_body: int = 1
    stop_body: int = 1
    first_end: int = 1  # of its rows' further ends
    stop_end: int = 1


class _RigBounds(NamedTuple):
    """Each island's first column, and one more."""

    rig: int = 1
    part: int = 1
    brace: int = 1
    bounded: int = 1
    rope: int = 1


class _Part(NamedTuple):
    row: int = 1
    link: int = 1
    kind: int = 1


class _Term(NamedTuple):
    """A row asks that rate + compliance·impulse = target, with the impulse within bounds."""

    target: int = 1
    compliance: int = 1
    least: int = 1
    greatest: int = 1
    direct: int = 1
    locks: int = 1
    size: int = 1  # of the bodies that it joins; 1 for an angle
    lead: int = 1  # a link's rate of loading if its row's rate were 0; else what its target adds
    taut: int = 1  # 1 for a spring, and for a rope while it is a direct row
    implicit: int = 1  # κ of a link whose stiffness is not resolved
    depth: int = 1
    rings: int = 1
    opening: int = 1  # the gap that the step leaves, as a share of `size`


class _LoadOn(NamedTuple):
    braced: int = 1  # the load that this step is braced for
    found: int = 1
    phase: int = 1  # a link's (h·ω)² for each newton


class _Item(NamedTuple):
    """Three rows: a normal, which is bounded as a term is, and two tangents with friction."""

    target: int = 1
    compliance: int = 1
    least: int = 1
    greatest: int = 1
    friction: int = 1
    grip: int = 1  # what the tangents hold, beside friction × the normal's impulse
    slip: int = 2  # the tangents' targets
    free_mobility: int = 1  # what its diagonal would be if its bodies were round and unjointed
    gap: int = 1
    size: int = 1
    normal: int = 3
    tangent: int = 3
    arm: int = 6  # on A, and on B
    restitution: int = 1
    clearance: int = 1  # the gap that the step may close
    closing: int = 1  # in the step before
    speed: int = 1  # of B against A, likewise
    inward: int = 1  # the acceleration that turning gives its points
    need: int = 1  # steps a second
    rolling: int = 1  # the lever of rolling friction
    mobility: int = 3  # the three rates for a unit impulse along the normal
    slide_inertia: int = 3  # the inverse of the symmetric 2 × 2 matrix of the tangents
    slide_mass: int = 1  # its least eigenvalue
    inertia: int = 1  # along the normal
    pull: int = 1  # how fast forces raise its closing speed
    moment: int = 1  # when in the step it strikes
    gained: int = 3  # its closing speeds then, less those at mid-step


class _End(NamedTuple):
    a: int = 1
    b: int = 1
    source: int = 1  # A's shape, a row, or the contact whose rolling it resists
    other: int = 1  # B's shape, `A_ROW` or `ROLLING`


class _Reach(NamedTuple):
    """The bodies that an impulse on a node moves, and the first of their blocks in `response`."""

    first: int = 1
    stop: int = 1
    block: int = 1
    ready: int = 1
    rig: int = 1  # −1 for none
    rig_block: int = 1  # −1 in a rig so large that its bodies are swept one by one


class _Group(NamedTuple):
    leader: int = 1
    items: int = 1
    bodies: int = 1
    batch: int = 1  # how many had been begun when the body last joined one; −1 outside the crowd


class _HeldLink(NamedTuple):
    """Readings of a link that the solver took over, which its pose alone would give badly."""

    has_tension: int = 1
    has_length: int = 1
    length: int = 1
    stretch: int = 1
    tension: int = 1
    smoothed: int = 1


class _Touch(NamedTuple):
    """A contact that bore a load."""

    source: int = 1
    other: int = 1
    arm: int = 3
    force: int = 3  # on B
    torque: int = 3  # against rolling


class _Blow(NamedTuple):
    """A sudden change in a body's speeds."""

    body: int = 1
    moment: int = 1
    change: int = 6


class _Node(NamedTuple):
    """A symmetry is an axis in the body's own axes, or 0, and then 1 if every axis is one."""

    rig: int = 1  # its first body
    leader: int = 1  # the first of the bodies that rows join it to
    tied: int = 1  # 1 if anything but contacts holds it
    linked: int = 1  # 1 if a spring or a damper does
    ringing: int = 1  # rad/s
    lightness: int = 1  # the inverse mass
    released: int = 1  # `BODY.free`, if it is awake
    symmetry: int = 4  # of its shapes
    tied_symmetry: int = 4  # of its shapes and the points at which it is held
    idle_spin: int = 3  # the part of its spin that does not move its surface
    sway: int = 1  # the size of the rest
    whirl: int = 1  # the acceleration that this gives a point, for each metre of its arm
    presence: int = 1
    need: int = 1  # steps a second
    thrown: int = 1  # the change in its spin or its speed, while that is looked at
    pressure: int = 3  # the force of soft contacts
    earliest: int = 1  # when its rig is next struck
    struck: int = 1  # when it was last struck in this step, or −1
    is_smooth: int = 1


class _HeldBody(NamedTuple):
    status: int = 1
    pushed_at: int = 1
    jolts: int = 1  # how many steps in a row have changed its speeds suddenly
    still: int = 1  # for how long it has lain still
    group: int = 1  # the first of the bodies that it fell asleep with
    contact_force: int = 3
    fault: int = 1  # why its rig stopped, if this body is to blame
    fault_at: int = 1
    fault_row: int = 1
    shortfall: int = 1  # how many times too few the steps have been, at worst
    short_since: int = 1
    depth: int = 1  # how far it has sunk into something, at worst
    sunk_since: int = 1


class _Timing(NamedTuple):
    """Of the island that collides."""

    lag: int = 1  # how far velocities are behind positions
    kick: int = 1  # of the last step
    least_rate: int = 1
    need: int = 1
    kept_until: int = 1  # up to which the need does not fall
    touches: int = 1
    blows: int = 1


RIG, RIG_ROWS = lay_out(_Rig())
RIG_BOUNDS, RIG_BOUNDS_ROWS = lay_out(_RigBounds())
PART, PART_ROWS = lay_out(_Part())
TERM, TERM_ROWS = lay_out(_Term())
LOAD_ON, LOAD_ON_ROWS = lay_out(_LoadOn())
ITEM, ITEM_WIDTH = lay_out(_Item())
END, END_WIDTH = lay_out(_End())
REACH, REACH_WIDTH = lay_out(_Reach())
GROUP, GROUP_WIDTH = lay_out(_Group())
HELD_LINK, HELD_LINK_ROWS = lay_out(_HeldLink())
TOUCH, TOUCH_WIDTH = lay_out(_Touch())
BLOW, BLOW_WIDTH = lay_out(_Blow())
NODE, NODE_ROWS = lay_out(_Node())
HELD_BODY, HELD_BODY_ROWS = lay_out(_HeldBody())
TIMING, TIMING_ROWS = lay_out(_Timing())


class Pace(NamedTuple):
    step: float
    kick: float  # how long forces act in this step
    leaps: bool  # velocities are half a step behind, which makes the method of second order
    frozen: bool  # time stands still, for settling


class Rigs(NamedTuple):
    rig: Array
    bounds: Array
    part: Array  # sorted by link
    brace: Array  # likewise: two rows across each link that may be taut
    bounded: Array  # rows
    ropes: Array  # the bounded rows that touch more than two bodies, and so are no items
    lever: Array  # (2, rows)
    leverage: Array  # force × lever on each node
    pull: Array  # the tension of each link
    row_rig: Array
    engaged: Array  # (1, rigs): 1 if any direct row acts in this step
    has_loops: Array
    term: Array
    crowd: Array  # (2, links): how many links share each end
    scratch: Array  # for each row
    next_node: Array  # like `Work.node`, with the poses at the end of the step
    is_rate: Array  # 1 for the velocities and momenta in the state vector
    has_joints: bool
    passes: int  # of each direct solve


class Direct(NamedTuple):
    """Room to solve some items directly, with three rows for each."""

    chosen: Array
    band: Array
    factor: Array
    padding: Array
    values: Array


class Crowd(NamedTuple):
    """Room for the batched sweeps, as `crowd_tables.py` lays it out."""

    node: Array  # with a spare column, for lanes that are not used
    manifold: Array  # a row for each
    tally: Array  # for each rank
    batches: Array  # none where they would not pay
    layers: Array


class Surfaces(NamedTuple):
    """Which laws any shape needs."""

    bounce: bool
    stick: bool  # with a static friction of its own
    resist_rolling: bool
    yield_softly: bool


class Items(NamedTuple):
    """Unlike elsewhere, these tables have a row for each item, node or cluster."""

    jacobian: Array
    item: Array
    ends: Array
    amounts: Array  # three entries for each item
    order: Array  # the items, by cluster
    counting: Array  # 0, 1, 2, ...
    chosen: Array  # room to list some items
    crowd: Crowd
    members: Array  # the bodies, by cluster
    cluster_start: Array  # into `order` and `members`
    group: Array
    reach: Array
    response: Array  # first each body's own inverse mass and inertia
    speeds: Array  # (kinds, 6, nodes)
    coupling: Array
    direct: Direct
    claimed: Array  # which remembered touches have been matched
    touch: Array  # room for the next `Held.touch`
    blow: Array
    counts: Array
    node: Array  # a column for each node
    entry_body: Array  # for each entry of the state vector
    acts_on_all: Array  # for each channel
    surfaces: Surfaces


class Held(NamedTuple):
    """What fixed steps need, beside the state, to resume a run."""

    link: Array
    row_impulse: Array
    row_wrench: Array  # (LOAD_ROWS, rows): on end B
    leverage: Array
    pull: Array
    heading: Array
    touch: Array  # a row for each loaded contact of the last step, sorted by A's shape
    blow: Array  # those of the last step
    body: Array
    acceleration: Array  # (6, nodes): the mean over the last step
    trend: Array  # how fast `State.slope` changes
    jump: Array  # the change in the last step that `State.slope` does not explain
    opening: Array  # (2, rows): the widest gap so far, if it was too wide, and when it first was
    inputs: Array  # each channel's value in the last step
    timing: Array
