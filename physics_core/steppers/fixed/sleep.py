"""Puts bodies to sleep, and wakes them, together with all that they touch or are tied to."""

import numpy as np

from ...kernels.primitives import Array
from ...model.impulse_tables import (
    ASLEEP,
    AWAKE,
    CONTACTS,
    HELD_BODY,
    NODE,
    TERM,
    Held,
    Items,
    Rigs,
)
from ...model.node_packing import components
from ...model.tables import CREEP, LINK_INDEX, ROW_INDEX, Model, Work
from .activity import STILL_SECONDS

_CREEPING = 1e-12  # m/s


def in_contact(items: Items, count: int) -> Array:
    """Marks the bodies that have a contact in the step at hand."""
    ends = items.ends[: items.counts[CONTACTS], :2]
    return np.bincount(ends.ravel(), minlength=count)[:count] > 0


def wake(held: Held, bodies: Array) -> None:
    status, group = held.body[HELD_BODY.status], held.body[HELD_BODY.group]
    woken = (status == ASLEEP) & np.isin(group, group[bodies & (status == ASLEEP)])
    status[woken], held.body[HELD_BODY.still, woken] = AWAKE, 0.0


def _driven(model: Model, work: Work, rigs: Rigs) -> Array:
    """The bodies on a motor that is told to turn, or on a link that creeps."""
    term = rigs.term[:, rigs.bounded]
    turns = (term[TERM.least] < 0.0) & (term[TERM.target] != 0.0)
    ends = [model.row_index[[ROW_INDEX.a, ROW_INDEX.b]][:, rigs.bounded[turns]]]
    if model.uses.memory:
        creeps = np.abs(work.stages[0, model.link_index[LINK_INDEX.memory] + CREEP]) > _CREEPING
        ends.append(model.link_index[[LINK_INDEX.a, LINK_INDEX.b]][:, creeps])
    return np.hstack(ends).min(axis=0)


def fall_asleep(model: Model, work: Work, rigs: Rigs, items: Items, held: Held) -> Array:
    """After a step. Marks the bodies that have been put to sleep."""
    count, body = model.body.shape[1], held.body
    awake = body[HELD_BODY.status] == AWAKE
    pairs = items.ends[: items.counts[CONTACTS], :2]
    pairs = pairs[pairs[:, 1] < count]
    rig = items.node[NODE.rig, :count].astype(np.int64)
    group = components(count, *rig[pairs[awake[pairs].all(axis=1)]].T)[rig]
    restless = ~(awake & (body[HELD_BODY.still] > STILL_SECONDS))
    restless[_driven(model, work, rigs)] = True
    rests = ~np.isin(group, group[restless]) & np.isin(group, group[in_contact(items, count)])
    body[HELD_BODY.status, rests], body[HELD_BODY.group, rests] = ASLEEP, group[rests]
    return rests
