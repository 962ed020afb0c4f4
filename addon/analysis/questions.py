"""The operators that ask. What does the work is imported on use, to keep enabling quick."""

from collections.abc import Generator

import bpy
import numpy as np
from bpy.props import CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, PropertyGroup, Scene

from ..operators.base import FORGOTTEN, Command, Outcome
from ..operators.long_work import LongCommand
from ..problems import Refusal
from ..properties.analysis import ChosenNumber
from ..properties.view import redraw_viewports
from ..runtime.handlers import exclusively
from ..runtime.session import session_of
from ..views.pinned import pinned_in
from .numbers import Number, number_to_vary
from .results import is_outdated, results_of, show

Work = Generator[float, None, None]


class Question(LongCommand):
    """It leaves the scene as it was, so there is nothing to undo."""

    bl_options = set()

    def invoke(self, context: Context, event: Event) -> Outcome:
        return self.execute(context) if bpy.app.background else self.run_in_slices(context)

    def finish(self) -> None:
        """A trial has had the scene read with other numbers."""
        with exclusively():
            session_of(bpy.context.scene).show(bpy.context.scene, 0.1)
        redraw_viewports(None, bpy.context)


def object_named(scene: Scene, name: str) -> Object:
    if name not in scene.objects:
        raise Refusal(f'Scene "{scene.name}" has no object "{name}". Pick another.')
    return scene.objects[name]


def owner_named(scene: Scene, name: str) -> Object | Scene:
    is_scene = name in ("", scene.name) and name not in scene.objects
    return scene if is_scene else object_named(scene, name)


def _number_of(scene: Scene, chosen: ChosenNumber) -> Number:
    return number_to_vary(
        owner_named(scene, chosen.owner.name if chosen.owner else ""), chosen.path
    )


class SPRINGWORKS_OT_find_modes(Command):
    """List the ways in which the rigs ring about their rest pose"""

    bl_idname = "springworks.find_modes"
    bl_label = "Find Modes"
    bl_options = set()

    def run(self, context: Context) -> None:
        from .vibration import find_modes

        with exclusively():
            count = len(find_modes(context.scene).summary)
        listed = context.window_manager.springworks_modes
        for _ in range(count - len(listed)):
            listed.add()
        self.report({"INFO"}, f"Found {count:,} {'mode' if count == 1 else 'modes'}")


class SPRINGWORKS_OT_play_mode(Command):
    """Show this mode over the viewport, or stop showing it. The scene does not change"""

    bl_idname = "springworks.play_mode"
    bl_label = "Play Mode"
    bl_options = {"INTERNAL"}

    index: IntProperty(name="Mode", description="Counted from 0", min=0)

    def run(self, context: Context) -> None:
        results = results_of(context.scene)
        if "MODES" not in results.answers or self.index >= len(results.answers["MODES"].summary):
            raise Refusal(f"There is no mode {self.index}. Click Find Modes.")
        if is_outdated(context.scene, results.answers["MODES"]):
            raise Refusal("The scene has changed since these modes were found. Click Find Modes.")
        results.playing = None if results.playing == self.index else self.index
        redraw_viewports(None, context)


class SPRINGWORKS_OT_find_response(Question):
    """Plot how far the watched body moves, and how late, at each frequency of the drive"""

    bl_idname = "springworks.find_response"
    bl_label = "Plot Response"
    doing = "Finding the response"

    def begin(self, context: Context) -> Work:
        from .vibration import find_response

        return find_response(context.scene)


class SPRINGWORKS_PG_unknown(PropertyGroup):
    path: StringProperty(description="Such as link.stiffness or body.inertia[1]")


