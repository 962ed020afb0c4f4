"""Bodies that rest on colliders. Small motion does not overcome friction, so they are held."""

from typing import NamedTuple

from ..kernels.primitives import Array
from ..scene.description import Anchor, Body
from ..scene.scene import Scene


class Resting(NamedTuple):
    poses: dict[Body, Array]  # of every body in a rig that can collide, once it has settled
    supports: dict[Body, set[Anchor | Body]]  # for each held body, the colliders under it


def settle_on_colliders(scene: Scene) -> Resting:
    return Resting({}, {})
