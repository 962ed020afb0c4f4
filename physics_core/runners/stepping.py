"""Steps the islands of one model, each on the stepper that it needs."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from .. import backends
from ..constraints.readings import reactions, travels
from ..kernels.primitives import Array
from ..model.impulse_tables import ABSENT, HELD_LINK, Held
from ..model.islands import Island
from ..model.packing import body_entries, make_work, pack
from ..model.tables import BODY_INDEX, CLOCK, MOTION, READING, STRAINED, TOO_STIFF, TORN, State
from ..scene.description import Item
from ..scene.scene import Scene
from ..steppers.fixed.step import DONE, STOPPED
from .choice import BASE_RATE, Chooser, Stepper, smoothed_springs
from .damped_runner import DampedRunner
from .failures import Failure, Inaccuracy, dragging, find_failures
from .fixed_runner import FixedRunner
from .snapshot import Snapshot, accelerations, energy
from .start import start
from .statics.relaxation import relax
from .statics.settle import settle

_RESPITE = 3000.0  # steps before an island is asked again whether it is too stiff
_COLLAPSED, _A_MOMENT = 1e-6, 1e-3  # seconds
_NO_REACTIONS = (*np.zeros((2, 0, 3)), *np.zeros((3, 0)))

Arrays = TypeVar("Arrays", State, Held)


class Method(NamedTuple):
    """How a scene is to be run."""

    tolerance: float
    steps_per_second: float  # 0 unless the user chose fixed steps
    smooths: bool  # whether ringing that is too quick to follow may be smoothed away
    backend: backends.Backend
    locked: dict[Item, str] | None  # takes the couplings that lock a train, if they are let be


def _copied(arrays: Arrays) -> Arrays:
    return type(arrays)(*[array.copy() for array in arrays])


@dataclass
class Progress:
    """All that is needed to resume a model. `held` exists once an island takes fixed steps."""

    state: State
    held: Held | None = None
    runs: tuple[tuple[int, int], ...] = ()  # of islands that are stepped together

    def copy(self) -> "Progress":
        return Progress(_copied(self.state), self.held and _copied(self.held), self.runs)

    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.state, *(self.held or ())))

    def regroup(self) -> None:
        """Neighbours on one kind of precise steps make a run, as do those on one fixed clock."""
        clock = self.state.clock
        fixed = clock[[CLOCK.rate, CLOCK.origin, CLOCK.steps, CLOCK.failure]]
        keys = np.vstack([fixed * (clock[CLOCK.rate] > 0), clock[CLOCK.damped]])
        edges = [0, *(np.flatnonzero(np.diff(keys).any(axis=0)) + 1).tolist(), clock.shape[1]]
        self.runs = tuple(run for run in pairwise(edges) if run[0] < run[1])


class IslandRunner:
    """Holds a model and its scratch space. What changes in a run is in a `Progress`."""

    def __init__(self, scene: Scene, islands: list[Island], method: Method) -> None:
        self.backend = method.backend
        self.model, self.layout = pack(scene, method.tolerance, method.steps_per_second, islands)
        self.work = backends.with_pool(self.backend, self.model, make_work(self.model, self.layout))
        self._settles = scene.settle
        self._velocities = body_entries(self.model)[MOTION.velocity : MOTION.spin]
        self._start = start(self.model, self.layout, self.work, method.locked)
        self._chooser = Chooser(self.model, self.layout, self.work, method.smooths)

    @cached_property
    def fixed(self) -> FixedRunner:
        return FixedRunner(self.model, self.layout, self.work, self.backend)

    @cached_property
    def _damped(self) -> DampedRunner:
        return DampedRunner(self.model, self.layout, self.work, self.backend, self._chooser.dampers)

    def _begin_fixed(self, progress: Progress, islands: int | slice, rate: float) -> None:
        clock = progress.state.clock
        clock[CLOCK.rate, islands], clock[CLOCK.origin, islands] = rate, clock[CLOCK.end, islands]
        for row in (CLOCK.steps, CLOCK.failure, CLOCK.damped):
            clock[row, islands] = 0.0
        progress.held = progress.held or self.fixed.first_held()

    def _choose(self, progress: Progress, g: int) -> bool:
        """Put an island on the stepper that it needs now. True if that is another one."""
        state = progress.state
        now = float(state.clock[CLOCK.end, g])
        self.backend.observe(self.model, state, self.work, g, g + 1, now)
        stepper = self._chooser.choose(state, g)
        if stepper == Stepper(damped=bool(state.clock[CLOCK.damped, g])):
            return False
        if stepper.rate:
            self._begin_fixed(progress, g, stepper.rate)
        else:
            self._damped.begin(state, g)
        return True

    def _settle(self, progress: Progress) -> None:
        state, free = progress.state, []
        for g, island in enumerate(self.layout.islands):
            if not (island.bodies and island.settles()):
                continue
            if island.joints:
                progress.held = progress.held or self.fixed.first_held()
                relax(self.fixed, state, progress.held, g, state.clock[CLOCK.rate, g] or BASE_RATE)
            else:
                free.append(g)
        settle(self.model, state, self.work, self.backend, free)

    def gathered(self) -> "IslandRunner":
        return self

    def unsettled(self, vector: Array | None = None) -> Progress:
        """At the start pose or at `vector`, with every island on the usual stepper."""
        progress = Progress(_copied(self._start))
        if vector is not None:
            progress.state.vector[:] = progress.state.dense[0] = vector
        if rate := self._chooser.usual().rate:
            self._begin_fixed(progress, slice(None), rate)
        progress.regroup()
        return progress

    def choose_afresh(self, progress: Progress, among: Array) -> None:
        """For the marked islands, which stand at a start on the usual stepper."""
        for g in self._chooser.exceptions():
            if among[g] and not progress.state.clock[CLOCK.failure, g]:
                self._choose(progress, g)
        progress.regroup()

    def first_state(self, vector: Array | None = None, settled: bool = False) -> Progress:
        progress = self.unsettled(vector)
        if settled or (self._settles and vector is None):
            self._settle(progress)
        self.choose_afresh(progress, np.ones(len(self.layout.islands), dtype=bool))
        return progress

    def _is_torn(self, state: State, g: int) -> bool:
        """Whether steps have collapsed because the joints have no pose a moment later.

        A rig that is drawn taut whips about ever faster, which would else use up all its steps.
        """
        if state.clock[CLOCK.next_step, g] > _COLLAPSED or not dragging(self.layout.islands[g]):
            return False
        later = _copied(state)
        later.clock[CLOCK.end, g] += _A_MOMENT
        later.clock[[CLOCK.failure, CLOCK.slope_known], g] = 0.0
        self.backend.advance(self.model, later, self.work, g, g + 1, later.clock[CLOCK.end, g], 1)
        return later.clock[CLOCK.failure, g] == TORN

    def _relieve(self, progress: Progress, first: int, stop: int) -> bool:
        """Choose again for precise islands whose steps have grown short. True if any can go on."""
        clock, relieved = progress.state.clock, False
        codes = clock[CLOCK.failure, first:stop]
        if not codes.any():
            return False
        for g in (first + np.flatnonzero((codes == STRAINED) | (codes == TOO_STIFF))).tolist():
            if self._choose(progress, g):
                relieved = True
            elif self._is_torn(progress.state, g):
                clock[CLOCK.failure, g] = TORN
            elif clock[CLOCK.failure, g] == STRAINED:
                clock[CLOCK.failure, g], clock[CLOCK.effort, g], relieved = 0.0, -_RESPITE, True
        return relieved

    def advance(self, progress: Progress, time: float, most_steps: int) -> bool:
        """Step past `time`, and say whether that was done. Pausing changes nothing."""
        state, done, regroup = progress.state, True, False
        for first, stop in progress.runs:
            if state.clock[CLOCK.damped, first]:
                done &= self._damped.advance(state, first, stop, time, most_steps)
                regroup |= self._relieve(progress, first, stop)
            elif not state.clock[CLOCK.rate, first]:
                done &= self.backend.advance(
                    self.model, state, self.work, first, stop, time, most_steps
                )
                regroup |= self._relieve(progress, first, stop)
            elif not state.clock[CLOCK.failure, first]:
                assert progress.held is not None
                outcome = self.fixed.advance(state, progress.held, (first, stop), time, most_steps)
                done, regroup = done and outcome == DONE, regroup or outcome == STOPPED
        if regroup:
            progress.regroup()
        return done and not regroup

    def failures(self, progress: Progress, time: float) -> list[Failure]:
        found = find_failures(self.model, self.layout, progress.state, time)
        return found + (self.fixed.failures(progress.held, time) if progress.held else [])

    def warnings(self, progress: Progress) -> list[Inaccuracy]:
        """The precise stepper keeps its accuracy or stops, so only fixed steps have any."""
        return self.fixed.inaccuracies(progress.state, progress.held) if progress.held else []

    def smoothed(self, progress: Progress) -> list[Item]:
        if not progress.held:
            return []
        flags, bodies = progress.held.link[HELD_LINK.smoothed], self.layout.bodies
        found: list[Item] = [self.layout.links[i] for i in np.flatnonzero(flags).tolist()]
        if springs := smoothed_springs(self.model, self.layout, progress.state):
            absent = {bodies[b] for b in np.flatnonzero(self.fixed.status(progress.held) == ABSENT)}
            found += [spring for spring in springs if absent.isdisjoint(spring.parts)]
        return found

    def _reactions(self, progress: Progress) -> tuple[Array, ...]:
        joints = self.layout.joints
        if not joints:
            return _NO_REACTIONS
        found = reactions(self.model, self.work, len(joints))
        clock = progress.state.clock
        if progress.held or clock[CLOCK.damped].any():
            counts = [len(island.joints) for island in self.layout.islands]
            is_fixed, is_damped = np.repeat(clock[[CLOCK.rate, CLOCK.damped]] > 0, counts, axis=1)
            if progress.held:
                found = np.where(is_fixed, self.fixed.reactions(progress.held), found)
            if is_damped.any():
                found = np.where(is_damped, self._damped.reactions(), found)
        on_fixed_steps = clock[CLOCK.rate].any()
        travel = travels(self.model, self.work, self.layout.constraints, not on_fixed_steps)
        return found[:3].T, found[3:6].T, *travel, found[6]

    def _loads(self, progress: Progress) -> tuple[Array, Array]:
        """The acceleration and the contact force of each node."""
        nodes, slope = len(self.layout.node_island), self.work.stages[0]
        of_bodies, contact = slope.take(self._velocities).T, np.zeros((3, nodes)).T
        if held := progress.held:
            rate = progress.state.clock[CLOCK.rate, self.model.body_index[BODY_INDEX.island]]
            np.copyto(of_bodies, self.fixed.accelerations(held), where=rate[:, None] > 0)
            contact[: len(rate)] = self.fixed.contact_forces(held)
        return accelerations(self.model, nodes, of_bodies), contact

    def evaluate(self, progress: Progress, time: float) -> None:
        """Fill `work` at a time within each island's last step."""
        state = progress.state
        for first, stop in progress.runs:
            if progress.held and state.clock[CLOCK.rate, first]:
                self.fixed.observe(state, progress.held, first, stop, time)
            elif state.clock[CLOCK.damped, first]:
                self._damped.observe(state, first, stop, time)
            else:
                self.backend.observe(self.model, state, self.work, first, stop, time)

    def observe(self, progress: Progress, time: float) -> Snapshot:
        self.evaluate(progress, time)
        node, reading = (
            self.work.node[:, : len(self.layout.node_island)].copy().T,
            self.work.reading,
        )
        return Snapshot(
            node[:, : MOTION.orientation],
            node[:, MOTION.orientation : MOTION.velocity],
            node[:, MOTION.velocity : MOTION.spin],
            node[:, MOTION.spin :],
            *self._loads(progress),
            reading[READING.length].copy(),
            reading[READING.tension].copy(),
            reading[READING.intact] == 0.0,
            *self._reactions(progress),
        )

    def energy(self) -> tuple[float, float]:
        return energy(self.model, self.work)
