"""Drives the precise stepper on a model that has a row for each quick damper."""

import numpy as np

from ..backends import Backend
from ..constraints.readings import reactions
from ..kernels.primitives import Array
from ..model.packing import Layout, with_link_rows
from ..model.row_packing import table_of
from ..model.tables import (
    BOUNDS,
    CLOCK,
    DAMPER,
    DAMPER_INDEX,
    DAMPER_INDEX_ROWS,
    DAMPER_ROWS,
    ROW_INDEX,
    Model,
    State,
    Work,
)
from ..scene.description import ZERO


class DampedRunner:
    """Its model and work are those of the simulation, but for the rows."""

    def __init__(
        self, model: Model, layout: Layout, work: Work, backend: Backend, chosen: Array
    ) -> None:
        links = {layout.links[i]: i for i in np.flatnonzero(chosen).tolist()}
        points = dict.fromkeys(links, ((ZERO, ZERO),))
        model, wide, rows = with_link_rows(model, layout, work, points)
        damper = table_of(
            sorted((rows.first_row[k], i) for k, i in links.items()), DAMPER_INDEX_ROWS
        )
        own = damper[DAMPER_INDEX.row]
        model.bounds[BOUNDS.damper] = np.searchsorted(own, model.bounds[BOUNDS.row])
        self._backend, self._joints = backend, len(layout.joints)
        self._model = model._replace(damper=damper, uses=model.uses._replace(dampers=True))
        self._work = wide._replace(damper=np.zeros((DAMPER_ROWS, len(own))))
        others = np.delete(np.arange(model.row.shape[1]), own)
        self._usual = others[np.argsort(model.row_index[ROW_INDEX.joint, others], kind="stable")]

    def _widened(self, state: State) -> State:
        modes = np.zeros(self._model.row.shape[1])
        modes[self._usual] = state.row_mode
        return state._replace(row_mode=modes)

    def begin(self, state: State, g: int) -> None:
        """Take an island over, with the surges that its dampers have now."""
        self.observe(state, g, g + 1, float(state.clock[CLOCK.end, g]))
        own = slice(*self._model.bounds[BOUNDS.damper, g : g + 2])
        links = self._model.damper[DAMPER_INDEX.link, own]
        state.surge[:, links] = self._work.damper[DAMPER.surge, own]
        state.clock[CLOCK.damped, g] = 1.0
        state.clock[[CLOCK.failure, CLOCK.effort, CLOCK.steps], g] = 0.0

    def advance(self, state: State, first: int, stop: int, until: float, most_steps: int) -> bool:
        wide = self._widened(state)
        done = self._backend.advance(self._model, wide, self._work, first, stop, until, most_steps)
        state.row_mode[:] = wide.row_mode[self._usual]
        return done

    def observe(self, state: State, first: int, stop: int, time: float) -> None:
        self._backend.observe(self._model, self._widened(state), self._work, first, stop, time)

    def reactions(self) -> Array:
        """At the last observation."""
        return reactions(self._model, self._work, self._joints)
