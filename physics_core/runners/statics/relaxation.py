"""Brings an island with joints or contacts to rest, by fixed steps while time stands still.

Whenever its kinetic energy has passed a peak, all velocities are cleared. That is kinetic damping.
"""

import numpy as np

from ...kernels.primitives import Array
from ...model.impulse_tables import AWAKE, HELD_BODY, Held
from ...model.packing import body_entries
from ...model.tables import BODY, BOUNDS, CLOCK, CREEP, LINK_INDEX, MOTION, READING, RESTLESS, State
from ...steppers.fixed.step import STOPPED
from ..fixed_runner import FixedRunner
from .settle import without_dampers

_MOST_SECONDS = 30.0
_LONGEST_FALL = 6.0  # seconds: what speeds up for longer has nothing to hold it
_STRIDE = 2  # steps between two looks at the energy
_AT_REST = 1e-14  # of the greatest energy so far
_NEARLY_AT_REST = 1e-8
_SLOWEST = 1e-7  # m/s
_FADING = 0.98  # of the memory of a body's energy, from one look to the next
_AS_RESTLESS = 1e-4  # of the greatest such energy


def relax(runner: FixedRunner, state: State, held: Held, g: int, rate: float) -> None:
    """Change the first state in place. An island that finds no rest stays, marked as failed.

    `State.blame` is then left with the energy that each body lately had for its mass.
    """
    model, clock, vector = without_dampers(runner.model), state.clock, state.vector
    bodies = slice(*model.bounds[BOUNDS.body, g : g + 2])
    own = slice(*model.bounds[BOUNDS.state, g : g + 2])
    free, first, headings = (
        model.body[BODY.free, bodies] > 0,
        vector[own].copy(),
        held.heading.copy(),
    )
    rates = body_entries(model)[MOTION.velocity :, bodies][:, free]
    mass, radius = (model.body[row, bodies][free] for row in (BODY.mass, BODY.radius))
    weights = np.repeat([mass, 1 / (mass * radius**2)], 3, axis=0)
    kept_rate, clock[CLOCK.rate, g] = clock[CLOCK.rate, g], rate
    vector[rates] = greatest = last = 0.0
    rests, calm, rising, unrest = False, 0, 0, np.zeros(len(mass))
    for _ in range(int(_MOST_SECONDS * rate / _STRIDE)):
        pose = vector[own].copy()
        if runner.advance(state, held, (g, g + 1), 0.0, _STRIDE, frozen=model) == STOPPED:
            break
        energies = (weights * vector[rates] ** 2).sum(axis=0)
        energy, unrest = float(energies.sum()), np.fmax(_FADING * unrest, energies / mass)
        greatest = max(greatest, energy)
        is_slow = energy <= _AT_REST * greatest + mass.sum() * _SLOWEST**2
        calm = calm + 1 if is_slow and np.allclose(vector[own], pose, rtol=0, atol=1e-4) else 0
        if rests := calm > 0.1 * rate:
            break
        rising = 0 if energy < last else rising + _STRIDE
        if rising > _LONGEST_FALL * rate:
            break
        if energy < last:
            vector[rates] = energy = 0.0
        last = energy
    else:
        rests = 0 < last <= _NEARLY_AT_REST * greatest
    vector[rates] = 0.0
    state.dense[:, own], clock[CLOCK.rate, g], held.heading[:] = 0.0, kept_rate, headings
    if not rests:
        vector[own], clock[CLOCK.failure, g] = first, RESTLESS
        state.blame[bodies], state.blame[bodies][free] = 0.0, unrest
    state.dense[0, own] = vector[own]
    if rests and model.uses.memory:
        links = slice(*model.bounds[BOUNDS.link, g : g + 2])
        creep = model.link_index[LINK_INDEX.memory, links] + CREEP
        vector[creep] = state.dense[0, creep] = runner.work.reading[READING.stretch, links]


def relax_rigs(runner: FixedRunner, state: State, held: Held, rig_of: Array, aside: Array) -> None:
    """For the island that collides. The bodies that are set aside hold still meanwhile.

    A rig that finds no rest is stopped, and the others try again without it.
    """
    own, first = body_entries(runner.model)[:, aside], [array.copy() for array in held]
    start, restless = state.vector[own], np.zeros_like(aside)
    while True:
        runner.stop(state, held, aside | restless)
        if (aside | restless).all():
            break
        relax(runner, state, held, 0, state.clock[CLOCK.rate, 0])
        if not state.clock[CLOCK.failure, 0]:
            break
        unrest = np.where(aside | restless, -1.0, np.nan_to_num(state.blame))
        restless |= np.isin(rig_of, rig_of[unrest >= _AS_RESTLESS * unrest.max()])
        state.clock[CLOCK.failure, 0] = 0.0
        for array, kept in zip(held, first, strict=True):
            array[:] = kept
    state.vector[own] = state.dense[0, own] = start
    runner.status(held)[aside] = AWAKE
    leaders = np.unique(rig_of, return_index=True)[1]
    held.body[HELD_BODY.fault, leaders[restless[leaders]]] = RESTLESS
    held.body[HELD_BODY.fault_row, restless] = -1.0
