"""Every panel and menu of the extension, whichever package registers it."""

import armatures
import bpy
import checkout
import stage
from hands import pause, picture, press, window
from machinery import each_part
from seeing import start_over


def registered(base):
    kinds = [getattr(bpy.types, name) for name in dir(bpy.types)]
    ours = [kind for kind in kinds if getattr(kind, "__module__", "").startswith(checkout.MODULE)]
    return [kind for kind in ours if issubclass(kind, base)]


def depth(panel):
    parent = getattr(panel, "bl_parent_id", "")
    return 1 + depth(getattr(bpy.types, parent)) if parent.startswith("SPRINGWORKS") else 0


def unfold(undrawn):
    """Put an open copy in each panel's place, which strikes itself off once it has drawn."""
    panels = sorted(registered(bpy.types.Panel), key=depth)
    for kind in reversed(panels):
        bpy.utils.unregister_class(kind)
    for kind in panels:

        def draw(self, context, kind=kind):
            kind.draw(self, context)
            undrawn.discard(kind.__name__)

        parent = getattr(kind, "bl_parent_id", "")
        options = {
            "bl_options": set(getattr(kind, "bl_options", ())) - {"DEFAULT_CLOSED"},
            "bl_parent_id": parent + "_open" * parent.startswith("SPRINGWORKS"),
            "draw": (lambda method: lambda self, context: method(self, context))(draw),
        }
        undrawn.add(kind.__name__)
        bpy.utils.register_class(type(f"{kind.__name__}_open", (kind,), options))


def switch_on(settings, prefix="use_"):
    stage.assign(settings, **{name: True for name in dir(settings) if name.startswith(prefix)})


def each_choice(settings, *names):
    """Draw with each item of some enums, which are then put back."""
    for field in settings.bl_rna.properties:
        if field.type == "ENUM" and not field.is_enum_flag and field.identifier in names:
            before = getattr(settings, field.identifier)
            for item in field.enum_items:
                setattr(settings, field.identifier, item.identifier)
                yield from pause(1)
            setattr(settings, field.identifier, before)


def every_panel_and_menu_draws():
    scene, undrawn = start_over(), set()
    yield from picture("empty")
    hook, weight, spring = stage.hang()
    link, plain = spring.springworks.link, stage.cube("Plain", (3, 0, 0))
    stage.select(spring)
    yield from picture("panel")
    unfold(undrawn)
    assert len(undrawn) > 10
    yield from pause(2)
    for settings in (link, weight.springworks.body, scene.springworks):
        switch_on(settings)
    switch_on(scene.springworks.view, "show_")
    scene.frame_end = 5
    bpy.ops.springworks.new_curve()
    yield from each_choice(link, "kind", "display")
    link.object_a = None
    yield from picture("problem")
    assert any("has no end A" in problem.message for problem in stage.session().problems())
    for obj in (weight, hook, plain):
        stage.select(obj)
        yield from pause(2)
    assert not plain.is_property_set("springworks")
    stage.select(weight)
    yield from each_choice(weight.springworks.body, "role", "spin_mode", "collision_shape")
    stage.select(weight, hook)
    bpy.ops.springworks.add_joint()
    switch_on(bpy.context.object.springworks.joint)
    yield from each_choice(bpy.context.object.springworks.joint, "kind")
    yield from each_choice(window.scene.springworks, "accuracy")
    yield from picture("joint")
    yield from each_part()
    rig = armatures.tailed(use_angle_limit=True)
    armatures.pose_bones(rig, "T0")
    yield from picture("bones")
    bpy.ops.object.mode_set(mode="OBJECT")
    rig = armatures.tailed(way=(1, 0, 1), name="Doll", enabled=False)
    armatures.pose_bones(rig, "T1")
    bpy.ops.springworks.make_ragdoll()
    yield from picture("ragdoll")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not undrawn, f"this test never makes these panels show: {undrawn}"
    for name in (*(menu.__name__ for menu in registered(bpy.types.Menu)), "TOPBAR_MT_file_export"):
        bpy.ops.wm.call_menu(name=name)
        yield from pause(2)
        yield from press("ESC")
