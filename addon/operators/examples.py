"""The operator behind the Examples menu."""

from bpy.props import EnumProperty
from bpy.types import Context, OperatorProperties

from ..examples import EXAMPLES, add_example
from ..problems import Refusal
from .base import Command

ITEMS = [(name.upper(), e.label, e.build.__doc__ or "", e.number) for name, e in EXAMPLES.items()]


class SPRINGWORKS_OT_add_example(Command):
    """Build an example in a new scene of this file"""

    bl_idname = "springworks.add_example"
    bl_label = "Add Example"
    bl_options = {"UNDO"}

    example: EnumProperty(name="Example", items=ITEMS)

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        text = next(text for name, _, text, _ in ITEMS if name == properties.example)
        return f"{text}. It is built in a new scene"

    def run(self, context: Context) -> None:
        if context.window is None:
            raise Refusal("An example needs a window to show its scene. Override context.window.")
        before = context.scene.name
        scene = add_example(context.window, self.example.lower())
        self.report(
            {"INFO"}, f'Press play. This is the new scene "{scene.name}"; yours is "{before}"'
        )


CLASSES = (SPRINGWORKS_OT_add_example,)
