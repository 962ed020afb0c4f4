"""The index arrays with which array forms gather and scatter for a run of islands."""

import weakref

import numpy as np

from ..kernels.arrays import add_up
from ..kernels.primitives import Array
from ..model.row_tables import PROJECTED, PROJECTION, ROW_END, SHARE
from ..model.tables import BODY, BODY_INDEX, BOUNDS, MOTION_ROWS, PAIR, ROW, Model

_MOST_KEPT = 16  # runs of one model
_SIX = np.arange(6)[:, None]


class Run:
    """It holds copies of constant entries only, so it serves every model with the same rows."""

    def __init__(self, model: Model, first: int, stop: int) -> None:
        def own(row: int) -> slice:
            return slice(*model.bounds[row, [first, stop]].tolist())

        self.bodies, self.rows = own(BOUNDS.body), own(BOUNDS.row)
        self.projections, self.count = own(BOUNDS.projection), self.rows.stop - self.rows.start
        self.entries = (
            model.body_index[BODY_INDEX.state, self.bodies] + np.arange(MOTION_ROWS)[:, None]
        )
        self.islands = model.body_index[BODY_INDEX.island, self.bodies].copy()
        self.offset = model.row[ROW.offset, self.rows].copy()
        rows, further = np.arange(self.rows.start, self.rows.stop), own(BOUNDS.further_end)
        ends = np.concatenate(
            [rows, rows + model.row.shape[1], np.arange(further.start, further.stop)]
        )
        self._index_ends(model, ends)
        self._index_projections(model)
        self._index_shares(model, own(BOUNDS.share), ends)
        entry, self.push, self.give = model.pair[: PAIR.give + 1, own(BOUNDS.pair)].copy()
        self.entry = entry - self.rows.start * model.band_width

    def _index_ends(self, model: Model, ends: Array) -> None:
        """`nodes` are those that rows touch, bodies first. A `local` index counts among them."""
        bodies = model.body.shape[1]
        self.ends = slice(None) if len(ends) == model.row_end.shape[1] else ends
        self.end_row = model.row_end[ROW_END.row, ends] - self.rows.start
        self.end_node = model.row_end[ROW_END.node, ends]
        self.nodes, self.end_local = np.unique(self.end_node, return_inverse=True)
        self.is_body = (self.nodes < bodies) * 1.0
        self.node_body = np.minimum(self.nodes, bodies - 1)
        moved = self.nodes[self.nodes < bodies]
        self.moved_count = len(moved)
        is_run = len(moved) and moved[-1] - moved[0] == len(moved) - 1
        self.moved = slice(int(moved[0]), int(moved[-1]) + 1) if is_run else moved
        self.end_slot = (_SIX * len(self.nodes) + self.end_local).ravel()

    def _index_projections(self, model: Model) -> None:
        table = model.projection[:, self.projections].copy()
        self.sides = model.projection_index[:, self.projections].copy()
        self.local_sides = np.searchsorted(self.nodes, self.sides)
        self.vectors = table[PROJECTION.normal : PROJECTION.offset].reshape(2, 1, 3, -1)
        self.heights, self.placed = table[PROJECTION.offset], table[PROJECTION.placed]
        self.plain = table[PROJECTION.plain]
        nine = np.arange(9).reshape(3, 3, 1) * len(self.nodes)
        self.frames = self.local_sides[:, None, None] + nine

    def _index_shares(self, model: Model, shares: slice, ends: Array) -> None:
        """A share gives twelve numbers of the Jacobian: six to each of two ends."""
        share, self.weight = model.share[:, shares].copy(), model.weight[shares].copy()
        self.share_row = share[SHARE.row] - self.rows.start
        self.shared = share[SHARE.projection]
        sources = (PROJECTED.normal, PROJECTED.angular_a, PROJECTED.normal, PROJECTED.angular_b)
        rows = (np.array(sources)[:, None] + np.arange(3)).reshape(12, 1)
        self.gradient = rows * (model.projection.shape[1] + 2) + self.shared
        linear = self.weight * model.projection[PROJECTION.placed, self.shared]
        self.gradient_weight = np.repeat([-linear, self.weight, linear, self.weight], 3, axis=0)
        columns = np.searchsorted(ends, share[SHARE.end_a : SHARE.end_b + 1])
        self.gradient_slot = (columns[:, None] + _SIX * len(ends)).ravel()


_KEPT: dict[int, dict] = {}


def kept_for(model: Model) -> dict:
    """A cache that lives as long as a model's rows. What it holds must not keep them alive."""
    key = id(model.row_end)
    if key not in _KEPT:
        _KEPT[key] = {"runs": {}}
        weakref.finalize(model.row_end, _KEPT.pop, key)
    return _KEPT[key]


def run_of(model: Model, first: int, stop: int) -> Run:
    runs = kept_for(model)["runs"]
    run = runs.get((first, stop))
    if run is None:
        if len(runs) == _MOST_KEPT:
            del runs[next(iter(runs))]
        run = runs[first, stop] = Run(model, first, stop)
    return run


def principal_axes(body: Array, frames: Array) -> tuple[Array, Array]:
    """For columns of the table of bodies: their slim and wide axes in the world, and the gains."""
    own = body[BODY.slim_axis : BODY.wide_gain + 1].reshape(2, 4, body.shape[1])
    return add_up(frames * own[:, None, :3], 2), own[:, 3]
