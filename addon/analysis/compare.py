"""The graphs of other runs: one kept as a reference, or a family as a number is swept."""

import colorsys
import math
import time
from collections.abc import Generator

import numpy as np
from bpy.types import Context

from ..bridge.plan import Plan
from ..problems import Refusal
from ..runtime import accelerator
from ..runtime.cache import MOST_FRAMES, FrameCache
from ..runtime.history import History
from ..runtime.session import session_of
from ..views.chart import figure_of
from ..views.figures import Figure, Line
from ..views.graphs import plots_of, plotted_frames, subjects_of
from ..views.pinned import GraphKey, pinned_in
from ..views.plots import TIME, Plot
from ..views.ticks import format_number
from .numbers import Number
from .plans import plan_with, sound_plan
from .results import Answer, Table, publish

Plots = dict[GraphKey, Plot]
_SLICE = 0.08  # seconds


class Graphs:
    """The chosen graphs of the active object, over the frames that are played."""

    def __init__(self, context: Context) -> None:
        self.scene = scene = context.scene
        origin = sound_plan(scene).timeline.origin
        self.frames = plotted_frames(scene, origin)
        if self.frames[1] - origin > MOST_FRAMES:
            raise Refusal(f"The range is past the limit of {MOST_FRAMES:,} frames. Shorten it.")
        self.plan = sound_plan(scene, self.frames[1])
        self._subjects = subjects_of(session_of(scene), context.object)

    def run(
        self, plan: Plan, done: float = 0.0, share: float = 1.0
    ) -> Generator[float, None, Plots]:
        uids = {subject.uid for subject in self._subjects.values() if subject}
        cache = FrameCache(plan, accelerator.backend())
        history = History(plan, cache, uids)
        while not history.reaches(self.frames[1]):
            history.extend(plan, cache, self.frames[1], time.monotonic() + _SLICE)
            if history.recorder.failure:
                raise Refusal(history.recorder.failure)
            if history.is_full():
                raise Refusal("The range is too long to record. Shorten it.")
            yield done + share * history.count / (history.count + 500)
        plots = plots_of(self.scene, self._subjects, history, self.frames)
        if not plots:
            raise Refusal("No chosen graph has anything to show. Choose one under Graphs and Data.")
        return plots

    def keep_as_reference(self) -> Generator[float, None, None]:
        pinned_in(self.scene).references = yield from self.run(self.plan)
        self.scene.springworks.view.show_graphs = True

    def figures(self) -> Generator[float, None, list[Figure]]:
        """As the viewport shows them, references included."""
        plots, references = (yield from self.run(self.plan)), pinned_in(self.scene).references
        return [
            figure_of(
                (plot, None), references.get(key), (plot.times[0], plot.times[-1]), plot.times[-1]
            )
            for key, plot in plots.items()
        ]


def _family(plots: list[Plot], values: list[float], name: str) -> Figure:
    """Of a graph with several curves, the one that moves most in the first run."""
    first, lines = plots[0], []
    label = max(first.curves, key=lambda curve: np.ptp(curve.y)).label
    for n, (plot, value) in enumerate(zip(plots, values, strict=True)):
        curve = next((curve for curve in plot.curves if curve.label == label), None)
        red, green, blue = colorsys.hsv_to_rgb(0.6 * (1 - n / (len(plots) - 1)), 0.62, 1.0)
        y = np.full(len(plot.x), math.nan) if curve is None else curve.y
        lines.append(Line(format_number(value), (red, green, blue, 1.0), plot.x, y))
    across = (first.times[0], first.times[-1]) if first.x_label == TIME else None
    return Figure(name, first.x_label, f"{label} {first.y_label}".strip(), lines, across)


def sweep(context: Context, number: Number, values: list[float]) -> Generator[float, None, None]:
    graphs, runs = Graphs(context), []
    for n, value in enumerate(values):
        try:
            plan = plan_with(graphs.scene, [number], [value], graphs.frames[1])
            runs.append((yield from graphs.run(plan, n / len(values), 1 / len(values))))
        except Refusal as refusal:
            raise Refusal(f"With {number.label()} at {value:g}: {refusal}") from refusal
    families = [
        _family([run[key] for run in runs], values, f"by {number.quantity()}") for key in runs[0]
    ]
    headings, columns = [number.quantity()], [values]
    for family in families:
        curves = np.array([line.y for line in family.lines])
        headings += [f"{which} {family.y_label}" for which in ("Least", "Greatest", "Last")]
        columns += [curves.min(axis=1), curves.max(axis=1), curves[:, -1]]
    rows = np.column_stack(columns).tolist()
    summary: list[tuple[str, ...]] = [(families[0].y_label,), ("Value", "Least", "Greatest")]
    summary += [tuple(map(format_number, row[:3])) for row in rows]
    signature = sound_plan(graphs.scene).signature()
    publish(graphs.scene, "SWEEP", Answer(families, Table(headings, rows), summary, [], signature))
