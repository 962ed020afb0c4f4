"""How a rigid body turns."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Quaternion, Real, Vector, any_of, law, where
from .vectors import (
    TINY,
    add,
    conjugate,
    dot,
    has_length,
    magnitude,
    multiply,
    norm,
    rescale,
    rotate,
    scale,
    turn_about,
    turn_by,
    vector_part,
)


class Inertia(NamedTuple):
    """The inverse tensor in body axes: J⁻¹ = mean·1 + slim_gain·s·sᵀ + wide_gain·w·wᵀ.

    `mean` is the inverse of the middle principal moment; s and w are the axes of the least and
    the greatest. Each term alone is a steady turn about one axis, which `coast` relies on.
    """

    mean: Real
    slim_axis: Vector
    slim_gain: Real
    wide_axis: Vector
    wide_gain: Real


@law
def _axis_spin(orientation: Quaternion, momentum: Vector, axis: Vector, gain: Real) -> Vector:
    world_axis = rotate(orientation, axis)
    return scale(world_axis, gain * dot(world_axis, momentum))


@law
def spin_of(orientation: Quaternion, momentum: Vector, inertia: Inertia) -> Vector:
    """ω = J⁻¹·L, both in world axes."""
    spin = scale(momentum, inertia.mean)
    if not has_length(momentum):
        return spin
    if any_of(inertia.slim_gain):
        spin = add(spin, _axis_spin(orientation, momentum, inertia.slim_axis, inertia.slim_gain))
    if any_of(inertia.wide_gain):
        spin = add(spin, _axis_spin(orientation, momentum, inertia.wide_axis, inertia.wide_gain))
    return spin


@law
def momentum_of(orientation: Quaternion, spin: Vector, inertia: Inertia) -> Vector:
    """L = J·ω. J has the same form as its inverse."""
    middle = 1.0 / inertia.mean
    slim = 1.0 / (inertia.mean + inertia.slim_gain) - middle
    wide = 1.0 / (inertia.mean + inertia.wide_gain) - middle
    return spin_of(
        orientation, spin, Inertia(middle, inertia.slim_axis, slim, inertia.wide_axis, wide)
    )


@law
def orientation_rate(orientation: Quaternion, spin: Vector) -> Quaternion:
    """dq/dt = ½·ω·q."""
    (w, x, y, z), (a, b, c) = orientation, scale(spin, 0.5)
    return (
        -(a * x + b * y + c * z),
        a * w + b * z - c * y,
        b * w - a * z + c * x,
        a * y - b * x + c * w,
    )


@law
def spin_from_rate(orientation: Quaternion, rate: Quaternion) -> Vector:
    """ω = 2·(dq/dt)·q* / |q|², which holds for a quaternion of any length."""
    size = magnitude(orientation)
    doubled = rescale(multiply(rate, conjugate(orientation)), 2.0 / (size * size + TINY))
    return vector_part(doubled)


@law
def spin_between(start: Quaternion, end: Quaternion, step: Real) -> Vector:
    """The steady spin that turns one orientation into another, the short way."""
    turn = multiply(end, conjugate(start))
    sine = norm(vector_part(turn)) + TINY
    angle = 2.0 * np.arctan2(sine, abs(turn[0]))
    return scale(vector_part(turn), where(turn[0] < 0.0, -angle, angle) / (sine * step))


@law
def _turn_about(orientation: Quaternion, momentum: Vector, axis: Vector, gain: Real) -> Quaternion:
    if not any_of(gain):
        return orientation
    own = turn_about(axis, gain * dot(rotate(orientation, axis), momentum))
    return multiply(orientation, own)


@law
def coast(orientation: Quaternion, momentum: Vector, inertia: Inertia, step: Real) -> Quaternion:
    """The orientation after `step` seconds without torque.

    Taking the three terms of J⁻¹ in turn is symplectic, so a tumbling body's energy does not
    drift. It is exact for a body with two equal moments, and for spin about a principal axis.
    """
    half = 0.5 * step * inertia.wide_gain
    turned = _turn_about(orientation, momentum, inertia.wide_axis, half)
    turned = _turn_about(turned, momentum, inertia.slim_axis, step * inertia.slim_gain)
    turned = _turn_about(turned, momentum, inertia.wide_axis, half)
    return multiply(turn_by(scale(momentum, step * inertia.mean)), turned)