class SPRINGWORKS_OT_fit(Question):
    """Set the unknowns so that the body's center follows the target's keys as closely as it can"""

    bl_idname = "springworks.fit"
    bl_label = "Fit"
    bl_options = {"UNDO"}
    doing = "Fitting"

    body: StringProperty(name="Body", description="The panel's, unless set", options=FORGOTTEN)
    target: StringProperty(name="Target", description="The panel's, unless set", options=FORGOTTEN)
    unknowns: CollectionProperty(type=SPRINGWORKS_PG_unknown, options=FORGOTTEN)

    def begin(self, context: Context) -> Work:
        from .fitting import FitJob

        scene, settings = context.scene, context.scene.springworks.analysis
        body, target = (
            object_named(scene, name) if name else chosen and object_named(scene, chosen.name)
            for name, chosen in ((self.body, settings.body), (self.target, settings.target))
        )
        unknowns = [number_to_vary(owner_named(scene, one.name), one.path) for one in self.unknowns]
        if not self.properties.is_property_set("unknowns"):
            unknowns = [_number_of(scene, chosen) for chosen in settings.unknowns]
        with exclusively():
            self._job = FitJob(scene, body, target, unknowns)
        return self._job.work()

    def finish(self) -> None:
        with exclusively():
            answer = self._job.commit()
        super().finish()
        self.report({"INFO"}, "Fitted. " + " ".join(cell for row in answer.summary for cell in row))
        for note in answer.notes:
            self.report({"WARNING"}, note)


class SPRINGWORKS_OT_sweep(Question):
    """Run the scene with each value, and draw the chosen graphs as families of curves"""

    bl_idname = "springworks.sweep"
    bl_label = "Sweep"
    doing = "Sweeping"

    def begin(self, context: Context) -> Work:
        from .compare import sweep

        settings = context.scene.springworks.analysis
        if not settings.swept.path:
            raise Refusal("Nothing is swept. Right-click a field and choose Sweep This Number.")
        values = np.linspace(settings.first, settings.last, settings.runs).tolist()
        return sweep(context, _number_of(context.scene, settings.swept), values)


class SPRINGWORKS_OT_keep_reference(Question):
    """Keep the curves of the chosen graphs, to be shown dimmed behind those of later runs"""

    bl_idname = "springworks.keep_reference"
    bl_label = "Keep as Reference"
    doing = "Recording"

    def begin(self, context: Context) -> Work:
        from .compare import Graphs

        with exclusively():
            return Graphs(context).keep_as_reference()


class SPRINGWORKS_OT_clear_reference(Command):
    """Forget the dimmed curves"""

    bl_idname = "springworks.clear_reference"
    bl_label = "Clear Reference"
    bl_options = set()

    def run(self, context: Context) -> None:
        pinned_in(context.scene).references = {}
        redraw_viewports(None, context)


TOPICS = [
    ("GRAPHS", "Graphs", "The chosen graphs of the active object", 0),
    ("MODES", "Modes", "The frequencies and damping ratios", 1),
    ("RESPONSE", "Response", "The Bode plot", 2),
    ("FIT", "Fit", "The measured and the fitted motion", 3),
    ("SWEEP", "Sweep", "The family of curves, or its table", 4),
]


class SPRINGWORKS_OT_show_answer(Command):
    """Show these curves in the viewport, or hide them"""

    bl_idname = "springworks.show_answer"
    bl_label = "Show"
    bl_options = {"INTERNAL"}

    topic: EnumProperty(items=TOPICS)

    def run(self, context: Context) -> None:
        results = results_of(context.scene)
        is_hidden = self.topic in results.answers and results.shown != self.topic
        show(context.scene, self.topic if is_hidden else "")
        redraw_viewports(None, context)


CLASSES = (
    SPRINGWORKS_OT_find_modes,
    SPRINGWORKS_OT_play_mode,
    SPRINGWORKS_OT_find_response,
    SPRINGWORKS_PG_unknown,
    SPRINGWORKS_OT_fit,
    SPRINGWORKS_OT_sweep,
    SPRINGWORKS_OT_keep_reference,
    SPRINGWORKS_OT_clear_reference,
    SPRINGWORKS_OT_show_answer,
)
