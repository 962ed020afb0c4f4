"""What all operators share."""

from typing import Literal

import bpy
from bpy.types import Context, Object, Scene

from ..problems import Refusal
from ..properties.access import has_settings
from ..properties.versions import is_newer, newer_message

FORGOTTEN: set = {"SKIP_SAVE"}  # the options of a property that is not kept from the last call
Outcome = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


class Command(bpy.types.Operator):
    """Can be undone, and turns a refusal into an error message."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return context.mode in ("OBJECT", "POSE")

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def refuse(self, refusal: Refusal) -> Outcome:
        self.report({"ERROR"}, str(refusal))
        return {"CANCELLED"}

    def execute(self, context: Context) -> Outcome:
        try:
            check_versions(context.scene, context.object)
            self.run(context)
        except Refusal as refusal:
            return self.refuse(refusal)
        return {"FINISHED"}


def check_versions(*owners: Object | Scene | None) -> None:
    for owner in filter(has_settings, owners):
        if owner is not None and is_newer(owner):
            raise Refusal(newer_message(owner))
