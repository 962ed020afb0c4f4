"""Stiffness and damping matrices, by central differences of the engine's own forces.

The rows' forces are held at their values while their Jacobians turn, which gives the geometric
stiffness. Bodies that share no neighbour are nudged together (Curtis, Powell and Reid's colouring),
so the number of readings does not grow with the rig.
"""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from .probe import Probe, moved

_MOST_NEIGHBOURS = 30  # a body with more is a hub, which would give each neighbour its own colour
_NUDGE = 1e-6  # of the rig's size, when that is also its distance from the origin
_SPEED = 1e-6  # of the rig's size, each second


class Slope(NamedTuple):
    resistance: Array  # (bodies, 6): minus the change of the net wrench
    length: Array  # (links,)


class _Colour(NamedTuple):
    bodies: list[int]
    feeling: Array  # the bodies whose wrench changes,
    cause: Array  # and the nudged body that each of them feels


def _colours(neighbours: list[set[int]], hubs: set[int], movable: Iterable[int]) -> list[_Colour]:
    colour_of: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    for body in movable:
        near = set() if body in hubs else neighbours[body] - hubs
        taken = {colour_of.get(far) for other in near for far in neighbours[other]}
        colour_of[body] = ~body if body in hubs else next(c for c in count() if c not in taken)
        members.setdefault(colour_of[body], []).append(body)
    colours = []
    for bodies in members.values():
        pairs = [(o, b) for b in bodies for o in neighbours[b] if b in hubs or o not in hubs]
        colours.append(_Colour(bodies, *np.array(pairs).T))
    return colours


class Derivatives:
    """Matrices have six rows and columns for each body: its shift, then its turn."""

    def __init__(self, probe: Probe) -> None:
        self._probe, bodies = probe, len(probe.bodies)
        neighbours = [{body} for body in range(bodies)]
        for group in {tuple(node for node in one if node < bodies) for one in probe.groups()}:
            for body in group:
                neighbours[body].update(group)
        self._hubs = {b for b in range(bodies) if len(neighbours[b]) > _MOST_NEIGHBOURS}
        movable = np.flatnonzero(probe.movable.any(axis=1)).tolist()
        self._colours = _colours(neighbours, self._hubs, movable)

    def _nudges(self, pose: Array, of_velocity: bool) -> Array:
        """(nodes, 6). Far from the origin, rounding calls for a longer nudge."""
        probe = self._probe
        extent = np.zeros(probe.rig.max() + 1)
        np.maximum.at(extent, probe.rig, np.abs(pose[:, :3]).max(axis=1))
        share = _SPEED if of_velocity else _NUDGE * np.cbrt(1 + extent[probe.rig] / probe.size)
        return np.repeat(np.column_stack([share * probe.size, share + 0 * probe.size]), 3, axis=1)

    def _change(self, pose: Array, forces: Array, step: Array, of_velocity: bool) -> Slope:
        probe = self._probe
        if of_velocity:
            ahead, behind = probe.read(pose, step), probe.read(pose, -step)
        else:
            ahead, behind = probe.read(moved(pose, step)), probe.read(moved(pose, -step))
        resistance = probe.net(behind, forces) - probe.net(ahead, forces)
        return Slope(resistance / 2, (ahead.length - behind.length) / 2)

    def along(self, pose: Array, forces: Array, motion: Array, of_velocity: bool) -> Slope:
        """For one motion (nodes, 6), in which anchors may take part."""
        probe = self._probe
        in_rig = np.isin(probe.rig, probe.rig[: len(probe.bodies)])  # a lone anchor has no size
        share = 1 / (np.abs(motion / self._nudges(pose, of_velocity))[in_rig].max() or 1.0)
        change = self._change(pose, forces, share * motion, of_velocity)
        return Slope(change.resistance / share, change.length / share)

    def matrix(self, pose: Array, forces: Array, of_velocity: bool = False) -> tuple[Array, Array]:
        """The stiffness or the damping, and the gradient (arms, 6·bodies) of each series arm."""
        probe, nudges = self._probe, self._nudges(pose, of_velocity)
        bodies, arms = len(probe.bodies), probe.arms.links
        matrix, gradients = np.zeros((bodies, 6, bodies, 6)), np.zeros((len(arms), bodies, 6))
        for colour in self._colours:
            arm, end = np.nonzero(np.isin(probe.link_ends[arms], colour.bodies))
            held = probe.link_ends[arms[arm], end]
            for axis in range(6) if of_velocity else probe.posed_axes():
                step = np.zeros_like(nudges)
                step[colour.bodies, axis] = nudges[colour.bodies, axis]
                change = self._change(pose, forces, step, of_velocity)
                felt = change.resistance[colour.feeling] / nudges[colour.cause, axis, None]
                matrix[colour.feeling, :, colour.cause, axis] = felt
                gradients[arm, held, axis] = change.length[arms[arm]] / nudges[held, axis]
        others = np.setdiff1d(np.arange(bodies), list(self._hubs))
        for hub in self._hubs:  # what acts between two bodies is symmetric
            matrix[hub][:, others] = matrix[others, :, hub].transpose(2, 0, 1)
        return matrix.reshape(6 * bodies, -1), gradients.reshape(len(arms), 6 * bodies)
