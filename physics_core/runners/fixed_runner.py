"""Drives the fixed-step kernels, and does for them what is rare or needs new arrays."""

import math

import numpy as np

from ..backends import Backend
from ..constraints.readings import sum_reactions
from ..contact.broad_phase import PairFinder
from ..impulses.packing import first_held, pack_impulses, with_room
from ..kernels.primitives import Array
from ..model.contact_packing import pack_shapes
from ..model.impulse_tables import (
    ABSENT,
    ASLEEP,
    AWAKE,
    HALTED,
    HELD_BODY,
    HELD_LINK,
    NODE,
    TIMING,
    WINDOWS,
    Held,
)
from ..model.packing import Layout, body_entries
from ..model.tables import BODY, BOUNDS, CLOCK, MOTION, READING, Model, State, Work
from ..steppers.fixed import sleep, step
from ..steppers.fixed.rate import fineness, whole_windows
from ..steppers.fixed.reading import as_read_at
from . import fixed_reports
from .choice import BASE_RATE, may_need_rows
from .failures import Failure, Inaccuracy


class FixedRunner:
    """Its model and work are those of the simulation, but for the rows.

    A model that collides has one island. Its bodies, given as masks, can be admitted, released and
    stopped at the end of a window.
    """

    def __init__(self, model: Model, layout: Layout, work: Work, backend: Backend) -> None:
        self._layout, self._backend, self._shapes = layout, backend, pack_shapes(layout)
        self._collides, self._fineness = self._shapes.island >= 0, fineness(model.tolerance)
        self._adapts = self._collides and not model.steps_per_second
        least = self._least_rate(BASE_RATE) if self._adapts else BASE_RATE
        longest = 1.0 / (model.steps_per_second or min(least, BASE_RATE))
        packed = pack_impulses(
            model, layout, work, self._shapes, *may_need_rows(model, layout, longest)
        )
        self.model, self.work, self._rigs, self._items = packed
        self._entries = body_entries(model)
        self._finder: PairFinder | None = None

    def first_held(self) -> Held:
        held = first_held(self.model, self._layout, self._shapes)
        held.body[HELD_BODY.pushed_at] = -np.inf
        return held

    def _least_rate(self, chosen: float) -> float:
        """A rate that was chosen for ringing links is never lowered."""
        share = self._fineness if chosen <= BASE_RATE else max(self._fineness, 1.0)
        return whole_windows(chosen * share)

    def _begin(self, state: State, held: Held) -> None:
        """The rate that the island was given becomes its least."""
        if self._collides and not held.timing[TIMING.least_rate]:
            rate = state.clock[CLOCK.rate, 0]
            held.timing[TIMING.least_rate] = self._least_rate(rate) if self._adapts else rate
            if self._adapts:
                self._restart_clock(state, held, state.clock[CLOCK.end, 0])

    def _restart_clock(self, state: State, held: Held, time: float) -> None:
        """At the end of a window, while nothing moves."""
        clock, timing = state.clock[:, 0], held.timing
        clock[CLOCK.rate], clock[CLOCK.origin], clock[CLOCK.end] = (
            timing[TIMING.least_rate],
            0.0,
            time,
        )
        clock[CLOCK.steps] = round(time * clock[CLOCK.rate])
        timing[TIMING.lag] = timing[TIMING.need] = 0.0

    def _idle(self, state: State, held: Held, until: float) -> None:
        """Nothing moves. Only an input could change that, and then only for a sleeper."""
        clock = state.clock[:, 0]
        clock[CLOCK.start], held.timing[TIMING.blows] = clock[CLOCK.end], 0.0
        if self.model.channel.shape[1] and (self.status(held) == ASLEEP).any():
            clock[CLOCK.steps] += 1.0
            clock[CLOCK.end], held.timing[TIMING.lag] = clock[CLOCK.steps] / clock[CLOCK.rate], 0.0
            return
        windows = math.floor(until * WINDOWS)
        windows += 1 + ((windows + 1) / WINDOWS <= until)
        self._restart_clock(state, held, windows / WINDOWS)

    def _stop_culprit(self, state: State, held: Held) -> None:
        """The island's fault becomes that of one rig, and the others go on."""
        b = fixed_reports.note_fault(self.model, self.work, self._rigs, state, held)
        rig = self._items.node[NODE.rig, : len(self._layout.bodies)]
        self.stop(state, held, rig == rig[b])
        state.clock[[CLOCK.failure, CLOCK.gaping], 0] = 0.0
        self.work.node[MOTION.velocity :] = self.work.wrench[:] = self._items.speeds[:] = 0.0

    def _do_chore(self, chore: int, state: State, held: Held, until: float) -> None:
        model, items = self.model, self._items
        if chore == step.NEEDS_PAIRS:
            longest, search = 1.0 / held.timing[TIMING.least_rate], self._backend.search_pairs
            self._finder = self._finder or PairFinder(
                model, self._layout, self._shapes, longest, search
            )
            self._shapes = self._finder.listed(self._shapes)
        elif chore == step.NEEDS_ROOM:
            self._items = with_room(items, 2 * len(items.item), self._backend.name == "numba")
        elif chore == step.STIRRED:
            sleep.wake(held, held.body[HELD_BODY.still] == 0.0)
        elif chore == step.TOUCHED:
            sleep.wake(held, sleep.in_contact(items, len(self._layout.bodies)))
        elif chore == step.DROWSY:
            resting = sleep.fall_asleep(model, self.work, self._rigs, items, held)
            self._hold_still(state, held, resting)
        else:
            self._idle(state, held, until)

    def advance(
        self,
        state: State,
        held: Held,
        islands: tuple[int, int],
        until: float,
        most_steps: int,
        frozen: Model | None = None,
    ) -> int:
        """Returns `DONE`, `PAUSED` or `STOPPED`. With a `frozen` model, time stands still."""
        self._begin(state, held)
        while True:
            arrays = (state, self.work, self._rigs, self._items, self._shapes, held)
            outcome, most_steps = self._backend.advance_fixed(
                frozen or self.model, *arrays, islands, until, most_steps, frozen is not None
            )
            if self._collides:
                self.model.body[BODY.free] = self._items.node[NODE.released, : len(held.body.T)]
            if outcome >= step.NEEDS_PAIRS:
                self._do_chore(outcome, state, held, until)
            elif outcome == step.STOPPED and self._collides and not frozen:
                self._stop_culprit(state, held)
            else:
                return outcome

    def status(self, held: Held) -> Array:
        """Of each body: `AWAKE`, `ASLEEP`, `HALTED` or `ABSENT`."""
        return held.body[HELD_BODY.status]

    def pushed_at(self, held: Held) -> Array:
        """When each body was last pushed by a contact, or −∞."""
        return held.body[HELD_BODY.pushed_at]

    def admit(self, state: State, held: Held, bodies: Array, time: float, slope: Array) -> None:
        """`State.vector` has their motion at `time`, and `slope` is laid out like it."""
        self._begin(state, held)
        status, rates = self.status(held), self._entries[MOTION.velocity :, bodies]
        if not (status == AWAKE).any():
            self._restart_clock(state, held, time)
        state.vector[rates] -= held.timing[TIMING.lag] * slope[rates]
        state.slope[rates], held.jump[rates] = slope[rates], 0.0
        status[bodies] = AWAKE
        held.body[HELD_BODY.still, bodies] = held.body[HELD_BODY.jolts, bodies] = 0.0

    def release(self, state: State, held: Held, bodies: Array) -> None:
        """They become absent. `State.vector` gets their velocities at the end of the last step."""
        rates = self._entries[MOTION.velocity :, bodies & (self.status(held) == AWAKE)]
        lag = held.timing[TIMING.lag]
        state.vector[rates] += lag * (state.slope[rates] + 2.0 * lag * held.trend[rates])
        self.status(held)[bodies] = ABSENT

    def stop(self, state: State, held: Held, bodies: Array) -> None:
        """They stay where `State.vector` has them, and others meet them as anchors."""
        self.status(held)[bodies] = HALTED
        self._hold_still(state, held, bodies)

    def _hold_still(self, state: State, held: Held, bodies: Array) -> None:
        rates = self._entries[MOTION.velocity :, bodies]
        state.vector[rates] = state.slope[rates] = state.dense[:, rates] = held.jump[rates] = 0.0
        own = self._entries[:, bodies]
        state.dense[0, own], state.dense[1, own] = state.vector[own], 0.0
        held.acceleration[:, np.flatnonzero(bodies)] = 0.0

    def contact_forces(self, held: Held) -> Array:
        """(bodies, 3): the mean over the last step."""
        return held.body[HELD_BODY.contact_force : HELD_BODY.contact_force + 3].T.copy()

    def accelerations(self, held: Held) -> Array:
        """(bodies, 3): the mean over the last step."""
        return held.acceleration[:3, : len(self._layout.bodies)].T.copy()

    def observe(self, state: State, held: Held, first: int, stop: int, time: float) -> None:
        links, reading = slice(*self.model.bounds[BOUNDS.link, [first, stop]]), self.work.reading
        reading[READING.taken : READING.taken + 3, links] = 0.0
        if self._adapts:
            state = as_read_at(self.model, self._entries, state, held, time)
        self._backend.observe(self.model, state, self.work, first, stop, time)
        if self.model.uses.implicit:
            known = held.link[:, links]
            for field, flag in (
                ("tension", "tension"),
                ("length", "length"),
                ("stretch", "length"),
            ):
                np.copyto(
                    reading[getattr(READING, field), links],
                    known[getattr(HELD_LINK, field)],
                    where=known[getattr(HELD_LINK, f"has_{flag}")] > 0,
                )

    def inaccuracies(self, state: State, held: Held) -> list[Inaccuracy]:
        return fixed_reports.inaccuracies(self.model, self._layout, held)

    def failures(self, held: Held, before: float) -> list[Failure]:
        """The rigs that have been stopped while the rest of their island went on."""
        return fixed_reports.failures(self.model, self._layout, self._items, held, before)

    def reactions(self, held: Held) -> Array:
        return sum_reactions(self.model, held.row_wrench, len(self._layout.joints))
