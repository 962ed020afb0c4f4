"""The scene as the core takes it, for a question or for a trial of other numbers."""

import math
import time
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from bpy.types import Object, Scene

from ..bridge.plan import Plan
from ..engine import pc
from ..problems import Refusal
from ..runtime.session import session_of
from .numbers import Number, trying

Result = TypeVar("Result")
_SLICE = 0.08  # seconds between two reports of progress


def sound_plan(scene: Scene, until: float = -math.inf) -> Plan:
    """As the scene is now, with its animated inputs known up to a frame."""
    session = session_of(scene)
    session.mark_for_check()
    session.refresh(scene)
    if session.plan is not None and until > -math.inf:
        known = session.samples.end()
        session.sample(scene, until)
        if session.samples.end() != known:
            session.mark_for_check()
            session.refresh(scene)
    session.refusal = None
    for problem in session.problems(until=-math.inf):
        if problem.blocking:
            raise Refusal(problem.message)
    if session.plan is None or not session.plan.figures:
        raise Refusal(f'Scene "{scene.name}" has no dynamic body. Add a link or a joint first.')
    return session.plan


def plan_with(
    scene: Scene, numbers: Sequence[Number], values: Sequence[float], until: float
) -> Plan:
    try:
        with trying(numbers, values):
            return sound_plan(scene, until)
    finally:
        session_of(scene).mark_for_check()


def body_of(plan: Plan, obj: Object | None, field: str) -> "pc.Body":
    if obj is None:
        raise Refusal(f"{field} is empty. Pick a dynamic body.")
    if obj not in plan.figures:
        raise Refusal(f'"{obj.name}" is not a dynamic body of this scene. Pick one as {field}.')
    return plan.figures[obj].body


def in_slices(
    work: Generator[None, None, Result], share: Callable[[], float]
) -> Generator[float, None, Result]:
    """Run a job of the core, giving the share done now and then. Its errors become refusals."""
    deadline = time.monotonic() + _SLICE
    try:
        while True:
            next(work)
            if time.monotonic() > deadline:
                yield share()
                deadline = time.monotonic() + _SLICE
    except StopIteration as end:
        return end.value
    except (pc.SceneError, pc.SimulationError) as error:
        raise Refusal(str(error)) from error
