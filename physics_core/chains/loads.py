"""The bodies that hang from chains. Bones feel each rig of them as a mass where it is hung."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ..model.islands import Island, split
from ..scene.description import Anchor, Link
from ..scene.joints import Joint
from ..scene.scene import Scene
from ..scene.track import Track
from .rotations import Floats, Indices
from .signals import Signals


class Load(NamedTuple):
    """A point mass on a bone's axis, under the whole of the scene's gravity."""

    bone: int
    along: float  # 0 at the head and 1 at the tail
    mass: float
    since: float = 0.0  # seconds


def _always_holds(link: Link) -> bool:
    return link.enabled == 1.0 and link.break_force is None and link.break_stretch is None


def _hooks_of(rig: Island, hooks: Mapping[Anchor, Load]) -> list[Load]:
    """Nothing, unless they bear the rig's whole weight for good."""
    is_limp = all(body.follow_frequency is None for body in rig.bodies)
    hangs = is_limp and all(map(_always_holds, rig.links)) and hooks.keys() >= rig.anchors.keys()
    return [hooks[anchor] for anchor in rig.anchors] if hangs else []


def loads_in(scene: Scene, hooks: Mapping[Anchor, Load]) -> Iterator[Load]:
    """`hooks` are the anchors on bones, each with the load that one kilogram makes there."""
    for rig in split(scene) if hooks else ():
        mass, own = sum(body.mass for body in rig.bodies), _hooks_of(rig, hooks)
        since = max((body.release_time or 0.0 for body in rig.bodies), default=0.0)
        for hook in own if mass else ():
            yield hook._replace(mass=hook.mass * mass / len(own), since=since)


def _starts(anchors: Collection[Anchor]) -> dict[Anchor, Floats]:
    places = Signals([anchor.position for anchor in anchors], 3).at(np.zeros(1))[0]
    return dict(zip(anchors, places, strict=True))


@contextmanager
def rehanging(scene: Scene, hooks: Collection[Anchor]) -> Iterator[None]:
    """Rigs that hang from hooks alone move with them, when these are given another start.

    Rest lengths and joints count from the start, so a chain that starts bent would spoil them.
    """
    before = _starts(hooks)
    yield
    after = _starts(hooks)
    for rig in split(scene):
        is_free = not any(isinstance(body.position, Track) for body in rig.bodies)
        if is_free and rig.anchors and before.keys() >= rig.anchors.keys():
            shift = np.mean([after[hook] - before[hook] for hook in rig.anchors], axis=0)
            for body in rig.bodies:
                body.position = tuple((shift + body.position).tolist())
            for joint in rig.joints:
                if isinstance(joint, Joint) and joint.point is not None:
                    joint.point = tuple((shift + joint.point).tolist())


class Burden(NamedTuple):
    """The loads of one step."""

    bone: Indices
    beyond: Floats  # (loads, 1): from the bone's centre, in its lengths
    mass: Floats  # (loads, 1)
    gravity: Floats  # (loads, 3): what they feel besides their bones' own acceleration

    @classmethod
    def of(cls, loads: Sequence[Load], time: float, gravities: Floats) -> "Burden":
        """`gravities` has a row for each bone."""
        bone, (_, along, mass, since) = [load.bone for load in loads], np.array(loads).T[..., None]
        return cls(np.array(bone), along - 0.5, mass * (time >= since), gravities[bone])
