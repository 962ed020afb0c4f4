"""The pose at which a rig's forces balance, to rounding: Newton's method in a trust region.

It goes downhill from the start pose, but keeps a balance that it starts on, even an unstable one.
Coordinates are scaled by `scales`, so that all have the unit √kg·m. A turn counts by the width
of the whole rig, which it may swing: the rows then bear what they would at rest, not in a fall.
"""

from typing import NamedTuple

import numpy as np

from ..errors import SceneError
from ..kernels.primitives import Array
from .algebra import Freedoms, coupling, independent_sets
from .derivatives import Derivatives
from .probe import Probe, Reading, moved

_MOST_STEPS = 1500
_PATIENCE = 100  # steps: a geared wheel may need many turns, so it goes on while the load falls
_FARTHEST = 1e7  # times the rig's size: a body that gets here is falling for ever
_WIDEST_TURN = 0.5  # radians in one step
_BALANCED = 1e-12  # of the greatest load
_ROUNDING = 4e-15  # of a coordinate
_POISED = 1e-5  # of the rig's size: this near to an unstable balance, the rig was meant to be on it
_SHUT = 1e-9  # of the rig's size


class Rest(NamedTuple):
    pose: Array  # (nodes, 7)
    forces: Array  # of the rows
    engaged: Array  # which rows hold
    jacobian: Array  # (rows, nodes, 6)
    stiffness: Array
    arm_gradients: Array
    parts: list["Part"]


class Part(NamedTuple):
    """Coordinates that rows tie together."""

    coordinates: Array
    rows: Array
    freedoms: Freedoms


class _Bearing(NamedTuple):
    forces: Array
    engaged: Array
    closing: Array  # the scaled motion that shuts the engaged rows
    parts: list[Part]


def scales(probe: Probe) -> Array:
    """For each coordinate, what a scaled one is in metres or radians; 0 if it cannot move."""
    lengths = np.ones((len(probe.bodies), 6))
    lengths[:, 3:] = probe.span[:, None]
    return (probe.movable / (np.sqrt(probe.mass)[:, None] * lengths)).ravel()


def _parts(jacobian: Array, engaged: Array) -> list[Part]:
    rows, tied = np.flatnonzero(engaged), np.flatnonzero(jacobian[engaged].any(axis=0))
    held, parts = jacobian[np.ix_(rows, tied)], []
    for own in independent_sets(coupling(held, np.eye(len(tied), dtype=bool))):
        used = held[:, own].any(axis=1)
        parts.append(Part(tied[own], rows[used], Freedoms(held[np.ix_(used, own)])))
    return parts


def free_motions(parts: list[Part], scale: Array) -> Array:
    """An orthonormal basis (coordinates, freedoms) of all that the rows and the locks allow."""
    loose = scale > 0
    for part in parts:
        loose[part.coordinates] = False
    first = np.count_nonzero(loose)
    basis = np.zeros((len(scale), first + sum(part.freedoms.basis.shape[1] for part in parts)))
    basis[loose, np.arange(first)] = 1.0
    for part in parts:
        stop = first + part.freedoms.basis.shape[1]
        basis[part.coordinates, first:stop], first = part.freedoms.basis, stop
    return basis


def scaled_rows(jacobian: Array, scale: Array) -> Array:
    """Without entries that are only rounding, which would tie what is independent."""
    whole = jacobian.reshape(len(jacobian), 6 * jacobian.shape[1])
    rows = whole[:, : len(scale)]
    return np.where(np.abs(rows) > 1e-14 * np.abs(whole).max(axis=1)[:, None], rows * scale, 0.0)


def _bear(probe: Probe, reading: Reading, jacobian: Array, scale: Array, spent: Array) -> _Bearing:
    """A row whose force would pass a bound lets go, and stays at that bound.

    `spent` has those bounds from the last step. A servo pulls with its own until it is on target.
    """
    one_sided, shut = (probe.least == 0) & (probe.most > 0), _SHUT * probe.size.max()
    engaged = jacobian.any(axis=1) & (probe.most > 0) & (~one_sided | (reading.gap < shut))
    lagging = spent * reading.gap < -shut * np.abs(spent)
    forces, engaged = spent * lagging, engaged & ~lagging
    while True:
        forces[engaged], closing = 0.0, np.zeros(len(scale))
        load, parts = probe.net(reading, forces).ravel() * scale, _parts(jacobian, engaged)
        for own, rows, freedoms in parts:
            closing[own], forces[rows] = freedoms.solve(reading.gap[rows], load[own])
        idle = np.abs(forces) <= 1e-9 * np.abs(forces).max(initial=0.0)
        bounded = np.clip(forces, probe.least, probe.most)
        gives = engaged & np.where(one_sided & idle, reading.gap > -shut, bounded != forces)
        if not gives.any():
            return _Bearing(forces, engaged, closing, parts)
        forces, engaged = bounded, engaged & ~gives


