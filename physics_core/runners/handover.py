"""Steps the rigs that can collide: each by itself while it is clear, and together while they touch.

Time is cut into windows. A window is first tried with the rigs where they are. If one that is in
flight meets something on the way, it is admitted to the contacts at the window's start, and the
window is tried again. A rig that nothing has pushed for a while is released. Both follow from the
state alone, so the times that are read change nothing.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..contact.proximity import Proximity
from ..contact.tree import Tree
from ..kernels.primitives import Array
from ..model.contact_packing import pack_shapes
from ..model.impulse_tables import AWAKE, WINDOWS
from ..model.islands import Island
from ..model.packing import body_entries
from ..model.tables import BODY, CLOCK, MOTION
from ..scene.description import Item
from ..scene.scene import Scene
from ..steppers.fixed.rate import is_lopsided
from .approach import Path, touched
from .failures import Failure, Inaccuracy
from .flight import Flight, are_ballistic
from .overlaps import overlaps_at_start
from .snapshot import LINKS, NODES, Snapshot
from .statics.relaxation import relax_rigs
from .stepping import IslandRunner, Method, Progress

_ROUND = 6  # windows between two chances of release
_CALM = 2.5 / WINDOWS  # seconds without a push before it
_SHORT = 1e-7  # seconds: less than any fixed step
_ROUNDING = 1e-14  # of a time that is meant to be a step's end
_HEAP, _AROUND = 12, 20.0  # bodies that move on fixed steps, within so many radii of gyration
_MOST_SAMPLES = 16  # of a path in one window


@dataclass
class Stage:
    """Both models at one time. `flight` exists once a rig has flown."""

    contact: Progress
    flight: Progress | None
    flying: Array  # for each rig, and for the anchors

    def copy(self) -> "Stage":
        return Stage(self.contact.copy(), self.flight and self.flight.copy(), self.flying)


@dataclass
class Passage:
    """All that is needed to resume. `ahead` is stepped to the end of the window numbered `end`.

    While rigs fly, `behind` waits at the start of that window, until the window has been proved.
    It is then stepped to the times that are read. `path` has the nodes' motion so far.
    """

    ahead: Stage
    behind: Stage | None = None
    end: int = 0
    path: tuple[Array, ...] = ()
    samples: int = 0  # that the path is to have after its first; 0 once it is proved

    def copy(self) -> "Passage":
        return replace(self, ahead=self.ahead.copy(), behind=self.behind and self.behind.copy())

    def nbytes(self) -> int:
        stages = filter(None, (self.ahead, self.behind))
        return sum(part.nbytes() for s in stages for part in (s.contact, s.flight) if part)

    def shown(self) -> Stage:
        return self.behind or self.ahead


class HandoverRunner:
    def __init__(self, scene: Scene, rigs: list[Island], together: Island, method: Method) -> None:
        self._scene, self._rigs, self._method = scene, rigs, method
        self._contact = contact = IslandRunner(scene, [together], method)
        self.layout = contact.layout
        counts = [len(rig.bodies) for rig in self._rigs]
        self._rig_of = np.repeat(np.arange(len(counts)), counts)
        entries = body_entries(contact.model)
        self._places, self._spins = entries[: MOTION.orientation], entries[MOTION.spin :]
        self._tumbles = is_lopsided(contact.model.body, slice(None))
        self._ballistic = are_ballistic(scene, self._rigs)[self._rig_of]
        self._loose = np.array([not (rig.links or rig.joints) for rig in rigs])[self._rig_of]
        steered = [any(getattr(load, "steering", None) for load in rig.loads) for rig in self._rigs]
        self._resident = np.array(steered)[self._rig_of] | (self._ballistic & ~self._tumbles)
        self._hands_over = not (method.steps_per_second or self._resident.all())
        self._flying: Array | None = None  # at the last observation

    @cached_property
    def _flight(self) -> Flight:
        return Flight(self._scene, self._rigs, self._contact, self._method)

    @cached_property
    def _proximity(self) -> Proximity:
        return Proximity(self.layout, pack_shapes(self.layout))

    @cached_property
    def _overlaps(self) -> list[Inaccuracy]:
        return overlaps_at_start(self.layout)

    def first_state(self, vector: Array | None = None, settled: bool = False) -> Passage:
        progress = self._contact.unsettled(vector)
        self._contact.choose_afresh(progress, np.ones(1, dtype=bool))
        if settled or (self._scene.settle and vector is None):
            assert progress.held is not None
            aside = ~np.array([rig.settles() for rig in self._rigs])[self._rig_of]
            relax_rigs(self._contact.fixed, progress.state, progress.held, self._rig_of, aside)
        return Passage(Stage(progress, None, np.zeros(len(self._rigs) + 1, dtype=bool)))

    def _with_any(self, bodies: Array) -> Array:
        return np.bincount(self._rig_of[bodies], minlength=len(self._rigs) + 1) > 0

    def _in_heaps(self, places: Array, asked: Array, is_awake: Array) -> Array:
        """Marks those of the asked bodies that have many moving ones around them."""
        if not asked.any() or np.count_nonzero(is_awake) <= _HEAP:
            return np.zeros_like(asked)
        own, others = np.flatnonzero(asked), places[:, is_awake]
        reach = _AROUND * self._contact.model.body[BODY.radius, own]
        found = Tree(others, others).overlaps(places[:, own] - reach, places[:, own] + reach)[0]
        return np.bincount(own[found], minlength=len(asked)) > _HEAP

    def _release(self, stage: Stage, time: float) -> None:
        """A body that only falls and turns evenly is exact on fixed steps, so it stays.

        So does a loose one in a heap, since its flight would make all the heap step twice.
        """
        fixed, state, held = self._contact.fixed, stage.contact.state, stage.contact.held
        assert held is not None
        stays = self._resident | (self._ballistic & ~state.vector[self._spins].any(axis=0))
        is_awake = fixed.status(held) == AWAKE
        stays |= ~is_awake | (fixed.pushed_at(held) > time - _CALM)
        if time > 0.0:  # at the start nothing has touched
            stays |= self._in_heaps(state.vector[self._places], self._loose & ~stays, is_awake)
        rigs = ~self._with_any(stays)
        rigs[-1] = False
        if not rigs.any() or state.clock[CLOCK.failure, 0]:
            return
        flight, match = self._flight, self._flight.match
        fixed.release(state, held, rigs[self._rig_of])
        stage.flight = stage.flight or flight.parked()
        own, links = rigs[match.entry_rig], rigs[match.rigs[LINKS]]
        stage.flight.state.vector[match.entry[own]] = state.vector[own]
        stage.flight.state.broken_at[links] = state.broken_at[links]
        stage.flying = stage.flying | rigs
        flight.launch(stage.flight, rigs, time)

    def _admit(self, stage: Stage, rigs: Array, time: float) -> None:
        flight, match, fixed = self._flight, self._flight.match, self._contact.fixed
        state, held = stage.contact.state, stage.contact.held
        assert stage.flight is not None and held is not None
        flight.evaluate(stage.flight, time)
        own, links = rigs[match.entry_rig], rigs[match.rigs[LINKS]]
        state.vector[own] = flight.work.vector[match.entry[own]]
        state.dense[:, own] = 0.0
        state.dense[0, own] = state.vector[own]
        state.broken_at[links] = stage.flight.state.broken_at[links]
        fixed.admit(state, held, rigs[self._rig_of], time, flight.work.stages[0, match.entry])
        fixed.stop(state, held, (rigs & flight.has_failed(stage.flight, time))[self._rig_of])
        flight.park(stage.flight, rigs, time)
        stage.flying = stage.flying & ~rigs

    def _step(self, stage: Stage, time: float, end: int, most_steps: int) -> bool:
        """Fixed steps go no farther than the end of the window."""
        done = self._contact.advance(stage.contact, min(time, end / WINDOWS - _SHORT), most_steps)
        if stage.flight and stage.flying.any():
            done &= self._flight.advance(stage.flight, time, most_steps)
        return done

    def _nodes(self, stage: Stage, time: float) -> Array:
        assert stage.flight is not None
        flight, match = self._flight, self._flight.match
        flight.evaluate(stage.flight, time)
        nodes = flight.work.node[:, match.columns[NODES]]
        if not stage.flying[:-1].all():
            self._contact.evaluate(stage.contact, time)
            admitted = np.flatnonzero(~stage.flying[self._rig_of])
            nodes[:, admitted] = self._contact.work.node[:, admitted]
        return nodes

    def _open(self, run: Passage, stage: Stage, start: int) -> None:
        """Begin the window after `start`. If no rig flies, the rest of the round needs no proof."""
        if not (stage.flight and stage.flying.any()):
            run.ahead, run.behind, run.path, run.samples = stage, None, (), 0
            run.end = start - start % _ROUND + _ROUND
            return
        run.ahead, run.behind, run.end = stage.copy(), stage, start + 1
        run.path = run.path[-1:] or (self._nodes(stage, start / WINDOWS),)
        # A cubic follows two steps of a rig, and a radian of any turn.
        steps = stage.flight.state.clock[CLOCK.next_step, stage.flying]
        spins = np.linalg.norm(run.path[0][MOTION.spin :], axis=0) * (self._proximity.radius > 0)
        quickness = max(0.5 / steps.min(), spins.max()) / WINDOWS
        run.samples = max(math.ceil(min(quickness, _MOST_SAMPLES)), 1)

    def _prove(self, run: Passage, most_steps: int) -> bool:
        """Try the window to its end. False if `most_steps` were too few."""
        assert run.behind is not None
        start = run.end - 1
        while len(run.path) <= run.samples:
            time = (start + len(run.path) / run.samples) / WINDOWS
            if run.ahead.flying[:-1].all() and run.ahead.flight:
                done = self._flight.advance(run.ahead.flight, time, most_steps)
            else:
                done = self._step(run.ahead, time, run.end, most_steps)
            if not done:
                return False
            run.path += (self._nodes(run.ahead, time),)
        path = Path(np.stack(run.path, axis=1), 1.0 / (WINDOWS * run.samples))
        met = touched(self._proximity, path, run.ahead.flying[self._flight.match.rigs[NODES]])
        if met.any():
            self._admit(run.behind, self._with_any(np.flatnonzero(met)), start / WINDOWS)
            run.path = run.path[:1]
            self._open(run, run.behind, start)
        else:
            run.path, run.samples = run.path[-1:], 0
        return True

    @np.errstate(all="ignore")
    def advance(self, run: Passage, time: float, most_steps: int) -> bool:
        """A time at the end of a step is read from the next, which knows the speeds around it."""
        time *= 1.0 + _ROUNDING
        if not self._hands_over:
            return self._contact.advance(run.ahead.contact, time, most_steps)
        for _ in range(most_steps + 1):
            end = run.end / WINDOWS
            if run.samples:
                if not self._prove(run, most_steps):
                    return False
            elif time < end:
                return self._step(run.shown(), time, run.end, most_steps)
            elif run.end and not run.path and not self._step(run.ahead, end, run.end, most_steps):
                return False
            else:
                if run.end % _ROUND == 0:
                    self._release(run.ahead, end)
                self._open(run, run.ahead, run.end)
        return False

    def failures(self, run: Passage, time: float) -> list[Failure]:
        stage = run.shown()
        found = self._contact.failures(stage.contact, time)
        return found + self._flight.failures(stage.flight, time) if stage.flight else found

    def warnings(self, run: Passage) -> list[Inaccuracy]:
        stage = run.shown()
        found = self._overlaps + self._contact.warnings(stage.contact)
        return found + self._flight.warnings(stage.flight) if stage.flight else found

    def smoothed(self, run: Passage) -> list[Item]:
        stage = run.shown()
        in_flight = self._flight.smoothed(stage.flight) if stage.flight else []
        return list(dict.fromkeys(self._contact.smoothed(stage.contact) + in_flight))

    def observe(self, run: Passage, time: float) -> Snapshot:
        stage = run.shown()
        seen = self._contact.observe(stage.contact, time)
        self._flying = stage.flying if stage.flying.any() else None
        if self._flying is None or stage.flight is None:
            return seen
        apart = self._flight.observe(stage.flight, time)
        return self._flight.match.merged(apart, seen, stage.flying)

    def gathered(self) -> IslandRunner:
        """The contacts' runner, whose work then has all rigs as they were last observed."""
        if self._flying is not None:
            self._flight.match.splice(self._flight.work, self._contact.work, self._flying)
        return self._contact

    def energy(self) -> tuple[float, float]:
        return self.gathered().energy()
