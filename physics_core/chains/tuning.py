"""From a chain's typed frequency and damping ratio to its springs and dampers."""

from typing import NamedTuple

import numpy as np

from .animation import Local
from .rotations import Floats, apply, dots
from .skeleton import Build, Skeleton

_SWEEPS = 24
_SLOWEST = 1e-3  # Hz: a limp chain keeps a trace of spring, which holds its twist
_NUDGE = np.array([0.8, 0.1, 0.6])  # has a part in every bending mode


def unit_springs(skeleton: Skeleton, build: Build, pose: Local) -> Floats:
    """Each joint's stiffness for which its chain's slowest mode has 1 rad/s, in this pose.

    It is found by power iteration on K⁻¹·M. Chains of one tree take turns, with the others rigid.
    """
    chain, beam, mass = skeleton.chain, build.beam[:, None], build.mass[:, None]
    placed = skeleton.place(pose.turns, pose.offsets, np.zeros((skeleton.count, 3)))
    heads, rods = placed.heads, placed.turns[:, :, 1] * pose.lengths[:, None]
    centres = heads + rods / 2

    def inertia_times(spins: Floats) -> Floats:
        sums = skeleton.from_root(np.hstack([spins, np.cross(heads, spins)]))
        linear = mass * (sums[:, 3:] + np.cross(sums[:, :3], centres))
        angular = np.cross(centres, linear) + mass / 12 * np.cross(
            rods, np.cross(sums[:, :3], rods)
        )
        sums = skeleton.from_tips(np.hstack([angular, linear]))
        return sums[:, :3] - np.cross(heads, sums[:, 3:])

    springs, nesting = np.zeros(skeleton.count), skeleton.from_root(skeleton.begins_chain * 1)
    for rank in range(1, nesting.max() + 1):
        is_free = (nesting == rank)[:, None]
        spins, quotient = apply(placed.turns, _NUDGE) * is_free / beam, springs
        for _ in range(_SWEEPS):
            spins /= np.sqrt(np.bincount(chain, dots(spins, beam * spins)) + 1e-300)[chain, None]
            torques = inertia_times(spins) * is_free
            known, quotient = quotient, np.bincount(chain, dots(spins, torques))[chain]
            if (np.abs(quotient - known) <= 1e-5 * quotient).all():
                break
            spins = torques / beam
        springs += quotient * build.beam
    return springs


class Tuning(NamedTuple):
    """Factors on the unit springs, for stiffness and for damping, and a factor on the inertia."""

    stiffness: Floats
    damping: Floats
    inertia: Floats


def matched(frequency: Floats, damping_ratio: Floats, step: float) -> Tuning:
    """What makes BDF2 at this step ring exactly as typed, and leaves the sag under a load exact.

    A mode exp(λ·t) is stepped exactly if the equation has the root (3 − 4/z + 1/z²)/2h, with
    z = exp(λ·h). Damping beyond the critical is left as it is.
    """
    rate, ratio = 2 * np.pi * np.maximum(frequency, _SLOWEST), np.clip(damping_ratio, 0.0, 1.0)
    back = -np.expm1(-step * rate * (1j * np.sqrt(1 - ratio**2) - ratio))
    root = (back + back**2 / 2) / step
    inertia = (rate / np.abs(root)) ** 2
    damping = np.maximum(-2 * root.real * inertia, 0.0) + 2 * rate * (damping_ratio - ratio)
    return Tuning(rate**2, damping, inertia)
