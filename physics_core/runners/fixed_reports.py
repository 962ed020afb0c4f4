"""Which rig of a colliding island is at fault, and where fixed steps missed their accuracy."""

import numpy as np

from ..kernels.primitives import Array
from ..model.impulse_tables import HALTED, HELD_BODY, NODE, TERM, Held, Items, Rigs
from ..model.packing import Layout, body_entries
from ..model.tables import CLOCK, RESTLESS, ROW_INDEX, TORN, Model, State, Work
from .failures import CAUSES, Failure, Inaccuracy

_FINER = "choose a higher accuracy, or more fixed steps a second"


def _body_of(model: Model, rows: Array) -> Array:
    return model.row_index[[ROW_INDEX.a, ROW_INDEX.b]][:, rows].min(axis=0)


def note_fault(model: Model, work: Work, rigs: Rigs, state: State, held: Held) -> int:
    """Of a step that has failed. Returns the body to blame.

    A solve passes a runaway's numbers on to others, so the culprit is the wildest before it.
    """
    code, row = state.clock[CLOCK.failure, 0], -1
    if code == TORN:
        row = int(rigs.term[TERM.opening].argmax())
        b = int(_body_of(model, np.array([row]))[0])
    else:
        wildness = np.abs(work.stages[0, body_entries(model)]).max(axis=0)
        b = int(np.where(state.blame > 0, np.nan_to_num(wildness, nan=np.inf), -1.0).argmax())
    fault = (code, state.clock[CLOCK.end, 0], row)
    held.body[[HELD_BODY.fault, HELD_BODY.fault_at, HELD_BODY.fault_row], b] = fault
    return b


def failures(
    model: Model, layout: Layout, items: Items, held: Held, before: float
) -> list[Failure]:
    codes, times, rows = held.body[[HELD_BODY.fault, HELD_BODY.fault_at, HELD_BODY.fault_row]]
    found, rig = [], items.node[NODE.rig, : len(layout.bodies)]
    for b in np.flatnonzero((codes > 0) & ((times < before) | (codes == RESTLESS))).tolist():
        culprit, row = layout.bodies[b], int(rows[b])
        if row >= 0:
            culprit = layout.joints[model.row_index[ROW_INDEX.joint, row]]
        bodies = [layout.bodies[n] for n in np.flatnonzero(rig == rig[b]).tolist()]
        found.append(Failure(culprit, float(times[b]), CAUSES[int(codes[b])], bodies))
    return found


def _worst(figures: Array, times: Array) -> tuple[int, float, str]:
    """Where a figure is greatest, when any was first noted, and how many more there are."""
    more = np.count_nonzero(figures) - 1
    return (
        int(figures.argmax()),
        float(times[figures > 0].min()),
        f" (as did {more} more)" * bool(more),
    )


def inaccuracies(model: Model, layout: Layout, held: Held) -> list[Inaccuracy]:
    """The worst of each kind, since a heap would otherwise give hundreds."""
    body, found = held.body, []
    if (shortfall := body[HELD_BODY.shortfall]).any():
        b, time, more = _worst(shortfall, body[HELD_BODY.short_since])
        cause = (
            f"it turned so fast that it needed {shortfall[b]:.1f} times the steps that the limit "
            f"allows{more}. Slow it down, or set the steps per second by hand"
        )
        found.append(Inaccuracy(layout.bodies[b], time, cause))
    if (depth := body[HELD_BODY.depth]).any():
        b, time, more = _worst(depth, body[HELD_BODY.sunk_since])
        cause = (
            f"it sank {1000 * depth[b]:.3g} mm into what it touches{more}. Bring the masses closer "
            f"together, or {_FINER}"
        )
        found.append(Inaccuracy(layout.bodies[b], time, cause))
    rows = np.flatnonzero(held.opening[0])
    rows = rows[body[HELD_BODY.status, _body_of(model, rows)] != HALTED]
    if len(rows):
        row = rows[held.opening[0, rows].argmax()]
        share, time = held.opening[0, row], float(held.opening[1, rows].min())
        cause = (
            f"it opened by {100 * share:.2g}% of its parts' size. Keep its anchors within the "
            f"mechanism's reach, or {_FINER}"
        )
        found.append(Inaccuracy(layout.joints[model.row_index[ROW_INDEX.joint, row]], time, cause))
    return found
