"""Cuts large islands into tiles of bodies, so that a step can work on a few tiles at a time.

`Model.tiles` is laid out like `Model.bounds`. So a kernel that is given `in_tiles(model)` works on
a run of tiles as it would on a run of islands. A link belongs to the first tile by which its own
bodies, and those of all links before it, have been reached. So links keep their order.
"""

import numpy as np

from ..kernels.primitives import Array
from .tables import BODY_INDEX, BOUNDS, BOUNDS_ROWS, LINK_INDEX, TILING, TILING_ROWS, Model

TILE = 128  # bodies
FEWEST_BODIES = 4096  # a smaller island stays in the cache as it is
_UNTILED = [BOUNDS.guide, BOUNDS.row, BOUNDS.channel]


def in_tiles(model: Model) -> Model:
    """`backends/compiled.py` has its twin."""
    return model._replace(bounds=model.tiles)


def _cut(model: Model, g: int) -> tuple[Array, int]:
    """An island's columns of `Model.tiles`, with one more to end them, and its lag."""
    start, end = model.bounds[:, g], model.bounds[:, g + 1]
    firsts = np.arange(start[BOUNDS.body], end[BOUNDS.body], TILE)
    ends = model.link_index[[LINK_INDEX.a, LINK_INDEX.b], start[BOUNDS.link] : end[BOUNDS.link]]
    is_body, tile = ends < model.body.shape[1], (ends - firsts[0]) // TILE
    own = np.maximum.accumulate(np.where(is_body, tile, 0).max(axis=0))
    loaded = model.load_body[start[BOUNDS.load] : end[BOUNDS.load]]
    tiles = np.zeros((BOUNDS_ROWS, len(firsts) + 1), dtype=np.int64)
    for row, starts in (
        (BOUNDS.body, firsts),
        (BOUNDS.state, model.body_index[BODY_INDEX.state, firsts]),
        (BOUNDS.link, start[BOUNDS.link] + np.searchsorted(own, np.arange(len(firsts)))),
        (BOUNDS.load, start[BOUNDS.load] + np.searchsorted(loaded, firsts)),
    ):
        tiles[row] = np.append(starts, end[row])
    return tiles, int(np.where(is_body, own - tile, 0).max(initial=0))


def _is_local(model: Model, g: int) -> bool:
    """Whether each body's slope follows from its own and its neighbours' motion alone."""
    loaded = model.load_body[slice(*model.bounds[BOUNDS.load, g : g + 2])]
    has_more = np.diff(model.bounds[_UNTILED, g : g + 2]).any()
    return not has_more and bool((np.diff(loaded) >= 0).all())


def with_tiles(model: Model) -> Model:
    """Tiles are at different times within a step, so an island with any track has none."""
    tiling = np.zeros((TILING_ROWS, model.bounds.shape[1] - 1), dtype=np.int64)
    tables, count = [model.tiles], 0
    if not (model.uses.memory or model.uses.breaking or model.attracting_count):
        for g in np.flatnonzero(np.diff(model.bounds[BOUNDS.body]) >= FEWEST_BODIES):
            if _is_local(model, g):
                tiles, tiling[TILING.lag, g] = _cut(model, g)
                tiling[TILING.first, g], tiling[TILING.tiles, g] = count, tiles.shape[1] - 1
                tables.append(tiles)
                count += tiles.shape[1]
    return model._replace(tiles=np.hstack(tables), tiling=tiling)
