"""Small motion about the rest pose: M·x″ + C·x′ + K·x = f, among the motions that rows allow."""

from typing import NamedTuple

import numpy as np

from ..errors import SceneError
from ..kernels.primitives import Array
from ..scene import checks
from ..scene.description import Anchor, Body
from ..scene.scene import Scene, items_of
from .algebra import independent_sets
from .derivatives import Derivatives
from .probe import Probe
from .rest import find_rest, free_motions, scales
from .resting import settle_on_colliders

MOST_BODIES = 500


class Block(NamedTuple):
    """Freedoms that move independently of all others."""

    basis: Array  # (6·bodies, freedoms), in metres and radians
    arms: Array  # (series arms, freedoms): how much each is stretched
    mass: Array
    damping: Array
    stiffness: Array


class Linearised:
    """The whole matrices have six coordinates for each body: its shift, then its turn."""

    def __init__(self, caller: str, scene: Scene) -> None:
        if not isinstance(scene, Scene):
            checks.refuse(caller, "scene", "a Scene", scene)
        count = sum(isinstance(item, Body) for item in items_of(scene))
        if not 0 < count <= MOST_BODIES:
            raise SceneError(
                f"The scene has {count:,} bodies, and from 1 to {MOST_BODIES} can be analysed. "
                "Analyse one rig at a time."
            )
        scene.check()
        self.resting = settle_on_colliders(scene)
        self.probe = probe = Probe(scene, set(self.resting.supports))
        for n, body in enumerate(probe.bodies):
            probe.start[n] = self.resting.poses.get(body, probe.start[n])
        self.derivatives = Derivatives(probe)
        with np.errstate(all="ignore"):
            self.rest = rest = find_rest(probe, self.derivatives)
            self.damping = self.derivatives.matrix(rest.pose, rest.forces, of_velocity=True)[0]
        mass, bodies = np.zeros((count, 6, count, 6)), np.arange(count)
        mass[bodies, :, bodies] = probe.mass_matrices(rest.pose)
        self.mass = mass.reshape(6 * count, -1)
        self.blocks = self._blocks()

    def _blocks(self) -> list[Block]:
        scale, rest = scales(self.probe), self.rest
        basis, whole = (
            free_motions(rest.parts, scale) * scale[:, None],
            (self.mass, self.damping, rest.stiffness),
        )
        if rest.parts:
            matrices = [basis.T @ matrix @ basis for matrix in whole]
        else:
            matrices = [(m * np.outer(scale, scale))[np.ix_(scale > 0, scale > 0)] for m in whole]
        arms = rest.arm_gradients @ basis
        coupled = np.logical_or.reduce([matrix != 0 for matrix in (*matrices, arms.T @ arms)])
        return [
            Block(basis[:, own], arms[:, own], *(matrix[np.ix_(own, own)] for matrix in matrices))
            for own in independent_sets(coupled | coupled.T)
        ]


class SmallMotion:
    """Shifts and turns about the rest pose, in world axes, with a row for each case."""

    def __init__(self, linear: Linearised, motions: Array) -> None:
        self._numbers = {body: n for n, body in enumerate(linear.probe.bodies)}
        self._motions = motions.reshape(len(motions), len(self._numbers), 6)
        self._poses = dict(zip(linear.probe.nodes, linear.rest.pose, strict=True))
        self.held: list[Body] = list(linear.resting.supports)
        """The bodies that rest on a collider, and so were held where they lie."""

    def _number(self, body: Body) -> int:
        if not isinstance(body, Body):
            checks.refuse(type(self).__name__, "the argument", "a Body", body)
        if body not in self._numbers:
            raise SceneError(f"{body} was not in the scene that was analysed.")
        return self._numbers[body]

    def shift(self, body: Body) -> Array:
        """Of the centre of mass, (rows, 3)."""
        return self._motions[:, self._number(body), :3].copy()

    def turn(self, body: Body) -> Array:
        """As a rotation vector, (rows, 3)."""
        return self._motions[:, self._number(body), 3:].copy()

    def rest_pose(self, body: Body | Anchor) -> Array:
        """The centre of mass, then the orientation as a quaternion."""
        if body not in self._poses:
            raise SceneError(f"{body} was not in the scene that was analysed.")
        return self._poses[body].copy()
