"""An operator whose work a window does in slices, with progress shown and Esc to cancel."""

from collections.abc import Generator

from bpy.types import Context, Event

from ..problems import Refusal
from ..runtime.handlers import exclusively
from .base import Command, Outcome, check_versions


class LongCommand(Command):
    doing = "Working"

    def begin(self, context: Context) -> Generator[float, None, None]:
        """The work, which yields the share that is done."""
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        work = self.begin(context)
        with exclusively():
            for _ in work:
                pass
        self.finish()

    def run_in_slices(self, context: Context) -> Outcome:
        try:
            check_versions(context.scene)
            self._work = self.begin(context)
        except Refusal as refusal:
            return self.refuse(refusal)
        manager = context.window_manager
        self._timer = manager.event_timer_add(0.01, window=context.window)
        manager.progress_begin(0, 100)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        """Takes every event, so that the scene cannot change under the work."""
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        try:
            with exclusively():
                done = next(self._work, None)
            if done is None:
                self.finish()
        except Refusal as refusal:
            self.cancel(context)
            return self.refuse(refusal)
        except BaseException:
            self.cancel(context)
            raise
        if done is None:
            self.cancel(context)
            return {"FINISHED"}
        context.window_manager.progress_update(int(100 * done))
        context.workspace.status_text_set(f"{self.doing}: {done:.0%}. Press Esc to cancel")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if hasattr(self, "_timer"):  # closing a dialog or a file browser comes here too
            self._work.close()
            context.window_manager.event_timer_remove(self._timer)
            context.window_manager.progress_end()
            context.workspace.status_text_set(None)
