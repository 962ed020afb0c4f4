"""Takes the stages of a step across a large island as a wavefront, which stays in the cache.

A body can go on to its next stage as soon as all its links have been applied. So each stage follows
the one before it over the tiles at a fixed lag, and the island passes through memory once a step
and not once a stage. All sums keep their order, so the result is that of one stage after another.
"""

from ...forces.link_tiles import pull_all_links
from ...kernels.primitives import compiled_as, kernel, law
from ...model.tables import TILING, Model, State, Work
from ...model.tiles import in_tiles
from ..dynamics import accelerate, place_nodes
from .blending import combine
from .error_control import measure_motion
from .pairs import ERROR, LAST, WEIGHTS


@law
def _has_tiles(model: Model, g: int) -> bool:
    return model.tiling[TILING.tiles, g] > 0 and not model.uses.dampers


@compiled_as(_has_tiles)
def goes_by_tiles(model: Model, g: int) -> bool:
    """NumPy would lose far more in calls than it gained."""
    return False


@kernel
def close_stages(model: Model, state: State, work: Work, first: int, stop: int, pair: int) -> None:
    """Put the estimates of the error behind the pair's last stage, and note the motion."""
    count = LAST[pair] + 1
    for k in range(pair + 1):
        weights = WEIGHTS[pair, ERROR + k, :count]
        combine(model, state, work, first, stop, weights, work.stages[count + k], False)
    measure_motion(model, work, first, stop)


@kernel
def sweep_stages(
    model: Model, state: State, work: Work, g: int, pair: int, first_stage: int, stop_stage: int
) -> None:
    """Fill a run of stages for an island that `goes_by_tiles`."""
    tiled, first, lag = in_tiles(model), model.tiling[TILING.first, g], model.tiling[TILING.lag, g]
    stop, now = first + model.tiling[TILING.tiles, g], work.vector
    for front in range(first, stop + (stop_stage - first_stage) * lag):
        t = front
        for stage in range(first_stage, stop_stage):
            slope = work.stages[stage]
            if first <= t < stop:
                combine(tiled, state, work, t, t + 1, WEIGHTS[pair, stage, :stage], now, True)
                place_nodes(tiled, work, t, t + 1, now)
                pull_all_links(tiled, work, t, t + 1, now, slope)
            t -= lag
            if first <= t < stop:
                accelerate(tiled, work, t, t + 1, now, slope)
                if stage == LAST[pair]:
                    close_stages(tiled, state, work, t, t + 1, pair)
