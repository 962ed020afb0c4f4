"""Where a bake, a loop or a cache meets another feature."""

import bpy
import pytest
from stage import assign, cube, curves, empty, hang, key, problems, select


def test_a_loop_past_the_limit_is_refused(scene):
    hang()
    scene.frame_end, scene.springworks.loop = 1_000_000, True
    (message,) = problems()
    assert "loops over 1,000,000 frames" in message


def test_a_release_within_a_loop_is_named(scene):
    _, weight, _ = hang()
    assign(weight.springworks.body, use_release=True, release_frame=3)
    scene.frame_end, scene.springworks.loop = 6, True
    assert any("pops" in m and '"Weight" is held until its release' in m for m in problems())


@pytest.mark.parametrize("bakes_again", [False, True])
def test_bodies_duplicated_together_each_lose_their_bake(scene, bakes_again):
    scene.frame_end = 6
    stones = [cube(name, (0, y, 0), role="DYNAMIC") for y, name in enumerate("ABC")]
    key(stones[0], "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
    bpy.ops.springworks.bake()
    select(*stones)
    bpy.ops.object.duplicate()
    if bakes_again:
        bpy.ops.springworks.bake()
    bpy.ops.springworks.free_bake()
    keyed = {(obj.name, curve.data_path) for obj in bpy.data.objects for curve in curves(obj)}
    assert keyed == {("A", "scale"), ("A.001", "scale")}
    assert [action.users for action in bpy.data.actions] == [1, 1]


@pytest.mark.parametrize("reader", ["Object", "Collection"])
def test_cloth_that_is_picked_inside_a_node_tree_is_noticed(reader):
    sheet, proxy, corner = cube("Sheet"), cube("Proxy"), empty("Corner")
    sheet.modifiers.new("Cloth", "CLOTH")
    tree, sheets = (
        bpy.data.node_groups.new("Copy", "GeometryNodeTree"),
        bpy.data.collections.new("S"),
    )
    sheets.objects.link(sheet)
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    info = tree.nodes.new(f"GeometryNode{reader}Info")
    info.inputs[0].default_value = sheet if reader == "Object" else sheets
    tree.links.new(info.outputs[-1], tree.nodes.new("NodeGroupOutput").inputs[0])
    proxy.modifiers.new("Copy", "NODES").node_group = tree
    assign(corner, parent=proxy, parent_type="VERTEX")
    hang(hook=corner)
    assert any("Bake the cloth first" in message for message in problems())


def test_a_full_copy_of_a_keyed_scene_plays_like_it(scene):
    hook, weight, _ = hang(display="NONE")
    key(hook, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    scene.frame_set(7)
    shown = weight.matrix_world.translation[:]
    bpy.ops.scene.new(type="FULL_COPY")
    copy = bpy.context.scene.objects["Weight.001"]
    assert copy.matrix_world.translation[:] == pytest.approx(shown, abs=1e-5)
