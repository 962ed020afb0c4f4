"""Spring bones in Pose Mode."""

import armatures
import bpy
import numpy as np
import stage
from hands import matches, pause, picture, press, until
from seeing import start_over

CAPSULE, LIMIT = (0.35, 0.75, 1.0), (1.0, 0.6, 0.2)


def spring_bones_play_and_show_their_capsules_and_limits():
    yield from press("ESC")
    scene = start_over()
    rig = armatures.tailed(way=(4, 0, 0), enabled=False)
    armatures.pose_bones(rig, "T0")
    plain = yield from picture("no_chain")
    bpy.ops.ed.undo_push()
    bpy.ops.springworks.add_spring_bones("INVOKE_DEFAULT", True, preset="HAIR")
    stage.assign(armatures.chain(rig), use_angle_limit=True, radius=0.3)
    yield from press("SPACE")
    yield from until(lambda: scene.frame_current > 8, 30)
    yield from press("SPACE")
    pixels = yield from picture("chain")
    assert rig.mode == "POSE" and rig.pose.bones["T3"].tail.z < -0.1
    assert not stage.session().problems()
    for colour in (CAPSULE, LIMIT):
        assert np.count_nonzero(matches(pixels, colour) & ~matches(plain, colour)) > 100
    yield from press("Z", ctrl=True)
    yield from pause()
    assert not any(bone.constraints for bone in bpy.data.objects["Rig"].pose.bones)
    bpy.ops.object.mode_set(mode="OBJECT")
