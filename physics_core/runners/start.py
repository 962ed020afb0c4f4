"""The state at time 0, and the entries of a model that follow from the start pose."""

import numpy as np

from ..backends import PLAIN
from ..constraints.row_algebra import inertia_of
from ..constraints.trains import locking_couplings, weigh_servos
from ..kernels.primitives import Array
from ..laws.rotation import momentum_of, spin_from_rate
from ..laws.vectors import conjugate, multiply, normalise, rotate
from ..model.channels import Numbers, columns
from ..model.packing import Layout, body_entries
from ..model.tables import (
    BODY,
    CLOCK,
    CLOCK_ROWS,
    DENSE_ROWS,
    ISLAND,
    LINK,
    LINK_INDEX,
    MOTION,
    MOTION_ROWS,
    READING,
    ROW,
    Model,
    State,
    Work,
)
from ..scene.description import Body, Item
from ..scene.track import Track
from ..steppers.precise.error_control import FIRST_STEP


def _on_release(body: Body, numbers: Numbers) -> tuple[float, ...]:
    """Position, orientation, velocity and spin as the simulation takes the body over."""
    position, turn = body.position, body.orientation
    velocity, spin = body.velocity, body.angular_velocity
    if body.release_time is None:
        return (*numbers.at_start(position), *numbers.at_start(turn), *velocity, *spin)
    time = 0.0 if body.release_time == np.inf else body.release_time
    if isinstance(position, Track):
        pieces = numbers.pieces(position)
        position, velocity = pieces.at(time)[0], pieces.at(time, arriving=True)[1] + velocity
    if isinstance(turn, Track):
        pieces = numbers.pieces(turn)
        spin = np.add(spin_from_rate(*pieces.at(time, arriving=True)), spin)
        turn = normalise(pieces.at(time)[0])
    return (*position, *turn, *velocity, *spin)


def _body_rows(model: Model, layout: Layout) -> Array:
    rows = np.zeros((MOTION_ROWS, len(layout.bodies)))
    if layout.bodies:
        rows[:] = columns([_on_release(body, layout.numbers) for body in layout.bodies])
    turn, spin = tuple(rows[MOTION.orientation : MOTION.velocity]), tuple(rows[MOTION.spin :])
    rows[MOTION.spin :] = momentum_of(turn, spin, inertia_of(model.body, slice(None)))
    for b, body in enumerate(layout.bodies):
        if body.angular_momentum is not None:
            rows[MOTION.spin :, b] += body.angular_momentum
    return rows


def _align_twists(model: Model, work: Work) -> None:
    twists = np.flatnonzero(model.link[LINK.twist])
    turns = work.node[MOTION.orientation : MOTION.velocity]
    turn_a = tuple(turns[:, model.link_index[LINK_INDEX.a, twists]])
    turn_b = tuple(turns[:, model.link_index[LINK_INDEX.b, twists]])
    axis = model.link[LINK.axis : LINK.axis + 3]
    axis[:, twists] = rotate(conjugate(turn_a), tuple(axis[:, twists]))
    model.link[LINK.untwisted : LINK.untwisted + 4, twists] = multiply(conjugate(turn_b), turn_a)


def start(model: Model, layout: Layout, work: Work, locked: dict[Item, str] | None = None) -> State:
    """Complete the model, and return its first state.

    A coupling that locks its train is refused or, if `locked` is given, noted there.
    """
    size, islands = len(model.state_island), len(layout.islands)
    state = State(
        vector=np.zeros(size),
        slope=np.zeros(size),
        dense=np.zeros((DENSE_ROWS, size)),
        clock=np.zeros((CLOCK_ROWS, islands)),
        broken_at=np.full(len(layout.links), np.inf),
        row_mode=model.row[ROW.first_mode].copy(),
        surge=np.zeros((2, len(layout.links))),
        blame=np.zeros(len(layout.bodies)),
    )
    rows = _body_rows(model, layout)
    rows[MOTION.velocity : MOTION.spin] *= model.body[BODY.mobility : BODY.mobility + 3]
    state.vector[body_entries(model)] = rows
    state.dense[0] = state.vector
    state.clock[CLOCK.next_step] = FIRST_STEP
    model.body[BODY.start : BODY.start + MOTION.velocity] = rows[: MOTION.velocity]
    _align_twists(model, work)

    PLAIN.observe(model, state, work, 0, islands, 0.0)
    weigh_servos(model, work, state.vector)
    for coupling in locking_couplings(model, work, layout.constraints, state.vector):
        error = coupling.locks("the joints around it move its own two in another ratio")
        if locked is None:
            raise error
        locked[coupling] = str(error)
    length = work.reading[READING.length]
    backwards = (model.link[LINK.along_axis] > 0) & (length < 0)
    model.link[LINK.axis : LINK.axis + 3, backwards] *= -1
    unset = np.array([link.rest_length is None for link in layout.links], dtype=bool)
    model.link[LINK.rest_length, unset] = np.where(backwards, -length, length)[unset]

    extent, link_island = model.island[ISLAND.extent], model.link_index[LINK_INDEX.island]
    places = work.node[:3, : len(layout.node_island)]
    np.maximum.at(extent, layout.node_island, np.abs(places).max(axis=0))
    reach = np.abs(model.link[LINK.point_a : LINK.axis]).max(axis=0) + np.abs(length)
    np.maximum.at(extent, link_island, reach)
    return state
