"""The pull of every body on every other."""

from ..kernels.primitives import Array, add_at, each, kernel, summing_kernel, total
from ..laws import forces
from ..laws.vectors import scale
from ..model.tables import BODY, BOUNDS, ISLAND, WRENCH, Model, Work

Range = tuple[int, int]  # the first body, and the one after the last


@summing_kernel
def attract(
    mass: Array,
    position: Array,
    force: Array,
    pulling: Range,
    pulled: Range,
    strength: float,
    softening: float,
) -> None:
    """Add G·m₁·m₂·r/|r|³ to the force on each body that is `pulled`."""
    # Each pair is visited from both sides: a loop that stores nothing can use vector registers.
    # Views that start at 0 let the compiler drop its check for negative indices.
    first, stop = pulling
    x, y, z = position[0, first:stop], position[1, first:stop], position[2, first:stop]
    masses = mass[first:stop]
    for i in range(pulled[0], pulled[1]):
        here_x, here_y, here_z = position[0, i], position[1, i], position[2, i]
        sum_x = sum_y = sum_z = 0.0
        for j in each(0, stop - first):
            dx, dy, dz = x[j] - here_x, y[j] - here_y, z[j] - here_z
            nearness = forces.inverse_distance(dx * dx + dy * dy + dz * dz, softening)
            pull = masses[j] * nearness * nearness * nearness
            sum_x += pull * dx
            sum_y += pull * dy
            sum_z += pull * dz
        field = (total(sum_x), total(sum_y), total(sum_z))
        add_at(force, WRENCH.force, i, scale(field, strength * mass[i]))


def attract_in_pool(
    pool: Array,
    mass: Array,
    position: Array,
    force: Array,
    bodies: Range,
    strength: float,
    softening: float,
) -> None:
    """NumPy uses one core. The twin in `backends/compiled.py` hands the work to the `pool`."""
    attract(mass, position, force, bodies, bodies, strength, softening)


@kernel
def attract_all(model: Model, work: Work) -> None:
    g, mass = model.attracting_island, model.body[BODY.mass]
    first = model.bounds[BOUNDS.body, g]
    bodies = (first, first + model.attracting_count)
    strength, softening = model.island[ISLAND.attraction, g], model.island[ISLAND.softening, g]
    if len(work.pool):
        attract_in_pool(work.pool, mass, work.node, work.wrench, bodies, strength, softening)
    else:
        attract(mass, work.node, work.wrench, bodies, bodies, strength, softening)
