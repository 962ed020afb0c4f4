"""Rest lengths at which links carry their load in the start pose."""

import numpy as np

from ...backends import PLAIN
from ...errors import SceneError
from ...kernels.primitives import Array
from ...model.packing import body_entries, make_work, pack
from ...model.tables import BODY, LINK, LINK_INDEX, MOTION, READING
from ...scene.description import Link
from ...scene.scene import Scene
from ...steppers.precise.error_control import DEFAULT_TOLERANCE
from ..start import start
from .settle import without_dampers

_MOST_LINKS = 500


def carrying_lengths(scene: Scene, links: list[Link]) -> list[float]:
    """For each of `links`, with every link that shares its rig taken to do its part.

    The tensions are those that leave the least acceleration, shared in least squares where there
    is a choice. Each link's own law is then solved for the rest length that gives its tension.
    """
    model, layout = pack(scene, DEFAULT_TOLERANCE, 0.0)
    work = make_work(model, layout)
    state = start(model, layout, work)
    entries = body_entries(model)
    state.dense[0, entries[MOTION.velocity :]] = 0.0
    model = without_dampers(model)._replace(uses=model.uses._replace(extras=True))
    table, index = model.link, model.link_index[LINK_INDEX.island]
    chosen = [layout.links.index(link) for link in links]
    rig = np.flatnonzero(np.isin(index, index[chosen]))
    if len(rig) > _MOST_LINKS:
        raise SceneError(f"{links[0]} is in a rig of over {_MOST_LINKS} links. Use settling.")
    root_mass = np.sqrt(model.body[BODY.mass])

    def imbalance() -> Array:
        PLAIN.observe(model, state, work, 0, len(layout.islands), 0.0)
        slope = work.stages[0][entries]
        turning = slope[MOTION.spin :] / (root_mass * model.body[BODY.radius])
        return np.append(slope[MOTION.velocity : MOTION.spin] * root_mass, turning)

    def tension_at(i: int, rest_length: float) -> float:
        table[LINK.rest_length, i] = rest_length
        imbalance()
        return work.reading[READING.tension, i]

    kept = table.copy()
    table[LINK.enabled, rig] = 0.0
    unheld, lengths, effects = imbalance(), work.reading[READING.length].copy(), []
    for i in rig:  # the effect of one newton in each link
        table[[LINK.enabled, LINK.pull_only, LINK.preload], i] = kept[LINK.enabled, i], 0.0, -1.0
        table[LINK.rest_length, i] = lengths[i]
        effects.append((imbalance() - unheld) / (work.reading[READING.tension, i] or 1.0))
        table[LINK.enabled, i] = 0.0
    shares = np.linalg.lstsq(np.transpose(effects), -unheld, rcond=1e-9)[0]
    table[:] = kept

    found = []
    for link, i in zip(links, chosen, strict=True):
        wanted, length = shares[np.searchsorted(rig, i)], lengths[i]
        error = tension_at(i, length) - wanted
        near, reach = 0.0, 1e-6 * np.sign(error)
        while (tension_at(i, length + reach) - wanted) * error > 0 and abs(reach) < 1e9:
            near, reach = reach, 4 * reach
        for _ in range(60):
            middle = (near + reach) / 2
            short = (tension_at(i, length + middle) - wanted) * error > 0
            near, reach = (middle, reach) if short else (near, middle)
        if abs(reach) > 1e8 or (link.axis is None and length + reach < 0):
            raise SceneError(
                f"{link} cannot carry its load of {wanted:.3g} N at any rest length. "
                "Give it a stiffer spring."
            )
        found.append(float(length + reach))
    return found
