"""Finding the numbers with which a body follows a target."""

from __future__ import annotations

import math
from collections.abc import Generator, Sequence

import numpy as np
from bpy.types import Object, Scene

from ..engine import analysis, pc
from ..problems import Refusal
from ..runtime import accelerator
from ..runtime.cache import MOST_FRAMES
from ..views.canvas import faded
from ..views.figures import Figure, Line
from ..views.plots import TIME
from ..views.ticks import format_number
from .numbers import Number
from .plans import body_of, in_slices, plan_with, sound_plan
from .results import Answer, Table, publish
from .targets import measurement_of

MOST_UNKNOWNS = 12
_POOR = 0.3  # of the target's own spread: an error above this is no match
_COLOURS = ((1.0, 0.42, 0.42, 1.0), (0.55, 0.86, 0.3, 1.0), (0.36, 0.66, 1.0, 1.0))
_MEASURED = (0.92, 0.92, 0.92, 1.0)


class FitJob:
    """Nothing in the scene stays changed until `commit`."""

    def __init__(
        self, scene: Scene, body: Object | None, target: Object | None, unknowns: Sequence[Number]
    ) -> None:
        if target is None or target == body:
            raise Refusal("The fit has no Target. Pick another object, whose keys are the data.")
        if not 0 < len(unknowns) <= MOST_UNKNOWNS:
            raise Refusal(
                f"The fit has {len(unknowns)} unknowns, and takes from 1 to {MOST_UNKNOWNS}. "
                "Right-click a field and choose Fit This Number."
            )
        body_of(sound_plan(scene), body, "Body")
        self._scene, self._body, self._unknowns = scene, body, list(dict.fromkeys(unknowns))
        self._measured = measured = measurement_of(scene, target)
        self._until, self._name = float(measured.frames[-1]), target.name
        if self._until - sound_plan(scene).timeline.origin > MOST_FRAMES:
            raise Refusal(
                f'Target "{target.name}" has keys past the limit of {MOST_FRAMES:,} frames. '
                "Delete those."
            )
        timeline = sound_plan(scene, self._until).timeline
        self._times = np.maximum(timeline.seconds(measured.frames), 0.0)
        self._observed = measured.positions * timeline.metres_per_unit
        if not np.isfinite(self._observed).all():
            raise Refusal(f'Target "{target.name}" has a key that is not a number. Delete it.')
        guesses = [number.get() for number in self._unknowns]
        positive = [number.is_positive() for number in self._unknowns]
        self._fit = analysis.Fit(self._predict, self._observed, guesses, positive)

    def _predict(self, sets: np.ndarray, count: int) -> analysis.Work[np.ndarray]:
        plans, backend = [], accelerator.backend()
        for values in sets.tolist():
            try:
                plans.append(plan_with(self._scene, self._unknowns, values, self._until))
            except Refusal as refusal:  # such as a moment that no body can have
                raise pc.SceneError(str(refusal)) from refusal
            yield
        variants = [(plan.scene, body_of(plan, self._body, "Body")) for plan in plans]
        found = yield from analysis.paths(
            variants, self._times[:count], lambda scene: plans[0].simulation(backend, scene)
        )
        return found[..., self._measured.axes]

    def work(self) -> Generator[float, None, None]:
        self._fitted = yield from in_slices(self._fit.run(), lambda: self._fit.done)

    def _notes(self) -> list[str]:
        fitted, notes = self._fitted, []
        for group in fitted.confounded:
            *others, last = (self._unknowns[i].label() for i in group)
            notes.append(
                f"The data cannot tell {', '.join(others)} and {last} apart. Fix one of them."
                if others
                else f"{last} has no effect on this motion. Check that it is switched on and used."
            )
        if fitted.error > _POOR * math.sqrt(self._observed.var(axis=0).sum()):
            notes.append(
                f'The body does not follow "{self._name}" well. Check its start pose and velocity, '
                "or fit more numbers."
            )
        elif not fitted.converged:
            notes.append("The search stopped before it had settled. Click Fit again to go on.")
        if self._measured.keys > len(self._times):
            notes.append(f"{len(self._times):,} of the {self._measured.keys:,} keys were compared.")
        return notes

    def _figure(self) -> Figure:
        """An axis along which nothing moves would only flatten the others."""
        both = np.concatenate([self._observed, self._fitted.positions])
        travels, times, measured, fitted = np.ptp(both, axis=0), self._times, [], []
        for column in np.flatnonzero(travels >= 1e-3 * travels.max()).tolist():
            axis, label = self._measured.axes[column], "" if measured else "Measured"
            measured.append(
                Line(label, faded(_MEASURED, 0.7), times, self._observed[:, column], True)
            )
            curve = self._fitted.positions[:, column]
            fitted.append(Line(f"Fitted {'XYZ'[axis]}", _COLOURS[axis], times, curve))
        return Figure(self._name, TIME, "Position (m)", measured + fitted, (times[0], times[-1]))

    def commit(self) -> Answer:
        fitted, summary = self._fitted, list[tuple[str, ...]]()
        idle = [group[0] for group in fitted.confounded if len(group) == 1]
        for i, number in enumerate(self._unknowns):
            if i not in idle:
                number.set(fitted.values[i])
            spread = fitted.uncertainties[i]
            within = f"± {float(f'{spread:.2g}'):g}" if math.isfinite(spread) else "± any"
            summary.append((f"{number.owner.name}: {number.quantity()}",))
            summary.append((format_number(number.get()), within))
        summary.append(("RMS Error", f"{format_number(float(f'{1000 * fitted.error:.3g}'))} mm"))
        axes = ["XYZ"[axis] for axis in self._measured.axes]
        table = Table(
            [TIME, *(f"{kind} {axis} (m)" for kind in ("Measured", "Fitted") for axis in axes)],
            np.column_stack([self._times, self._observed, fitted.positions]).tolist(),
        )
        signature = sound_plan(self._scene).signature()
        answer = Answer([self._figure()], table, summary, self._notes(), signature)
        publish(self._scene, "FIT", answer)
        return answer
