"""Couplings, ropes and joints on edges, as a user sees them."""

import bpy
import stage
from hands import area, pause, picture, press, shows, sidebar, window
from seeing import start_over

PURPLE, RED, ORANGE = (0.85, 0.55, 1.0), (1.0, 0.2, 0.12), (1.0, 0.6, 0.2)


def wheel(x, radius):
    """Facing the view, and hinged on its rim from Edit Mode."""
    bpy.ops.mesh.primitive_circle_add(radius=radius, location=(x, 0, 0), rotation=(1.5708, 0, 0))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.springworks.joint_on_edges()
    return bpy.context.view_layer.objects.active


def each_part():
    """Makes a coupling and a rope, and has each active for a while."""
    stage.select(wheel(-5, 0.8), wheel(-3, 1.2))
    bpy.ops.springworks.add_coupling()
    bpy.context.view_layer.objects.active.springworks.coupling.teeth_a = 30
    yield from picture("coupling")
    stage.select(stage.cube("Load", (0, 0, -4)), stage.cube("Beam", (0, 0, 1)))
    bpy.ops.springworks.add_tackle("EXEC_DEFAULT", True, falls=2)
    bpy.context.view_layer.objects.active.springworks.rope.active_point = 1
    yield from pause(2)


def gears_ropes_and_cones_are_drawn_and_undone():
    scene = start_over()
    area.spaces[0].show_region_ui = True
    yield from press("ESC")
    yield from pause(2)
    sidebar.active_panel_category = "Springworks"
    stage.select(stage.cube("Bob", (-4, 0, -5), 0.4), stage.empty("Pivot", (-4, 0, -3)))
    bpy.ops.springworks.add_joint(kind="BALL")
    bpy.context.view_layer.objects.active.springworks.joint.cone = 0.6
    yield from picture("cone")
    bpy.ops.ed.undo_push()
    yield from each_part()
    scene.frame_set(5)
    pixels = yield from picture("rope")
    assert not stage.session().problems()
    assert shows(pixels, (-5 + 0.8 * 0.6, 0, 0.8 * 0.8), PURPLE)
    assert shows(pixels, (0.25, 0, -2), RED) and shows(pixels, (-4.17, 0, -3.25), ORANGE)
    yield from press("Z", ctrl=True)
    yield from pause()
    assert "Rope" not in window.scene.objects and not stage.session().problems()
