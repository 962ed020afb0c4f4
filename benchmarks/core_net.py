"""The net in the core, beside MuJoCo's tendons."""

from typing import Any

import core_rigs
import core_search
from core_race import Course, Entrant, positions_of, race

COURSE = Course(core_rigs.net, 1 / 24, 48)
_REFERENCE = Entrant("MuJoCo", {"steps": 40, "integrator": "RK4"})
# The cheapest within 0.1 mm, from `search`.
BEST_MUJOCO = {"steps": 3, "integrator": "RK4"}
BEST_SPRINGWORKS = {"tolerance": 0.0056}
_WITHIN_A_MICRON = (
    Entrant("MuJoCo", {"steps": 9, "integrator": "RK4"}),
    Entrant("numba", {"tolerance": 1e-4}),
)


def _truth() -> Any:
    print(f"  Errors are against {_REFERENCE}.")
    return positions_of(COURSE, _REFERENCE)


def main() -> None:
    """The net for 2 s, links off-centre and pre-stretched, at settings for 0.1 mm and for 1 µm."""
    ours = [Entrant(name, s) for s in (BEST_SPRINGWORKS, {}) for name in ("numba", "numpy")]
    truth = _truth()
    race(COURSE, truth, [Entrant("MuJoCo", BEST_MUJOCO), *ours])
    race(COURSE, truth, list(_WITHIN_A_MICRON))


def search() -> None:
    """The cheapest setting of each method that keeps the net within 0.1 mm."""
    core_search.search(COURSE, _truth(), [*core_search.SPRINGWORKS, *core_search.MUJOCO])
