"""Drives the precise stepper on a model that has a row for each quick damper."""

from typing import Any

import numpy as np

from ..backends import Backend
from ..constraints.joint_forces import reactions
from ..kernels.primitives import Array
from ..model.joint_packing import joint_rows, mechanisms, with_rows
from ..model.packing import Layout
from ..model.tables import (
    BOUNDS,
    CLOCK,
    DAMPER,
    DAMPER_INDEX,
    DAMPER_INDEX_ROWS,
    DAMPER_ROWS,
    JOINT_ROWS,
    ROW_INDEX,
    ROW_INDEX_ROWS,
    ROW_ROWS,
    SOLVE,
    Model,
    State,
    Work,
)
from ..scene.description import Link

_NO_CONDITION = (0.0,) * ROW_ROWS  # as a joint, a damper's row holds nothing


def _table(columns: list[Any], height: int, kind: type = np.int64) -> Array:
    return np.array(columns, dtype=kind).reshape(-1, height).T.copy()


def _rows(layout: Layout, chosen: Array) -> tuple[Array, Array, Array]:
    """The tables of rows, of their indices and of dampers."""
    number: dict[Any, int] = {joint: n for n, joint in enumerate(layout.joints)}
    number |= {layout.links[i]: i for i in np.flatnonzero(chosen).tolist()}
    rows, index, dampers = [], [], []
    for g, island in enumerate(layout.islands):
        for rig in mechanisms([*island.joints, *(k for k in island.links if k in number)]):
            for tie in rig:
                is_link, ends = isinstance(tie, Link), (tie.a, tie.b)
                dampers += [(len(rows), number[tie])] * is_link
                rows += [_NO_CONDITION] if is_link else joint_rows(tie, layout.numbers)
                entry = (
                    g,
                    *(layout.node_of[end, g] for end in ends),
                    0 if is_link else number[tie],
                )
                index += [entry] * (len(rows) - len(index))
    return (
        _table(rows, ROW_ROWS, np.float64),
        _table(index, ROW_INDEX_ROWS),
        _table(dampers, DAMPER_INDEX_ROWS),
    )


class DampedRunner:
    """Its model and work are those of the simulation, but for the rows."""

    def __init__(
        self, model: Model, layout: Layout, work: Work, backend: Backend, chosen: Array
    ) -> None:
        row, index, damper = _rows(layout, chosen)
        self._backend, self._joints, self._own = (
            backend,
            len(layout.joints),
            damper[DAMPER_INDEX.row],
        )
        model, work = with_rows(model, work, row, index)
        model.bounds[BOUNDS.damper] = np.searchsorted(self._own, model.bounds[BOUNDS.row])
        self._model = model._replace(
            damper=damper,
            joint=model.joint if layout.joints else np.zeros((JOINT_ROWS, 1)),  # rows name one
            uses=model.uses._replace(dampers=True),
        )
        self._work = work._replace(damper=np.zeros((DAMPER_ROWS, len(self._own))))
        others = np.delete(np.arange(row.shape[1]), self._own)
        self._usual = others[np.argsort(index[ROW_INDEX.joint, others], kind="stable")]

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
        self._work.solve[SOLVE.multiplier, self._own] = 0.0
        return reactions(self._model, self._work, self._joints)
