"""Armatures with spring bones, in the real bpy."""

import bpy
import numpy as np
from stage import assign, empty, key, select


def armature(bones, name="Rig"):
    """`bones` maps names to (head, tail, parent). Bones that meet are connected."""
    obj = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.collection.objects.link(obj)
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    made = obj.data.edit_bones
    for label, (head, tail, parent) in bones.items():
        bone = made.new(label)
        bone.head, bone.tail, bone.parent = head, tail, made.get(parent)
        bone.use_connect = bool(parent) and (bone.parent.tail - bone.head).length < 1e-6
    bpy.ops.object.mode_set(mode="OBJECT")
    return obj


def strand(count, start=(0, 0, 0), way=(0, 1, 0), prefix="T", parent="Base"):
    points = np.add(start, np.outer(np.arange(count + 1) / count, way))
    names = [parent, *(f"{prefix}{i}" for i in range(count))]
    return {names[i + 1]: (points[i], points[i + 1], names[i]) for i in range(count)}


def tailed(count=4, way=(0, 1, 0), more=None, sways=True, name="Rig", **settings):
    """A tail of 1 m on a base, which steps 0.3 m along X in frames 2 to 8."""
    bones = {"Base": ((0, -0.3, 0), (0, 0, 0), "")} | strand(count, way=way) | (more or {})
    obj = armature(bones, name)
    if sways:
        key(obj, 'pose.bones["Base"].location', {2: 0, 8: 0.3}, index=0)
    assign(chain(obj), **{"enabled": True, **settings})
    return obj


def chain(obj, bone="T0"):
    return obj.pose.bones[bone].springworks.chain


def pose_bones(obj, *names):
    """Select them in Pose Mode. The last is active."""
    select(obj)
    bpy.ops.object.mode_set(mode="POSE")
    for bone in obj.pose.bones:
        (bone if hasattr(bone, "select") else bone.bone).select = bone.name in names
    obj.data.bones.active = obj.data.bones[names[-1]]


def poses(obj, frames):
    """World matrices (frames, bones, 4, 4), with the tail in place of the last row."""
    found, scene = [], bpy.context.scene
    for frame in frames:
        scene.frame_set(int(np.floor(frame)), subframe=frame - np.floor(frame))
        world = obj.matrix_world
        found.append([[*(world @ b.matrix)[:3], (*(world @ b.tail), 1)] for b in obj.pose.bones])
    return np.array(found)


def tails(obj, frames, bone=-1):
    return poses(obj, frames)[:, obj.pose.bones.find(bone) if bone != -1 else -1, 3, :3]


def animated(obj, frames):
    settings = bpy.context.scene.springworks
    settings.enabled = False
    found = poses(obj, frames)
    settings.enabled = True
    return found


def awkward():
    """Keyed, constrained, forked, unevenly scaled and mirrored, in each rotation mode."""
    rig = tailed(more=strand(2, (0.1, 0.3, 0), (0.4, 0.2, 0.1), "F", "T1"))
    bones = rig.pose.bones
    assign(rig, scale=(-1, 1.5, 0.8), rotation_euler=(0.3, 0.2, 0.1))
    assign(bones["T1"], rotation_mode="ZXY", scale=(1, 1.2, 0.7))
    key(rig, 'pose.bones["T1"].rotation_euler', {1: 0, 12: 0.6}, index=0)
    assign(bones["T2"], rotation_mode="AXIS_ANGLE", rotation_axis_angle=(0.4, 0, 0, 1))
    bones["F1"].constraints.new("DAMPED_TRACK").target = empty("Aim", (1, 2, 1))
    assign(rig.data.bones["T3"], use_inherit_rotation=False, inherit_scale="NONE")
    return rig
