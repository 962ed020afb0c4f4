"""How the core's time and memory grow with the scene."""

from functools import partial

import core_chain
import core_net
import core_rigs
from core_race import Course, Entrant, Result, error_of, measure_in_turns, positions_of, row
from core_rigs import Rig

import physics_core as pc

_FRAME = 1 / 24
_SIDES = (32, 100, 316)  # about 1,000, 10,000 and 100,000 boxes
_LENGTHS = (10, 30, 100, 300, 1000)
_STIFFNESSES = (1e6, 1e9)  # N/m under 1 kg: ringing that is resolved, and that is smoothed
_NET_REFERENCE = Entrant("numba", {"tolerance": 1e-5})
_CHAIN_REFERENCE = Entrant("numba", {"tolerance": 1e-8})
_COSTS = ("build s", "run s", "run wall s", "memory MB")


def _costs(result: Result) -> list[str]:
    return [
        *(f"{seconds:.4f}" for seconds in (result.build, *result.run)),
        f"{result.megabytes:.1f}",
    ]


def _grow(courses: list[Course], setting: dict, reference: Entrant, numpy_sizes: int) -> None:
    print(f"  Errors are against {reference}. µs are for a body and a frame, and kB for a body.")
    row("", "bodies", *_COSTS, "error m", "µs", "growth", "kB", "growth")
    truths = [positions_of(course, reference) for course in courses]
    for name, sizes in (("numba", len(courses)), ("numpy", numpy_sizes)):
        entrant, last = Entrant(name, setting), (0.0, 0.0)
        results = measure_in_turns([(course, entrant) for course in courses[:sizes]])
        for course, truth, result in zip(courses, truths, results, strict=False):
            bodies = truth.shape[1]
            each = (
                1e6 * result.run.processor / course.samples / bodies,
                1e3 * result.megabytes / bodies,
            )
            figures = [*_costs(result), f"{error_of(result.positions, truth):.1e}"]
            for now, was in zip(each, last, strict=True):
                figures += [f"{now:.2f}", f"{now / was:.2f}×" if was else ""]
            row(entrant, f"{bodies:,}", *figures)
            last = each


def nets() -> None:
    """Nets of about 1,000, 10,000 and 100,000 boxes, for 1 s."""
    courses = [Course(partial(core_rigs.net, side), _FRAME, 24) for side in _SIDES]
    _grow(courses, core_net.BEST_SPRINGWORKS, _NET_REFERENCE, numpy_sizes=2)


def chains() -> None:
    """Chains of 10 to 1,000 rods, for a quarter of a second."""
    courses = [Course(partial(core_rigs.chain, length), _FRAME, 6) for length in _LENGTHS]
    _grow(courses, core_chain.BEST_SPRINGWORKS, _CHAIN_REFERENCE, numpy_sizes=3)


def _hanging_weight(stiffness: float) -> Rig:
    hook, weight = pc.Anchor("hook", position=(-5, 0, 0)), pc.Body("weight", position=(-5, 0, -1))
    return Rig([weight], [hook], [pc.Link(hook, weight, stiffness=stiffness, rest_length=0.99)], [])


def _net_and_weight(stiffness: float) -> Rig:
    return Rig(*(a + b for a, b in zip(core_rigs.net(), _hanging_weight(stiffness), strict=True)))


def stiff_link() -> None:
    """The net beside a weight on a stiff link, at default accuracy."""
    print("  The ratio is of the two run together to the two run apart. Shifts are of the net.")
    row("", *_COSTS, "shift m", "ratio")
    for name, frames in (("numba", 24), ("numpy", 4)):
        entrant = Entrant(name, {})
        makers = [
            partial(make, k) for k in _STIFFNESSES for make in (_hanging_weight, _net_and_weight)
        ]
        net, *others = measure_in_turns(
            [(Course(make, _FRAME, frames), entrant) for make in (core_rigs.net, *makers)]
        )
        row(f"{entrant}, the net, {frames} frames", *_costs(net), "", "")
        for stiffness, weight, both in zip(_STIFFNESSES, others[::2], others[1::2], strict=True):
            shift = error_of(both.positions[:, :-1], net.positions)
            ratio = both.run.processor / (net.run.processor + weight.run.processor)
            row(f"{entrant}, the weight on {stiffness:.0e} N/m", *_costs(weight), "", "")
            row(f"{entrant}, both", *_costs(both), f"{shift:.1e}", f"{ratio:.2f}×")
