"""Which islands still have a step to take."""

from ..kernels.primitives import Array, Index, Real, law, number
from ..model.tables import CLOCK

FARTHEST = 1e30  # m or m/s: a run that gets here has diverged, while float32 still holds it


@law
def is_due(clock: Array, g: Index, until: float) -> Real:
    return (number(clock, CLOCK.end, g) <= until) & (number(clock, CLOCK.failure, g) == 0.0)
