"""Carries rigs between two models that hold the same rigs in the same order."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..model.joint_packing import turn_entries
from ..model.packing import Layout, body_entries
from ..model.tables import LINK_INDEX, MEMORY_ROWS, Model, Work
from .snapshot import LINKS, NODES, SUBJECTS, Snapshot, subjects_of


def _entries(model: Model) -> Array:
    memory = model.link_index[LINK_INDEX.memory, :, None] + np.arange(
        MEMORY_ROWS * model.uses.memory
    )
    return np.concatenate([body_entries(model).ravel(), memory.ravel(), turn_entries(model)])


class Correspondence(NamedTuple):
    """For each entry or column of the model in which the rigs are together."""

    entry: Array  # of the state vector where they are apart
    entry_rig: Array
    columns: tuple[Array, ...]  # there too, for each kind of subject of a snapshot
    rigs: tuple[Array, ...]  # likewise; the anchors are in one more rig

    def merged(self, apart: Snapshot, together: Snapshot, is_apart: Array) -> Snapshot:
        for table, other, kind in zip(together, apart, SUBJECTS, strict=True):
            chosen = is_apart[self.rigs[kind]]
            table[chosen] = other[self.columns[kind][chosen]]
        return together

    def splice(self, apart: Work, together: Work, is_apart: Array) -> None:
        """The same for the state vector, the nodes and the links of an observation."""
        own = is_apart[self.entry_rig]
        together.vector[own] = apart.vector[self.entry[own]]
        for table, other, kind in (
            (together.node, apart.node, NODES),
            (together.reading, apart.reading, LINKS),
        ):
            chosen = np.flatnonzero(is_apart[self.rigs[kind]])
            table[:, chosen] = other[:, self.columns[kind][chosen]]


def correspondence(apart: Model, layout: Layout, together: Model, joint: Layout) -> Correspondence:
    entry = np.empty(len(together.state_island), dtype=np.int64)
    entry[_entries(together)] = _entries(apart)
    columns = []
    for own, wanted in zip(subjects_of(layout), subjects_of(joint), strict=True):
        last = {item: n for n, item in enumerate(own)}
        columns.append(np.array([last[item] for item in wanted], dtype=np.int64))
    counts = [len(island.joints) for island in layout.islands]
    joint_rig = np.repeat(np.arange(len(counts)), counts)
    owners = layout.node_island, apart.link_index[LINK_INDEX.island], joint_rig
    rigs = tuple(owner[own] for owner, own in zip(owners, columns, strict=True))
    return Correspondence(entry, apart.state_island[entry], tuple(columns), rigs)