def _step(stiffness: Array, load: Array, basis: Array, reach: Array, poised: float) -> Array:
    """Newton's step among the freedoms, bent towards the load until it is within reach."""
    shift = 1e-13 * np.abs(stiffness).max() + 1e-4 * np.abs(basis @ load / reach).max()
    unit, even = np.eye(len(load)), (stiffness + stiffness.T) / 2
    try:
        np.linalg.cholesky(even + shift * unit)
    except np.linalg.LinAlgError:  # along an unstable direction, Newton would climb
        curvatures, directions = np.linalg.eigh(even)
        stays = np.abs(directions.T @ load) < -curvatures * poised
        stiffness = directions * np.where(stays, curvatures, np.abs(curvatures)) @ directions.T
    step, excess = load, 1.0
    for _ in range(5):
        step = np.linalg.solve(stiffness + shift * unit, load)
        excess = np.abs(basis @ step / reach).max()
        if excess < 1.5:
            break
        shift += (excess - 1) * abs(step @ load) / (step @ step)
    return basis @ step / max(excess, 1.0)


def find_rest(probe: Probe, derivatives: Derivatives) -> Rest:
    bodies, pose, scale = len(probe.bodies), probe.start.copy(), scales(probe)
    rig, size = np.repeat(probe.rig[:bodies], 6), np.repeat(probe.span, 6)
    unit = np.repeat(np.sqrt(probe.mass), 6) * size  # the rig's size, or one radian
    widest = np.tile([np.inf] * 3 + [_WIDEST_TURN] * 3, bodies)
    reaches, last = np.full(probe.rig.max() + 1, 0.5), np.zeros(6 * bodies)
    greatest, step = np.zeros(len(reaches)), last
    spent, unborne = np.zeros(len(probe.most)), np.inf
    for count in range(_MOST_STEPS):
        reading = probe.keep(pose)
        jacobian = probe.jacobian(reading)
        rows = scaled_rows(jacobian, scale)
        forces, engaged, closing, parts = _bear(probe, reading, rows, scale, spent)
        spent = forces * ~engaged
        stiffness, gradients = derivatives.matrix(pose, forces)
        scaled, basis = stiffness * np.outer(scale, scale), free_motions(parts, scale)
        np.maximum.at(greatest, rig, np.abs(reading.wrench.ravel() * scale))
        blur = unit * _ROUNDING * (1 + np.repeat(np.abs(pose[:bodies, :3]).max(axis=1), 6) / size)
        noise = _BALANCED * greatest[rig] + np.abs(scaled) @ blur
        load = basis.T @ (probe.net(reading, forces).ravel() * scale - scaled @ closing)
        unbalanced = np.abs(load) > np.abs(basis.T) @ noise
        if not unbalanced.any() and (np.abs(closing) <= _SHUT * unit + 1e3 * blur).all():
            return Rest(pose, forces, engaged, jacobian, stiffness, gradients, parts)
        if count % _PATIENCE == 0:
            before, unborne = unborne, float(np.linalg.norm(load))
            if abs(unborne - before) <= 1e-3 * unborne or (count > _PATIENCE and unborne > before):
                break
        reduced = basis.T @ scaled @ basis if parts else scaled[np.ix_(scale > 0, scale > 0)]
        reach = unit * np.minimum(reaches[rig], widest)
        step = closing / max(np.abs(closing / (unit * _WIDEST_TURN)).max(), 1.0)
        for own in independent_sets((reduced != 0) | (reduced.T != 0)):
            if unbalanced[own].any():
                poised = _POISED * unit[basis[:, own].any(axis=1)].min()
                step += _step(reduced[np.ix_(own, own)], load[own], basis[:, own], reach, poised)
        pose[:bodies] = moved(pose[:bodies], (step * scale).reshape(-1, 6))
        reaches = _next_reaches(reaches, rig, step / unit, last / unit)
        last = step
        if not np.abs(pose[:, :3] - probe.start[:, :3]).max() < _FARTHEST * size.max():
            break
    restless = probe.bodies[int(np.nan_to_num(np.abs(step / unit), nan=np.inf).argmax()) // 6]
    raise SceneError(
        f"{restless} has no rest pose: its forces never balance. Hold it with a spring, a joint "
        "or a lock, or take away what drives it."
    )


def _next_reaches(reaches: Array, rig: Array, step: Array, last: Array) -> Array:
    """A rig that turns back has overshot. One that goes on as far as it may can go farther."""
    taken = np.zeros(len(reaches))
    np.maximum.at(taken, rig, np.abs(step))
    onward, now, before = (
        np.bincount(rig, a * b, len(reaches)) for a, b in ((step, last), (step, step), (last, last))
    )
    turned_back = (onward < -0.5 * np.sqrt(now * before)) & (now > 0.25 * before)
    return np.where(turned_back, 0.5 * taken, np.maximum(reaches, 2 * taken))
