"""Many variants of one scene, run together where that is quicker."""

import copy
import dataclasses
from collections.abc import Callable, Collection, Sequence

import numpy as np

from ..errors import SimulationError
from ..kernels.primitives import Array
from ..runners.simulation import Simulation
from ..scene.description import WORLD, Anchor, Body, Item
from ..scene.scene import Scene, items_of, parts_of
from ..scene.track import Track
from .fitting import Work

_STEPS_PER_PAUSE = 20


def _with_items(scene: Scene, items: Sequence[Item], scenes: Sequence[Scene]) -> Scene:
    other, kept = copy.copy(scene), dict.fromkeys(items)
    other._items = kept
    other.excluded = [pair for one in scenes for pair in one.excluded if kept.keys() >= set(pair)]
    return other


def _reach_others(scene: Scene) -> list[Item]:
    """The bodies that may act on others without a tie."""
    bodies = [item for item in items_of(scene) if isinstance(item, Body)]
    return [b for b in bodies if b.shape is not None or (scene.attraction != 0.0 and b.attracts)]


def rigs_of(scene: Scene, bodies: Collection[Body]) -> Scene:
    """The scene without the rigs that cannot affect these bodies."""
    near: dict[Item, list[Item]] = {}
    for item in items_of(scene):
        for part in parts_of(item):
            if not isinstance(part, Anchor):
                near.setdefault(part, []).append(item)
                near.setdefault(item, []).append(part)
    reaching = _reach_others(scene)
    for body in reaching[1:]:
        near.setdefault(body, []).append(reaching[0])
        near.setdefault(reaching[0], []).append(body)
    found: list[Item] = list(bodies)
    seen = set(found)
    for item in found:
        found += (fresh := set(near.get(item, ())) - seen)
        seen |= fresh
    shared = [i for i in items_of(scene) if not isinstance(i, Body) and not parts_of(i)]
    seen.update(shared)
    return _with_items(scene, [item for item in items_of(scene) if item in seen], [scene])


def anchors_named(scene: Scene, names: Collection[str]) -> list[Anchor]:
    return [item for item in items_of(scene) if isinstance(item, Anchor) and item.name in names]


def _is_same(a: object, b: object) -> bool:
    if isinstance(a, Track) and isinstance(b, Track):
        return np.array_equal(a.times, b.times) and np.array_equal(a.values, b.values)
    return a == b


def _can_share(scenes: Sequence[Scene]) -> bool:
    """Whether the scenes have one world, and would not affect one another in it."""
    names, first = [field.name for field in dataclasses.fields(Scene) if field.init], scenes[0]
    return (
        not _reach_others(first)
        and all(isinstance(item, Body | Anchor) or parts_of(item) for item in items_of(first))
        and all(_is_same(getattr(s, name), getattr(first, name)) for s in scenes for name in names)
    )


def _path(simulation: Simulation, bodies: Sequence[Body], times: Array) -> Work[Array]:
    state, rows = simulation.first_state(), [simulation.row(body) for body in bodies]
    positions = np.empty((len(bodies), len(times), 3))
    for i, time in enumerate(times.tolist()):
        while not simulation.advance(state, time, _STEPS_PER_PAUSE):
            yield
        for failure in simulation.failures(state, time):
            raise SimulationError(str(failure))
        positions[:, i] = simulation.observe(state, time).position[rows]
        yield
    return positions


def paths(
    variants: Sequence[tuple[Scene, Body]], times: Array, simulation: Callable[[Scene], Simulation]
) -> Work[Array]:
    """The positions (variants, times, 3) of one body in each variant.

    NumPy steps separate rigs side by side for little more than the cost of one.
    """
    scenes, bodies = [rigs_of(s, [body]) for s, body in variants], [body for _, body in variants]
    if _can_share(scenes):
        items = [item for scene in scenes for item in items_of(scene) if item is not WORLD]
        return (yield from _path(simulation(_with_items(scenes[0], items, scenes)), bodies, times))
    found = []
    for scene, body in zip(scenes, bodies, strict=True):
        found.append((yield from _path(simulation(scene), [body], times)))
    return np.concatenate(found)
