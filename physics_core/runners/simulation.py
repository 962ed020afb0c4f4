"""A run that can be paused, copied and resumed."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .. import backends
from ..constraints.joint_forces import reactions
from ..constraints.row_algebra import inertia_of
from ..errors import SceneError
from ..forces.links import stored_energy
from ..kernels.primitives import Array
from ..laws.forces import inverse_distance
from ..laws.rotation import momentum_of
from ..model.impulse_tables import HELD_LINK, Held
from ..model.packing import make_work, pack
from ..model.tables import (
    BODY,
    BODY_INDEX,
    CLOCK,
    ISLAND,
    LINK_INDEX,
    MOTION,
    READING,
    STRAINED,
    TOO_STIFF,
    State,
)
from ..scene import checks
from ..scene.description import Anchor, Body, Link
from ..scene.joints import Joint
from ..scene.scene import Scene
from ..steppers.fixed.step import DONE, STOPPED
from ..steppers.precise.runge_kutta import DEFAULT_TOLERANCE
from .choice import BASE_RATE, fixed_rate, has_quick_damper, is_too_stiff, may_be_quick_dampers
from .damped_runner import DampedRunner
from .failures import Failure, find_failures
from .fixed_runner import FixedRunner
from .start import start
from .statics.relaxation import relax
from .statics.settle import settle

_RESPITE = 3000.0  # steps before an island is asked again whether it is too stiff


class Snapshot(NamedTuple):
    """One instant. Rows follow `Simulation.row`; bodies come first, then anchors."""

    position: Array
    orientation: Array
    velocity: Array
    angular_velocity: Array
    length: Array
    tension: Array
    broken: Array
    reaction_force: Array
    reaction_torque: Array


@dataclass
class Progress:
    """All that is needed to resume a run. `held` exists once an island takes fixed steps."""

    state: State
    held: Held | None = None
    runs: tuple[tuple[int, int], ...] = ()  # of islands that are stepped together

    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.state, *(self.held or ())))


def _copied(arrays: Any) -> Any:
    return arrays and type(arrays)(*(array.copy() for array in arrays))


def copy_state(progress: Progress) -> Progress:
    return Progress(_copied(progress.state), _copied(progress.held), progress.runs)


def _runs(clock: Array) -> tuple[tuple[int, int], ...]:
    """Neighbours on one kind of precise steps make a run, and so do those on one fixed clock."""
    keys = clock[[CLOCK.rate, CLOCK.origin, CLOCK.steps, CLOCK.failure]] * (clock[CLOCK.rate] > 0)
    keys = np.vstack([keys, clock[CLOCK.damped]])
    edges = [0, *(np.flatnonzero(np.diff(keys).any(axis=0)) + 1).tolist(), clock.shape[1]]
    return tuple(run for run in pairwise(edges) if run[0] < run[1])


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
        self._settle = scene.settle
        self._smooths = tolerance is None or (smooths and tolerance >= DEFAULT_TOLERANCE)
        self._model, self._layout = pack(
            scene, float(tolerance or DEFAULT_TOLERANCE), float(steps_per_second or 0.0)
        )
        self._work = backends.with_pool(
            self.backend, self._model, make_work(self._model, self._layout)
        )
        self._unsettled = start(self._model, self._layout, self._work)
        self._dampers = may_be_quick_dampers(self._model, self._layout, self._smooths)
        nodes = [*self._layout.bodies, *self._layout.anchors]
        self._rows = {
            item: n
            for items in (nodes, self._layout.links, self._layout.joints)
            for n, item in enumerate(items)
        }

    def row(self, item: Body | Anchor | Link | Joint) -> int:
        if item not in self._rows:
            raise SceneError(f"{item} was not in the scene that was simulated.")
        return self._rows[item]

    @cached_property
    def _fixed(self) -> FixedRunner:
        return FixedRunner(self._model, self._layout, self._work, self.backend)

    @cached_property
    def _damped(self) -> DampedRunner:
        return DampedRunner(self._model, self._layout, self._work, self.backend, self._dampers)

    def _begin_fixed(self, progress: Progress, islands: Any, rate: float) -> None:
        clock = progress.state.clock
        clock[CLOCK.rate, islands], clock[CLOCK.origin, islands] = rate, clock[CLOCK.end, islands]
        for row in (CLOCK.steps, CLOCK.failure, CLOCK.damped):
            clock[row, islands] = 0.0
        progress.held = progress.held or self._fixed.first_held()

    def _look_at(self, state: State, g: int) -> None:
        self.backend.observe(
            self._model, state, self._work, g, g + 1, float(state.clock[CLOCK.end, g])
        )

    def _rate_of(self, state: State, g: int) -> float:
        self._look_at(state, g)
        with np.errstate(all="ignore"):
            return fixed_rate(self._model, self._layout, self._work, g)

    def _begin_damped(self, state: State, g: int) -> bool:
        """If an island that was just looked at has a quick damper, and nothing else too stiff."""
        with np.errstate(all="ignore"):
            begins = (
                not state.clock[CLOCK.damped, g]
                and has_quick_damper(self._model, self._work, g, self._dampers)
                and not (self._smooths and is_too_stiff(self._model, self._work, g, ~self._dampers))
            )
        if begins:
            self._damped.begin(state, g)
        return begins

    def _settle_all(self, progress: Progress) -> None:
        islands, state = self._layout.islands, progress.state
        bound = [g for g, island in enumerate(islands) if island.joints or island.colliders]
        free = sorted({g for g, island in enumerate(islands) if island.bodies}.difference(bound))
        settle(self._model, state, self._work, self.backend, free)
        for g in bound:
            progress.held = progress.held or self._fixed.first_held()
            relax(self._fixed, state, progress.held, g, state.clock[CLOCK.rate, g] or BASE_RATE)

    def first_state(self) -> Progress:
        progress = Progress(_copied(self._unsettled))
        if self._model.steps_per_second:
            self._begin_fixed(progress, slice(None), self._model.steps_per_second)
        else:
            for g, island in enumerate(self._layout.islands):
                if island.colliders:
                    self._begin_fixed(progress, g, self._rate_of(progress.state, g))
        if self._settle:
            self._settle_all(progress)
        clock, islands = progress.state.clock, self._model.link_index[LINK_INDEX.island]
        for g in np.unique(islands[self._dampers]).tolist():
            if not (clock[CLOCK.rate, g] or clock[CLOCK.failure, g]):
                self._look_at(progress.state, g)
                self._begin_damped(progress.state, g)
        progress.runs = _runs(progress.state.clock)
        return progress

    def _relieve(self, progress: Progress, first: int, stop: int) -> bool:
        """Give precise islands that are too stiff another method. True if any can go on again."""
        state, relieved = progress.state, False
        codes = state.clock[CLOCK.failure, first:stop]
        if not codes.any():
            return False
        for g in (first + np.flatnonzero((codes == STRAINED) | (codes == TOO_STIFF))).tolist():
            stuck = bool(state.clock[CLOCK.failure, g] == TOO_STIFF)
            self._look_at(state, g)
            if self._begin_damped(state, g):
                relieved = True
                continue
            with np.errstate(all="ignore"):
                too_stiff = self._smooths and is_too_stiff(
                    self._model, self._work, g, last_resort=stuck
                )
            if too_stiff:
                self._begin_fixed(progress, g, self._rate_of(state, g))
            elif not stuck:
                state.clock[CLOCK.failure, g], state.clock[CLOCK.effort, g] = 0.0, -_RESPITE
            relieved = relieved or too_stiff or not stuck
        return relieved

    def advance(self, progress: Progress, time: float, most_steps: int) -> bool:
        """Step towards `time`, and say whether it was reached. Pausing changes nothing."""
        state, time, done, regroup = progress.state, float(time), True, False
        for first, stop in progress.runs:
            if state.clock[CLOCK.damped, first]:
                done &= self._damped.advance(state, first, stop, time, most_steps)
                regroup |= self._relieve(progress, first, stop)
            elif not state.clock[CLOCK.rate, first]:
                done &= self.backend.advance(
                    self._model, state, self._work, first, stop, time, most_steps
                )
                regroup |= self._relieve(progress, first, stop)
            elif not state.clock[CLOCK.failure, first]:
                assert progress.held is not None
                outcome = self._fixed.advance(state, progress.held, (first, stop), time, most_steps)
                done, regroup = done and outcome == DONE, regroup or outcome == STOPPED
        if regroup:
            progress.runs = _runs(state.clock)
        return done and not regroup

    def failures(self, progress: Progress, time: float) -> list[Failure]:
        """The islands that stopped short of `time`."""
        return find_failures(self._model, self._layout, progress.state, time)

    def smoothed(self, progress: Progress) -> list[Link]:
        """The links whose ringing has been too quick to resolve so far."""
        flags = progress.held.link[HELD_LINK.smoothed] if progress.held else ()
        return [self._layout.links[i] for i in np.flatnonzero(flags).tolist()]

    def _reactions(self, progress: Progress) -> tuple[Array, Array]:
        joints = self._layout.joints
        found = reactions(self._model, self._work, len(joints))
        clock = progress.state.clock
        if joints and (progress.held or clock[CLOCK.damped].any()):
            counts = [len(island.joints) for island in self._layout.islands]
            is_fixed, is_damped = np.repeat(clock[[CLOCK.rate, CLOCK.damped]] > 0, counts, axis=1)
            if progress.held:
                found = np.where(is_fixed, self._fixed.reactions(progress.held), found)
            if is_damped.any():
                found = np.where(is_damped, self._damped.reactions(), found)
        return found[:3].T, found[3:].T

    def observe(self, progress: Progress, time: float) -> Snapshot:
        """The scene at the time that a run was last advanced to."""
        state, work = progress.state, self._work
        for first, stop in progress.runs:
            if progress.held and state.clock[CLOCK.rate, first]:
                self._fixed.observe(state, progress.held, first, stop, float(time))
            elif state.clock[CLOCK.damped, first]:
                self._damped.observe(state, first, stop, float(time))
            else:
                self.backend.observe(self._model, state, work, first, stop, float(time))
        node, reading = work.node[:, : len(self._layout.node_island)].T.copy(), work.reading
        return Snapshot(
            node[:, : MOTION.orientation],
            node[:, MOTION.orientation : MOTION.velocity],
            node[:, MOTION.velocity : MOTION.spin],
            node[:, MOTION.spin :],
            reading[READING.length].copy(),
            reading[READING.tension].copy(),
            reading[READING.intact] == 0.0,
            *self._reactions(progress),
        )

    def energy(self) -> tuple[float, float]:
        """Kinetic and potential energy at the last observation. Loads have no potential."""
        model, work = self._model, self._work
        mass = model.body[BODY.mass]
        node = work.node[:, : len(mass)]
        position, velocity = node[: MOTION.orientation], node[MOTION.velocity : MOTION.spin]
        turn, spin = tuple(node[MOTION.orientation : MOTION.velocity]), tuple(node[MOTION.spin :])
        momentum = np.array(momentum_of(turn, spin, inertia_of(model.body, slice(None))))
        kinetic = 0.5 * (np.sum(mass * velocity**2) + np.sum(momentum * node[MOTION.spin :]))
        gravity = model.island[ISLAND.gravity : ISLAND.gravity + 3]
        island = model.body_index[BODY_INDEX.island]
        potential = stored_energy(model, work, work.vector)
        potential -= np.sum(mass * gravity[:, island] * position)
        if (g := model.attracting_island) >= 0:
            first = int(np.searchsorted(island, g))
            strength, softening = model.island[[ISLAND.attraction, ISLAND.softening], g]
            for i in range(first + 1, first + model.attracting_count):
                squares = ((position[:, first:i] - position[:, i, None]) ** 2).sum(axis=0)
                nearness = inverse_distance(squares, softening)
                potential -= strength * mass[i] * (mass[first:i] @ nearness)
        return float(kinetic), float(potential)
