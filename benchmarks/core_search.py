"""Finds each engine's cheapest setting that is accurate enough."""

import io
import math
from collections.abc import Iterable
from contextlib import redirect_stdout
from typing import Any

from core_race import WITHIN, Course, Entrant, builder, error_of, row, warm_up
from measuring import cost_of

MUJOCO = [
    (Entrant("MuJoCo", {"integrator": name}), "steps")
    for name in ("RK4", "discrete", "implicitfast", "implicit", "Euler")
]
SPRINGWORKS = [(Entrant("numba", {}), knob) for knob in ("tolerance", "steps")]
_TOLERANCES = [float(f"{10 ** (-n / 4):.2g}") for n in range(1, 41)]
_STEPS = sorted({round(1.06**n) for n in range(180)})
_STRIDE = 8  # rungs climbed at a time, before going back by halves
_HOPELESS = 1.5  # times the cost of the engine's best so far
_LONGEST = 10.0  # s


def _attempt(course: Course, truth: Any, entrant: Entrant) -> tuple[float, float]:
    """Processor seconds, and error."""
    run = builder(course, entrant)()
    try:
        with redirect_stdout(io.StringIO()):
            cost, positions = cost_of(lambda: run(course.samples))
    except Exception:  # each engine has errors of its own for a run that diverges
        return 0.0, math.inf
    return cost.processor, error_of(positions, truth)


def _cheapest(course: Course, truth: Any, ladder: list[Entrant], limit: float) -> Entrant | None:
    failed = -1
    for passed in range(0, len(ladder), _STRIDE):
        seconds, error = _attempt(course, truth, ladder[passed])
        if error <= WITHIN:
            break
        if seconds > limit:
            return None
        failed = passed
    else:
        return None
    while passed - failed > 1:
        middle = (passed + failed) // 2
        is_within = _attempt(course, truth, ladder[middle])[1] <= WITHIN
        passed, failed = (middle, failed) if is_within else (passed, middle)
    return ladder[passed]


def search(course: Course, truth: Any, methods: Iterable[tuple[Entrant, str]]) -> None:
    """For each method, vary "steps" or "tolerance". Put an engine's likeliest method first."""
    row("", "seconds", "error m")
    best: dict[str, float] = {}
    for method, knob in methods:
        engine = method.engine
        warm_up(engine)
        values = _STEPS if knob == "steps" else _TOLERANCES
        ladder = [Entrant(engine, {knob: value, **method.setting}) for value in values]
        found = _cheapest(course, truth, ladder, _HOPELESS * best.get(engine, _LONGEST))
        if found is None:
            row(f"{method} (varying {knob})", "too slow", "")
            continue
        seconds, error = min(_attempt(course, truth, found) for _ in range(2))
        best[engine] = min(seconds, best.get(engine, math.inf))
        row(found, f"{seconds:.4f}", f"{error:.1e}")
