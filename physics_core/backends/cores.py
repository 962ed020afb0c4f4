"""When more cores save more time than it takes to wake them."""

import numpy as np

from ..model.tables import BOUNDS, Model

CROWD = 2000  # attracting bodies
_SPARE_WORK = 500  # bodies, links and rows outside the largest island


def is_worth_sharing(model: Model) -> bool:
    """Only the precise stepper shares out its islands."""
    sizes = np.diff(model.bounds[[BOUNDS.body, BOUNDS.link, BOUNDS.row]].sum(axis=0))
    spare = 0 if model.steps_per_second else sizes.sum() - sizes.max(initial=0)
    return model.attracting_count >= CROWD or bool(spare >= _SPARE_WORK)
