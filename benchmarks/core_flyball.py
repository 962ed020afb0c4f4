"""The stiff flyball governor of González et al., beside Exudyn and MuJoCo."""

from itertools import product
from typing import Any

import core_rigs
import core_search
from core_race import Course, Entrant, error_of, positions_of, race

_COURSE = Course(core_rigs.flyball, 0.1, 30)
_REFERENCE = Entrant("MuJoCo", {"steps": 2000, "integrator": "RK4"})
# The cheapest within 0.1 mm, from `search`.
BEST_EXUDYN = {"steps": 28, "solver": "TrapezoidalIndex2", "coordinates": "tree", "newton": 1e-4}
BEST_MUJOCO = {"steps": 302, "integrator": "RK4"}
BEST_SPRINGWORKS = {"tolerance": 1.8e-5}


def _is_published() -> bool:
    if not core_rigs.FLYBALL.exists():
        print(f"  Skipped: the published case is not at {core_rigs.FLYBALL}.")
    return core_rigs.FLYBALL.exists()


def _truth() -> Any:
    """Only the collar's path is published, which would leave the spin unchecked."""
    truth, case = positions_of(_COURSE, _REFERENCE), core_rigs.published_flyball()
    (series,) = case["reference"]["series"]
    collar = [body["name"] for body in case["bodies"]].index(series["body"])
    gap = error_of(truth[1:, collar], series["values"])
    print(f"  Errors are against {_REFERENCE}, which is {gap:.1e} m from the published collar.")
    return truth


def main() -> None:
    """The flyball governor for 3 s, at the cheapest settings for 0.1 mm."""
    if _is_published():
        peers = [Entrant("Exudyn", BEST_EXUDYN), Entrant("MuJoCo", BEST_MUJOCO)]
        ours = [Entrant(name, BEST_SPRINGWORKS) for name in ("numba", "numpy")]
        race(_COURSE, _truth(), [*peers, *ours, Entrant("numba", {})])


def search() -> None:
    """The cheapest setting of each method that keeps the flyball governor within 0.1 mm."""
    solvers = ("GeneralizedAlpha", "TrapezoidalIndex2")
    ways = [
        *product(solvers, ["tree"], (1e-6, 1e-8, 1e-5, 1e-4, 1e-3)),
        *product(solvers, ("RotationVector", "EulerParameters", "Rxyz"), [1e-6]),
        ("RK44", "tree", 1e-6),
    ]
    exudyn = [
        (Entrant("Exudyn", {"solver": solver, "coordinates": kind, "newton": newton}), "steps")
        for solver, kind, newton in ways
    ]
    if _is_published():
        methods = [*core_search.SPRINGWORKS, *exudyn, *core_search.MUJOCO]
        core_search.search(_COURSE, _truth(), methods)
