"""Runs one rig on several engines, each in a process of its own, and compares them."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import core_exudyn
import core_mujoco
import core_rigs
import core_springworks
import numpy as np
from core_rigs import Rig
from measuring import Cost, cost_of, in_own_process, watch_memory

from physics_core.backends import load_optional_kernels

WITHIN = 1e-4  # m, for every body at every sample
_PEERS = {"MuJoCo": core_mujoco.build, "Exudyn": core_exudyn.build}
_PATIENCE, _MOST_REPEATS = 3.0, 12  # s of repeats for each entrant
_ROUNDS = 3
_TICK = 1e-3  # s: a coarse processor clock can read zero


class Course(NamedTuple):
    make: Callable[[], Rig]
    interval: float  # s between samples
    samples: int  # after the one at the start


class Entrant(NamedTuple):
    """`engine` is a peer or a backend. `steps` in a setting are fixed steps for each sample."""

    engine: str
    setting: dict[str, Any]
    samples: int | None = None  # fewer than the course has, for one that is too slow

    def __str__(self) -> str:
        words = [v if isinstance(v, str) else f"{k} {v:g}" for k, v in self.setting.items()]
        name = self.engine if self.engine in _PEERS else f"Springworks {self.engine}"
        return f"{name}: {', '.join(words) or 'default'}"


class Result(NamedTuple):
    build: float  # processor seconds until the engine can take its first step
    run: Cost  # stepping, and reading every body's position at every sample
    megabytes: float
    positions: Any  # (samples + 1, bodies, 3)


def builder(course: Course, entrant: Entrant) -> Callable[[], Callable[[int], Any]]:
    """A function that builds the model. The peers are not charged for making the core's items."""
    if entrant.engine in _PEERS:
        rig = course.make()
        return lambda: _PEERS[entrant.engine](rig, course.interval, **entrant.setting)
    os.environ["SPRINGWORKS_BACKEND"] = entrant.engine
    return lambda: core_springworks.build(course.make(), course.interval, **entrant.setting)


def warm_up(engine: str) -> None:
    """Import the engine, and load or compile its kernels."""
    settings = {
        "MuJoCo": [{"steps": 1, "integrator": "RK4"}],
        "Exudyn": [{"steps": 1, "solver": "GeneralizedAlpha", "coordinates": "EulerParameters"}],
    }
    for setting in settings.get(engine, [{}, {"steps": 1}]):
        builder(Course(lambda: core_rigs.chain(2), 1e-3, 1), Entrant(engine, setting))()(1)
    if engine == "numba":
        load_optional_kernels()


def _least(cost: Cost, work: Callable[[], Any]) -> Cost:
    return Cost(*map(min, cost, cost_of(work)[0]))


def _measure(course: Course, entrant: Entrant) -> Result:
    warm_up(entrant.engine)
    build, samples = builder(course, entrant), entrant.samples or course.samples
    added = watch_memory()
    building, run = cost_of(build)
    running, positions = cost_of(lambda: run(samples))
    megabytes = added()
    # A first run also pays for the memory that it touches, so a large model must be repeated too.
    patience = max(_PATIENCE, building.processor)
    for _ in range(min(_MOST_REPEATS, int(patience / (running.processor + _TICK)))):
        running = _least(running, lambda: run(samples))
    for _ in range(min(_MOST_REPEATS, int(_PATIENCE / 6 / (building.processor + _TICK)))):
        building = _least(building, build)
    return Result(building.processor, running, megabytes, positions)


def measure_in_turns(runs: list[tuple[Course, Entrant]]) -> list[Result]:
    """The least times of several rounds, so that a slow minute does not fall on one run alone."""
    rounds = [[in_own_process(_measure, *run) for run in runs] for _ in range(_ROUNDS)]
    return [
        tries[0]._replace(build=min(t.build for t in tries), run=min(t.run for t in tries))
        for tries in zip(*rounds, strict=True)
    ]


def positions_of(course: Course, entrant: Entrant) -> Any:
    return builder(course, entrant)()(course.samples)


def error_of(positions: Any, truth: Any) -> float:
    return float(np.linalg.norm(positions - truth[: len(positions)], axis=-1).max())


def row(title: object, *figures: str) -> None:
    print(" ", *(f"{figure:>10}" for figure in figures), f" {title}", flush=True)


def race(course: Course, truth: Any, entrants: list[Entrant]) -> None:
    """Peers come first. Speeds are by processor time, against the peer that runs quickest."""
    row("", "build s", "run s", "run wall s", "error m", "memory MB", "run speed", "with build")
    peers: list[tuple[float, float]] = []
    results = measure_in_turns([(course, entrant) for entrant in entrants])
    for entrant, result in zip(entrants, results, strict=True):
        share = (entrant.samples or course.samples) / course.samples
        processor, wall = (seconds / share for seconds in result.run)
        error, title, speeds = error_of(result.positions, truth), str(entrant), ["", ""]
        if entrant.engine in _PEERS:
            peers.append((processor, result.build + processor))
        else:
            run, total = min(peers)
            speeds = [f"{run / processor:.3g}×", f"{total / (result.build + processor):.3g}×"]
        if entrant.samples:
            title += (
                f" (only {entrant.samples * course.interval:.2g} s run, and its time scaled up)"
            )
        if not error <= WITHIN:
            title += f" (NOT WITHIN {1000 * WITHIN:g} mm)"
        times = (f"{seconds:.4f}" for seconds in (result.build, processor, wall))
        row(title, *times, f"{error:.1e}", f"{result.megabytes:.1f}", *speeds)
