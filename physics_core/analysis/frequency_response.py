"""The steady motion under a force, a torque or a shaking anchor that goes as e^(iωt)."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ..errors import SceneError
from ..kernels.primitives import Array
from ..scene import checks
from ..scene.description import Anchor, Body
from ..scene.scene import Scene
from .linear import Linearised, SmallMotion
from .rest import scales

Triple = Sequence[float] | Array
MOST_NUMBERS = 20_000_000  # frequencies × coordinates
_UNDRIVEN = 1e-12  # of the greatest load


class Response(SmallMotion):
    """Complex amplitudes, with a row for each of `frequencies`. A negative phase is a lag."""

    def __init__(self, linear: Linearised, frequencies: Array, motions: Array) -> None:
        super().__init__(linear, motions)
        self.frequencies = frequencies


class Drive:
    """The load is f₀ + s·f₁ + s²·f₂ at s = iω, besides what the series arms pass on."""

    def __init__(
        self,
        linear: Linearised,
        driven: Body | Anchor,
        force: Triple | None = None,
        torque: Triple | None = None,
        shift: Triple | None = None,
        shaken_too: Collection[Anchor] = (),
    ) -> None:
        self._linear, self._driven, probe = linear, driven, linear.probe
        self._loads = np.zeros((3, 6 * len(probe.bodies)))
        self._carried = np.zeros(6 * len(probe.bodies))  # what the rows make bodies follow
        self._stretches = np.zeros(len(probe.arms.links))
        if isinstance(driven, Anchor) and shift is not None and force is None and torque is None:
            self._shake(
                np.array(checks.components("response", "shift", shift)), {driven, *shaken_too}
            )
        elif isinstance(driven, Body) and shift is None and not (force is None and torque is None):
            if driven not in probe.bodies:
                raise SceneError(f"{driven} was not in the scene that was analysed.")
            wrench = self._loads[0].reshape(-1, 2, 3)[probe.bodies.index(driven)]
            for row, (name, value) in enumerate((("force", force), ("torque", torque))):
                wrench[row] = 0.0 if value is None else checks.components("response", name, value)
        else:
            raise SceneError("response: give a Body a force or a torque, or an Anchor a shift.")
        loaded = [(block, self._loads @ block.basis) for block in linear.blocks]
        sizes = np.abs(self._loads * scales(probe)).max(axis=1, keepdims=True)
        self._blocks = [
            (block, own)
            for block, own in loaded
            if (np.abs(own) > _UNDRIVEN * sizes).any() or (self._stretches @ block.arms).any()
        ]

    def _shake(self, shift: Array, anchors: set[Anchor]) -> None:
        linear, probe, rest = self._linear, self._linear.probe, self._linear.rest
        riding = {body for body, under in linear.resting.supports.items() if under & anchors}
        shaken = np.array([node in anchors or node in riding for node in probe.nodes])
        if not shaken.any():
            raise SceneError(f"{self._driven} was not in the scene that was analysed.")
        motion, scale = np.outer(shaken, [*shift, 0, 0, 0]), scales(probe)
        if not motion.any():
            return
        gaps = np.tensordot(rest.jacobian, motion)
        for own, rows, freedoms in rest.parts:
            self._carried[own] = freedoms.solve(gaps[rows], np.zeros(len(own)))[0] * scale[own]
        motion[: len(probe.bodies)] += self._carried.reshape(-1, 6)
        opened = np.abs(np.tensordot(rest.jacobian, motion))[rest.engaged]
        if opened.max(initial=0.0) > 1e-6 * max(np.abs(gaps).max(initial=0.0), *np.abs(shift)):
            raise SceneError(
                f"{self._driven} cannot shift that way: joints tie it rigidly to something fixed. "
                "Shake it along another axis, or put those joints on the same anchor."
            )
        self._carried = motion[: len(probe.bodies)].ravel()
        posed, moving = (
            linear.derivatives.along(rest.pose, rest.forces, motion, of_velocity)
            for of_velocity in (False, True)
        )
        self._loads[:2] = -posed.resistance.ravel(), -moving.resistance.ravel()
        self._loads[2] = -linear.mass @ self._carried
        self._stretches = posed.length[probe.arms.links]

    def motion(self, frequency: float) -> Array:
        """The complex amplitude of every coordinate."""
        s, arms = 1j * math.tau * frequency, self._linear.probe.arms
        in_series, motion = arms.stiffness * s / (s + arms.relaxation), self._carried + 0j
        for block, loads in self._blocks:
            pulls = block.arms.T * in_series
            matrix = block.stiffness + s * block.damping + s * s * block.mass + pulls @ block.arms
            load = np.array([1, s, s * s]) @ loads - pulls @ self._stretches
            solved = self._solve(matrix, load, frequency)
            motion += block.basis @ solved.real + 1j * (block.basis @ solved.imag)
        return motion

    def _solve(self, matrix: Array, load: Array, frequency: float) -> Array:
        """At 0 Hz free modes make the matrix singular, which is harmless unless they are driven."""
        try:
            if frequency:
                return np.linalg.solve(matrix, load)
            solved = np.linalg.lstsq(matrix, load, rcond=1e-10)[0]
            if np.linalg.norm(matrix @ solved - load) <= 1e-5 * np.linalg.norm(load):
                return solved
        except np.linalg.LinAlgError:
            pass
        raise SceneError(
            f"{self._driven} drives a mode that nothing resists at {frequency:g} Hz, so the motion "
            "has no bound. Leave that frequency out, or add a spring or a damper."
        )

    def sweep(self, frequencies: Array) -> Iterator[Array]:
        if len(frequencies) * len(self._carried) > MOST_NUMBERS:
            most = MOST_NUMBERS // len(self._carried)
            checks.refuse("response", "frequencies", f"at most {most:,} here", len(frequencies))
        return map(self.motion, frequencies.tolist())


def response(
    scene: Scene,
    frequencies: Sequence[float] | Array,
    body: Body | Anchor,
    *,
    force: Triple | None = None,
    torque: Triple | None = None,
    shift: Triple | None = None,
) -> Response:
    """Small steady motion under a `force` or `torque` on a body, or the `shift` of an anchor.

    Each is an amplitude in world axes, times e^(iωt). Frequencies are in Hz.
    """
    hertz = checks.array("response", "frequencies", frequencies, "a list of numbers")
    if hertz.ndim > 1 or (hertz < 0).any():
        checks.refuse("response", "frequencies", "a list of numbers from 0 up", frequencies)
    hertz, linear = np.atleast_1d(hertz), Linearised("response", scene)
    motions = list(Drive(linear, body, force, torque, shift).sweep(hertz))
    return Response(linear, hertz, np.array(motions, dtype=complex))
