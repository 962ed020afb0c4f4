"""A run that can be paused, copied and resumed."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from .. import backends
from ..errors import SceneError
from ..kernels.blas import on_one_thread
from ..kernels.primitives import Array
from ..model.islands import partition
from ..model.packing import Layout
from ..scene import checks
from ..scene.description import Item
from ..scene.scene import Scene
from ..steppers.precise.error_control import DEFAULT_TOLERANCE
from .failures import Failure, Inaccuracy
from .handover import HandoverRunner, Passage
from .snapshot import Snapshot, joined, subjects_of
from .stepping import IslandRunner, Method, Progress

Part = Progress | Passage
Own = TypeVar("Own")


class RunState(NamedTuple):
    """All that is needed to resume a run: a part for each runner."""

    parts: tuple[Part, ...]

    def nbytes(self) -> int:
        return sum(part.nbytes() for part in self.parts)


def copy_state(state: RunState) -> RunState:
    return RunState(tuple(part.copy() for part in state.parts))


class Runner(Protocol[Own]):
    """Steps some of a scene's rigs."""

    layout: Layout

    def first_state(self, vector: Array | None, settled: bool, /) -> Own: ...
    def gathered(self) -> IslandRunner: ...
    def advance(self, state: Own, time: float, most_steps: int, /) -> bool: ...
    def failures(self, state: Own, time: float, /) -> list[Failure]: ...
    def warnings(self, state: Own, /) -> list[Inaccuracy]: ...
    def smoothed(self, state: Own, /) -> list[Item]: ...
    def observe(self, state: Own, time: float, /) -> Snapshot: ...
    def energy(self) -> tuple[float, float]: ...


class Simulation:
    """Steps states of one scene. A state also fits a scene that differs only in longer tracks."""

    @on_one_thread()
    def __init__(
        self,
        scene: Scene,
        tolerance: float | None = None,
        steps_per_second: float | None = None,
        backend: str | None = None,
        smooths: bool = False,
        lets_lock: bool = False,
    ) -> None:
        """A tolerance forbids smoothing stiff links, unless it is loose and `smooths` is set.

        With `lets_lock`, a train that cannot turn stands still, and `locked` has the message.
        """
        if not isinstance(scene, Scene):
            checks.refuse("simulate", "scene", "a Scene", scene)
        if tolerance is not None and not 0 < checks.scalar("simulate", "tolerance", tolerance) < 1:
            checks.refuse("simulate", "tolerance", "between 0 and 1", tolerance)
        if steps_per_second is not None:
            checks.positive("simulate", "steps_per_second", steps_per_second)
        scene.check()
        self.backend = backends.load(backend or backends.backend())
        self.locked: dict[Item, str] = {}
        method = Method(
            float(tolerance or DEFAULT_TOLERANCE),
            float(steps_per_second or 0.0),
            tolerance is None or (smooths and tolerance >= DEFAULT_TOLERANCE),
            self.backend,
            self.locked if lets_lock else None,
        )
        parts = partition(scene)
        self.collides = parts.together is not None
        self._runners: list[Runner] = []
        if parts.loose or not parts.together:
            self._runners.append(IslandRunner(scene, parts.loose, method))
        if parts.together:
            self._runners.append(HandoverRunner(scene, parts.colliding, parts.together, method))
        subjects = [subjects_of(runner.layout) for runner in self._runners]
        self._rows = {
            item: n
            for kind in zip(*subjects, strict=True)
            for n, item in enumerate(chain.from_iterable(kind))
        }

    def row(self, item: Item) -> int:
        """Where a body, anchor, link or joint stands in a snapshot."""
        if item not in self._rows:
            raise SceneError(f"{item} was not in the scene that was simulated.")
        return self._rows[item]

    def _with(self, state: RunState) -> Iterator[tuple[Runner, Part]]:
        return zip(self._runners, state.parts, strict=True)

    def gathered(self) -> list[IslandRunner]:
        """For each runner, the one whose work holds all its rigs as they were last observed."""
        return [runner.gathered() for runner in self._runners]

    @on_one_thread()
    def first_state(self, vector: Array | None = None, settled: bool = False) -> RunState:
        """As the scene says; or `settled`; or from the `gathered` state vectors, end to end."""
        ends = np.cumsum([len(runner.work.vector) for runner in self.gathered()])
        starts = [None] * len(ends) if vector is None else np.split(vector, ends[:-1])
        pairs = zip(self._runners, starts, strict=True)
        return RunState(tuple(runner.first_state(start, settled) for runner, start in pairs))

    @on_one_thread()
    def advance(self, state: RunState, time: float, most_steps: int) -> bool:
        """Step towards `time`, and say whether it was reached. Pausing changes nothing."""
        done = [runner.advance(own, float(time), most_steps) for runner, own in self._with(state)]
        return all(done)

    def failures(self, state: RunState, time: float) -> list[Failure]:
        """The rigs that stopped short of `time`."""
        return [found for runner, own in self._with(state) for found in runner.failures(own, time)]

    def warnings(self, state: RunState) -> list[Inaccuracy]:
        """Where the run has missed its accuracy so far."""
        return [found for runner, own in self._with(state) for found in runner.warnings(own)]

    def smoothed(self, state: RunState) -> list[Item]:
        """The links, joints and ropes whose ringing has been too quick to resolve so far."""
        return [link for runner, own in self._with(state) for link in runner.smoothed(own)]

    @on_one_thread()
    def observe(self, state: RunState, time: float) -> Snapshot:
        """The scene at the time that a run was last advanced to."""
        return joined([runner.observe(own, float(time)) for runner, own in self._with(state)])

    def energy(self) -> tuple[float, float]:
        """Kinetic and potential energy at the last observation. Loads have no potential."""
        kinetic, potential = zip(*(runner.energy() for runner in self._runners), strict=True)
        return sum(kinetic), sum(potential)
