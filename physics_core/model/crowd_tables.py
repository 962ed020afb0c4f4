"""The arrays in which a crowd of contacts is swept, many at a time.

A batch has a column, or lane, for each of some manifolds that share no body. Its layers have their
first points, their second points, and so on. Records tell the compiler the strides, without which
it cannot take the lanes together.
"""

from typing import NamedTuple

import numpy as np

from .impulse_tables import ITEM, Crowd
from .records import aligned
from .tables import lay_out

LANES = 16
MOST_LAYERS = 4  # a manifold with more points takes several lanes
LEAST_FILLED = 4  # lanes of a layer, on average: emptier ones are no quicker than single contacts
RANKS = 4 * MOST_LAYERS  # closing or clear, on an anchor or a body, and the count of points


class _Node(NamedTuple):
    change: int = 6  # of its speeds
    share: int = 1  # of its cluster's last heading that is kept
    changed: int = 1  # the sum over the lanes in which it is A
    last: int = 6  # the change a sweep ago; before the first, the speeds themselves
    drift: int = 6
    changed_before: int = 1  # of the cluster that it leads


class _Response(NamedTuple):
    linear: int = 3  # the inverse mass, by axis
    diagonal: int = 3  # of the inverse inertia
    mixed: int = 3  # its entries XY, XZ and YZ


class _Lane(NamedTuple):
    speeds: int = 12  # the changes of both ends
    start: int = 12  # what they are changes of
    response: int = 2 * sum(_Response())
    share: int = 1
    changed: int = 1  # the sum over its points
    passed: int = 3  # from one loop to the next


class _Point(NamedTuple):
    item: int = ITEM.pull  # only what a sweep reads is filled
    impulse: int = 3
    heading: int = 3
    changed: int = 1  # the energy of its last change


class _Manifold(NamedTuple):
    """Contacts that are between the same two nodes."""

    a: int = 1
    b: int = 1
    items: int = MOST_LAYERS
    points: int = 1
    rank: int = 1  # in the order of dealing


CROWD_NODE, CROWD_NODE_ROWS = lay_out(_Node())
RESPONSE, RESPONSE_ROWS = lay_out(_Response())
LANE, LANE_ROWS = lay_out(_Lane())
POINT, POINT_ROWS = lay_out(_Point())
MANIFOLD, MANIFOLD_WIDTH = lay_out(_Manifold())

_BATCH = [
    ("rows", np.float32, (LANE_ROWS, LANES)),
    ("ends", np.uint32, (2, LANES)),
    ("first", np.uint64),  # of its layers
    ("stop", np.uint64),
    ("is_idle", np.int64),  # all its layers are
    ("on_anchors", np.int64),  # every B is one
]
_LAYER = [
    ("rows", np.float32, (POINT_ROWS, LANES)),
    ("items", np.int32, (LANES,)),  # −1 in a lane that has no such point
    ("is_idle", np.int64),  # no lane has an impulse or a heading
]


def crowd_for(contacts: int, nodes: int) -> Crowd:
    return Crowd(
        node=np.zeros((CROWD_NODE_ROWS, nodes + 1), np.float32),
        manifold=np.zeros((contacts, MANIFOLD_WIDTH), np.uint32),
        tally=np.zeros(RANKS, np.int64),
        batches=aligned(contacts // LEAST_FILLED, _BATCH),
        layers=aligned(contacts // LEAST_FILLED, _LAYER),
    )
