"""Bodies that rest on colliders. Small motion does not overcome friction, so they are held."""

from typing import NamedTuple

import numpy as np

from ..contact.proximity import Proximity
from ..errors import SceneError
from ..kernels.primitives import Array
from ..model.contact_packing import pack_shapes
from ..model.islands import partition
from ..model.packing import pack
from ..runners.simulation import Simulation
from ..scene.description import Anchor, Body
from ..scene.scene import Scene, items_of
from ..steppers.precise.error_control import DEFAULT_TOLERANCE
from .runs import rigs_of

_TOUCHING = 2e-3  # of a body's radius


class Resting(NamedTuple):
    poses: dict[Body, Array]  # of every body in a rig that can collide, once it has settled
    supports: dict[Body, set[Anchor]]  # for each held body, the colliders that it lies on


def _settled(scene: Scene, nodes: list[Body | Anchor]) -> Array:
    """Their poses (nodes, 7), as Settle finds them."""
    settling = rigs_of(scene, [node for node in nodes if isinstance(node, Body)])
    settling.settle = True
    simulation = Simulation(settling, backend="numpy")
    state = simulation.first_state()
    for failure in simulation.failures(state, np.inf):
        raise SceneError(
            f"{failure.culprit} does not come to rest among the colliders. Hold it with a spring "
            "or a joint, or take away what drives it."
        )
    seen, rows = simulation.observe(state, 0.0), list(map(simulation.row, nodes))
    return np.hstack([seen.position[rows], seen.orientation[rows]])


def settle_on_colliders(scene: Scene) -> Resting:
    """A body is held if it touches a collider, or a body that is held."""
    is_solid = (isinstance(item, Anchor) and item.shape is not None for item in items_of(scene))
    together = partition(scene).together if any(is_solid) else None
    if together is None:
        return Resting({}, {})
    layout = pack(scene, DEFAULT_TOLERANCE, 0.0, [together])[1]
    nodes: list[Body | Anchor] = [*layout.bodies, *layout.anchors]
    poses, proximity = _settled(scene, nodes), Proximity(layout, pack_shapes(layout))
    is_body = np.arange(len(nodes)) < len(layout.bodies)
    reach = _TOUCHING * np.where(is_body, np.maximum(proximity.radius, proximity.thickness), 0.0)
    gaps = proximity.gaps(poses.T, np.nan_to_num(reach, posinf=0.0), is_body)
    touching: dict[int, set[int]] = {}
    for a, b in zip(gaps.a.tolist(), gaps.b.tolist(), strict=True):
        touching.setdefault(a, set()).add(b)
        touching.setdefault(b, set()).add(a)
    supports: dict[Body, set[Anchor]] = {}
    for first, anchor in enumerate(layout.anchors, len(layout.bodies)):
        carried = [first]
        for node in carried:
            for other in touching.get(node, ()):
                if is_body[other] and anchor not in supports.setdefault(
                    layout.bodies[other], set()
                ):
                    supports[layout.bodies[other]].add(anchor)
                    carried.append(other)
    return Resting(dict(zip(layout.bodies, poses, strict=False)), supports)
