"""A rig in the core, built once and run many times, as the peers' are."""

from collections.abc import Callable
from itertools import chain

import numpy as np
from core_rigs import GRAVITY, Rig

import physics_core as pc
from physics_core.embedding import Simulation, copy_state
from physics_core.kernels.primitives import Array

_STEPS_PER_CALL = 500  # as in `simulate`


def build(
    rig: Rig, interval: float, steps: int | None = None, tolerance: float | None = None
) -> Callable[[int], Array]:
    """A run starts from a copy of the first state, and observes the whole scene at each sample."""
    scene = pc.Scene(GRAVITY)
    for item in chain(*rig):
        scene.add(item)
    simulation = Simulation(scene, tolerance, steps and steps / interval)
    first, rows = simulation.first_state(), np.array(list(map(simulation.row, rig.bodies)))

    def run(samples: int) -> Array:
        state, positions = copy_state(first), np.empty((samples + 1, len(rows), 3))
        for sample in range(samples + 1):
            time = sample * interval
            while not simulation.advance(state, time, _STEPS_PER_CALL):
                pass
            for failure in simulation.failures(state, time):
                raise pc.SimulationError(str(failure))
            positions[sample] = simulation.observe(state, time).position[rows]
        return positions

    return run
