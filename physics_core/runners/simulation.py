"""A run that can be paused, copied and resumed."""

from itertools import chain
from typing import NamedTuple

from .. import backends
from ..errors import SceneError
from ..model.islands import partition
from ..scene import checks
from ..scene.description import Item, Link
from ..scene.scene import Scene
from ..steppers.precise.error_control import DEFAULT_TOLERANCE
from .failures import Failure, Inaccuracy
from .handover import HandoverRunner, Passage
from .snapshot import Snapshot, joined, subjects_of
from .stepping import IslandRunner, Method, Progress


class RunState(NamedTuple):
    """All that is needed to resume a run."""

    loose: Progress
    colliding: Passage | None

    def nbytes(self) -> int:
        return sum(part.nbytes() for part in self if part)


def copy_state(state: RunState) -> RunState:
    return RunState(state.loose.copy(), state.colliding and state.colliding.copy())


class Simulation:
    """Steps states of one scene. A state also fits a scene that differs only in longer tracks."""

    def __init__(
        self,
        scene: Scene,
        tolerance: float | None = None,
        steps_per_second: float | None = None,
        backend: str | None = None,
        smooths: bool = False,
    ) -> None:
        """A tolerance forbids smoothing stiff links, unless it is loose and `smooths` is set."""
        if not isinstance(scene, Scene):
            checks.refuse("simulate", "scene", "a Scene", scene)
        if tolerance is not None and not 0 < checks.scalar("simulate", "tolerance", tolerance) < 1:
            checks.refuse("simulate", "tolerance", "between 0 and 1", tolerance)
        if steps_per_second is not None:
            checks.positive("simulate", "steps_per_second", steps_per_second)
        scene.check()
        self.backend = backends.load(backend or backends.backend())
        method = Method(
            float(tolerance or DEFAULT_TOLERANCE),
            float(steps_per_second or 0.0),
            tolerance is None or (smooths and tolerance >= DEFAULT_TOLERANCE),
            self.backend,
        )
        parts = partition(scene)
        self._loose = IslandRunner(scene, parts.loose, method)
        self._colliding = parts.together and HandoverRunner(
            scene, parts.colliding, parts.together, method
        )
        subjects = [subjects_of(part.layout) for part in (self._loose, self._colliding) if part]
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

    def first_state(self) -> RunState:
        return RunState(
            self._loose.first_state(), self._colliding and self._colliding.first_state()
        )

    def advance(self, state: RunState, time: float, most_steps: int) -> bool:
        """Step towards `time`, and say whether it was reached. Pausing changes nothing."""
        done = self._loose.advance(state.loose, float(time), most_steps)
        if self._colliding and state.colliding:
            done &= self._colliding.advance(state.colliding, float(time), most_steps)
        return done

    def failures(self, state: RunState, time: float) -> list[Failure]:
        """The rigs that stopped short of `time`."""
        found = self._loose.failures(state.loose, time)
        if self._colliding and state.colliding:
            found += self._colliding.failures(state.colliding, time)
        return found

    def warnings(self, state: RunState) -> list[Inaccuracy]:
        """Where the run has missed its accuracy so far."""
        found = self._loose.warnings(state.loose)
        if self._colliding and state.colliding:
            found += self._colliding.warnings(state.colliding)
        return found

    def smoothed(self, state: RunState) -> list[Link]:
        """The links whose ringing has been too quick to resolve so far."""
        found = self._loose.smoothed(state.loose)
        if self._colliding and state.colliding:
            found += self._colliding.smoothed(state.colliding)
        return found

    def observe(self, state: RunState, time: float) -> Snapshot:
        """The scene at the time that a run was last advanced to."""
        parts = [self._loose.observe(state.loose, float(time))]
        if self._colliding and state.colliding:
            parts.append(self._colliding.observe(state.colliding, float(time)))
        return joined(parts)

    def energy(self) -> tuple[float, float]:
        """Kinetic and potential energy at the last observation. Loads have no potential."""
        kinetic, potential = self._loose.energy()
        more = self._colliding.energy() if self._colliding else (0.0, 0.0)
        return kinetic + more[0], potential + more[1]
