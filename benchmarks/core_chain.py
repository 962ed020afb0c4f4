"""A chain of 100 rods on ball joints, beside Exudyn and MuJoCo."""

from typing import Any

import core_rigs
import core_search
from core_race import Course, Entrant, positions_of, race

COURSE = Course(core_rigs.chain, 1 / 24, 48)
_REFERENCE = Entrant("MuJoCo", {"steps": 24, "integrator": "RK4"})
_EXUDYN = {"solver": "GeneralizedAlpha", "matrices": "EigenSparse"}
# The cheapest within 0.1 mm, from `search`.
BEST_EXUDYN = {"steps": 26, **_EXUDYN, "coordinates": "RotationVector", "newton": 1e-6}
BEST_MUJOCO = {"steps": 6, "integrator": "RK4"}
BEST_SPRINGWORKS = {"tolerance": 0.032}


def _truth() -> Any:
    print(f"  Errors are against {_REFERENCE}.")
    return positions_of(COURSE, _REFERENCE)


def main() -> None:
    """A 10 m chain of 100 rods swings for 2 s, at the cheapest settings for 0.1 mm."""
    peers = [Entrant("Exudyn", BEST_EXUDYN), Entrant("MuJoCo", BEST_MUJOCO)]
    ours = [Entrant("numba", BEST_SPRINGWORKS), Entrant("numpy", BEST_SPRINGWORKS, samples=6)]
    race(COURSE, _truth(), [*peers, *ours, Entrant("numba", {})])


def search() -> None:
    """The cheapest setting of each method that keeps the chain within 0.1 mm."""
    changes = [
        {},
        {"coordinates": "EulerParameters"},
        {"coordinates": "Rxyz"},
        {"solver": "TrapezoidalIndex2"},
        {"newton": 1e-4},
        {"newton": 1e-2},
        {"spectral_radius": 0.6},
    ]
    usual = {**_EXUDYN, "coordinates": "RotationVector", "newton": 1e-6}
    exudyn = [(Entrant("Exudyn", usual | change), "steps") for change in changes]
    core_search.search(COURSE, _truth(), [*core_search.SPRINGWORKS, *exudyn, *core_search.MUJOCO])
