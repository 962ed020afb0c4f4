"""Drives the fixed-step kernels, and does for them what needs new arrays."""

import numpy as np

from ..backends import Backend
from ..constraints.joint_forces import sum_reactions
from ..contact.broad_phase import PairFinder
from ..impulses.packing import first_held, pack_impulses, with_room
from ..kernels.primitives import Array
from ..model.contact_packing import pack_shapes
from ..model.impulse_tables import HELD_LINK, Held
from ..model.packing import Layout
from ..model.tables import BOUNDS, CLOCK, READING, Model, State, Work
from ..steppers.fixed.step import NEEDS_PAIRS, NEEDS_ROOM
from .choice import BASE_RATE
from .failures import Inaccuracy


class FixedRunner:
    """Its model and work are those of the simulation, but for the rows."""

    def __init__(self, model: Model, layout: Layout, work: Work, backend: Backend) -> None:
        self._layout, self._backend, self._shapes = layout, backend, pack_shapes(layout)
        longest = 1.0 / (model.steps_per_second or BASE_RATE)
        packed = pack_impulses(model, layout, work, self._shapes, longest)
        self.model, self.work, self._rigs, self._items = packed
        self._finder: PairFinder | None = None

    def first_held(self) -> Held:
        return first_held(self.model, self._layout, self._shapes)

    def _list_pairs(self, state: State) -> None:
        if self._finder is None:
            step = 1.0 / state.clock[CLOCK.rate, self._shapes.island]
            self._finder = PairFinder(self.model, self._layout, self._shapes, step)
        self._shapes = self._finder.listed(self._shapes)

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
        while True:
            arrays = (state, self.work, self._rigs, self._items, self._shapes, held)
            outcome, most_steps = self._backend.advance_fixed(
                frozen or self.model, *arrays, islands, until, most_steps, frozen is not None
            )
            if outcome == NEEDS_PAIRS:
                self._list_pairs(state)
            elif outcome == NEEDS_ROOM:
                room, batched = 2 * len(self._items.item), self._backend.name == "numba"
                self._items = with_room(self._items, room, batched)
            else:
                return outcome

    def observe(self, state: State, held: Held, first: int, stop: int, time: float) -> None:
        links, reading = slice(*self.model.bounds[BOUNDS.link, [first, stop]]), self.work.reading
        reading[READING.taken : READING.taken + 3, links] = 0.0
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
        return []

    def reactions(self, held: Held) -> Array:
        wrenches = held.row_wrench.copy()
        wrenches[:, np.append(self._rigs.part[0], self._rigs.brace[0])] = 0.0  # the rows of links
        return sum_reactions(self.model, wrenches, len(self._layout.joints))
