"""Natural frequencies, damping ratios and mode shapes."""

import math

import numpy as np

from ..kernels.primitives import Array
from ..scene.scene import Scene
from .linear import Block, Linearised, SmallMotion
from .probe import SeriesArms

_FREE = 1e-9  # of the stiffness around the bodies that a mode moves: the error of the differences
_EQUAL = 1e-7  # modes this near in frequency may be mixed at will
_SYMMETRIC = 1e-6


class Modes(SmallMotion):
    """One mode for each freedom, in rising order. Each shape has a modal mass of 1.

    `frequencies` are undamped, in Hz. A free mode has 0. An unstable one, which grows as e^(σt),
    has −σ/2π. Both have a damping ratio of 0.
    """

    def __init__(self, linear: Linearised) -> None:
        stiffness, arms = linear.rest.stiffness, linear.probe.arms
        count = len(linear.probe.bodies)
        own = np.abs(stiffness).reshape(count, 6, count, 6)[np.arange(count), :, np.arange(count)]
        size = linear.probe.size[:count]
        shifting, turning = own[:, :3, :3].max(axis=(1, 2)), own[:, 3:, 3:].max(axis=(1, 2))
        loads = np.linalg.norm(linear.probe.read(linear.rest.pose).wrench[:, :3], axis=1)
        around = np.column_stack([shifting + loads / size, turning + loads * size])
        noise = _FREE * np.repeat(around, 3, axis=1).ravel()
        found = [_modes_of(block, arms, noise) for block in linear.blocks]
        empty = np.zeros(0), np.zeros(0), np.zeros((0, 6 * count))
        rates, ratios, shapes = map(np.concatenate, zip(empty, *found, strict=True))
        order = np.argsort(rates, kind="stable")
        largest = shapes[np.arange(len(shapes)), np.abs(shapes).argmax(axis=1)]
        super().__init__(linear, (shapes * np.sign(largest)[:, None])[order])
        self.frequencies: Array = rates[order] / math.tau
        self.damping_ratios: Array = ratios[order]


def _diagonal(shapes: Array, matrix: Array) -> Array:
    return np.einsum("ij,ij->j", shapes, matrix @ shapes)


def _eigenpairs(matrix: Array) -> tuple[Array, Array]:
    roots, vectors = np.linalg.eig(matrix)
    return roots + 0j, vectors + 0j


def _modes_of(block: Block, arms: SeriesArms, noise: Array) -> tuple[Array, Array, Array]:
    """Signed rates in rad/s, damping ratios, and shapes (modes, 6·bodies)."""
    stiffness = block.stiffness + block.arms.T * arms.stiffness @ block.arms
    to_modal = np.linalg.inv(np.linalg.cholesky(block.mass)).T
    if not stiffness.any():
        return np.zeros(len(stiffness)), np.zeros(len(stiffness)), (block.basis @ to_modal).T
    modal = to_modal.T @ stiffness @ to_modal
    if np.abs(modal - modal.T).max() <= _SYMMETRIC * np.abs(modal).max():
        squares, shapes = np.linalg.eigh(modal + modal.T)
        shapes = _unmixed(squares, to_modal @ shapes, block.damping)
        squares, flutter = _diagonal(shapes, stiffness), 0.0  # more exact, for the slow ones
    else:  # a force that turns with its body can feed a swing
        roots, shapes = _eigenpairs(modal)
        shapes = np.where(roots.imag < 0, shapes.imag, shapes.real)
        shapes = to_modal @ (shapes / np.linalg.norm(shapes, axis=0))
        squares, flutter = roots.real, np.abs(np.sqrt(roots).imag) * (roots.imag != 0)
    whole = block.basis @ shapes
    floor = noise @ whole**2 + _FREE * arms.stiffness @ (np.abs(block.arms) @ np.abs(shapes)) ** 2
    rates = np.sign(squares) * np.sqrt(np.abs(squares)) * (np.abs(squares) > floor)
    rates = np.where(flutter > np.sqrt(floor), -flutter, rates)
    swings, ratios = rates > 0, np.zeros(len(rates))
    damping = _diagonal(shapes, block.damping)[swings]
    shares = (block.arms @ shapes[:, swings]).T ** 2 * arms.stiffness
    rates[swings], ratios[swings] = _relaxed(rates[swings], damping, shares, arms.relaxation)
    return rates, ratios, whole.T


def _unmixed(squares: Array, shapes: Array, damping: Array) -> Array:
    """Of all mixes of modes with one frequency, the dampers pick those that decay on their own."""
    starts = np.flatnonzero(np.diff(squares) > _EQUAL * np.abs(squares[1:])) + 1
    for same in np.split(np.arange(len(squares)), starts):
        if len(same) > 1:
            own = shapes[:, same]
            shapes[:, same] = own @ np.linalg.eigh(own.T @ damping @ own)[1]
    return shapes


def _relaxed(rates: Array, damping: Array, shares: Array, relaxation: Array) -> tuple[Array, Array]:
    """Each mode's rate and damping ratio, given its rate while dampers in series are locked.

    With each arm's share a of the stiffness and its relaxation r, the mode's pole s solves
    s² + c·s + ω² − Σ a·r/(s + r) = 0. One that does not swing keeps the locked rate.
    """
    ratios = (damping + shares @ relaxation / rates**2) / (2 * rates)
    if not shares.any():
        return rates, ratios
    pole, change = 1j * rates, rates
    with np.errstate(all="ignore"):
        for _ in range(60):
            lags = relaxation / (pole[:, None] + relaxation)
            value = pole**2 + damping * pole + rates**2 - (shares * lags).sum(axis=1)
            change = value / (2 * pole + damping + (shares * lags**2 / relaxation).sum(axis=1))
            pole = pole - change
        size = np.abs(pole)
        swings = (np.abs(change) < 1e-9 * size) & (np.abs(pole.imag) > 1e-6 * size)
        return np.where(swings, size, rates), np.where(swings, -pole.real / size, ratios)


def modes(scene: Scene) -> Modes:
    """Small motion about the rest pose, with every track held at its value at time 0."""
    return Modes(Linearised("modes", scene))
