import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, empty, hang, join, key, path_of, problems, reopen, select

ops = bpy.ops.springworks


def links():
    found = [obj.springworks.link for obj in bpy.context.scene.objects]
    return [link for link in found if link.kind != "NONE"]


def pairs():
    return sorted("".join(sorted((link.object_a.name, link.object_b.name))) for link in links())


def roles(objects):
    return "".join(obj.springworks.body.role[0] for obj in objects)


def row(names="adbec", step=(0, 0, -1)):
    return [empty(name, np.multiply(step, i)) for i, name in enumerate(names)]


def grid(cuts=4, **options):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cuts, y_subdivisions=cuts, **options)
    return bpy.context.object


def shown_points(obj):
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


@pytest.mark.parametrize("active", [0, 1, 2, 4])
def test_a_chain_follows_the_row_wherever_the_active_object_is(active):
    objects = row()
    select(*objects, objects[active])
    ops.link_selection(pattern="CHAIN")
    assert pairs() == ["ad", "bd", "be", "ce"]
    assert roles(objects) == "".join("A" if i == active else "D" for i in range(5))
    assert len(bpy.context.selected_objects) == 4 and not problems()


def test_each_link_of_a_hanging_chain_carries_the_weights_below_it(scene):
    objects = row()
    select(*objects[::-1])
    ops.link_selection(pattern="CHAIN")
    assign(bpy.context.object.springworks.link, stiffness=100, damping=30)
    ops.copy_settings()
    sags = -path_of(objects[-1], [150])[0, 2] - 4
    assert sags == pytest.approx(9.81 * (4 + 3 + 2 + 1) / 100, abs=1e-4)


def test_a_long_chain_is_tuned_to_its_whole_weight():
    objects = row("abcdefghijkl")
    select(*objects[::-1])
    ops.link_selection(pattern="CHAIN")
    assert 1.05 < -path_of(objects[-1], range(1, 40))[:, 2].min() / 11 < 1.3


def test_to_active_makes_a_star_and_keeps_roles_and_animation():
    hub, *others = row()
    others[0].springworks.body.role = "ANCHOR"
    key(others[1], "location", {1: 0, 9: 1}, index=0)
    select(*others, hub)
    ops.link_selection(pattern="ACTIVE", kind="CORD")
    assert pairs() == ["ab", "ac", "ad", "ae"] and roles([hub, *others]) == "DAADD"
    assert {(link.kind, link.object_a) for link in links()} == {("CORD", hub)}


def test_nearest_links_a_grid_evenly_and_each_pair_once():
    select(*(empty(f"{x}{y}", (0.1 * x, 0.1 * y, 0)) for x in range(4) for y in range(3)))
    ops.link_selection(pattern="NEAREST", neighbors=2)
    assert len(set(pairs())) == len(pairs()) == 3 * 3 + 4 * 2
    assert_allclose([link.rest_length for link in links()], 0.1, rtol=1e-5)


@pytest.mark.parametrize("pattern", ["CHAIN", "ACTIVE", "NEAREST"])
def test_objects_in_one_place_are_linked(pattern):
    select(*row("abc", (0, 0, 0)))
    ops.link_selection(pattern=pattern, neighbors=32)
    assert len(links()) == (3 if pattern == "NEAREST" else 2) and not problems()


def test_a_second_click_doubles_nothing_but_another_kind_goes_beside():
    objects = row()
    select(*objects[:3])
    ops.link_selection()
    select(*bpy.context.scene.objects, objects[0])
    ops.link_selection()
    assert pairs() == ["ad", "bd", "be", "ce"]
    select(*objects)
    with pytest.raises(RuntimeError, match="links already"):
        ops.link_selection()
    ops.link_selection(kind="DAMPER")
    assert len(links()) == 8


def test_a_selection_that_cannot_be_linked_is_left_untouched():
    objects = row()
    select(objects[0])
    with pytest.raises(RuntimeError, match="two or more"):
        ops.link_selection()
    select(*objects)
    bpy.context.view_layer.objects.active = None
    with pytest.raises(RuntimeError, match="is active"):
        ops.link_selection()
    assert not any(obj.is_property_set("springworks") for obj in objects)


def test_a_mesh_bends_with_its_bodies_and_keeps_its_own_points(scene, tmp_path):
    sheet = grid(location=(1, 2, 3), rotation=(0.2, 0, 0.5))
    sheet.scale = (2, 1, 1)
    before, own = shown_points(sheet), [vertex.co[:] for vertex in sheet.data.vertices]
    ops.rig_mesh(mass=0.5)
    assert len(links()) == 24 and not problems()
    assert_allclose(shown_points(sheet), before, atol=1e-5)
    objects = reopen(tmp_path)
    bodies = [objects[f"Grid {i:02}"] for i in range(25)]
    assert roles(bodies) == "AAAAA" + "ADDDA" * 3 + "AAAAA"
    assert bodies[12].springworks.body.mass == 0.5
    bpy.context.scene.frame_set(8)
    after = shown_points(objects["Grid"])
    assert_allclose(after, [obj.matrix_world.translation for obj in bodies], atol=1e-5)
    assert after[12, 2] < before[12, 2] - 0.1
    assert [vertex.co[:] for vertex in objects["Grid"].data.vertices] == own


def test_pins_follow_the_animated_mesh(scene):
    sheet = grid(2)
    key(sheet, "location", {1: 0, 5: 1}, index=2)
    scene.frame_set(4)
    ops.rig_mesh(kind="DAMPER")
    for link in links():
        link.damping = 0
    scene.frame_set(7)
    assert_allclose(shown_points(sheet)[:, 2], [1] * 4 + [-9.81 / 32] + [1] * 4, atol=1e-5)
    assert not problems()


@pytest.mark.parametrize(
    ("options", "anchors", "count"),
    [({}, 4, 8), ({"pin": "NONE"}, 0, 12), ({"pin": "NONE", "use_diagonals": True}, 0, 24)],
)
def test_a_closed_mesh_hangs_from_its_top_unless_told_otherwise(options, anchors, count):
    box = cube("Box")
    ops.rig_mesh(use_skin=False, **options)
    assert roles(bpy.data.collections["Box Bodies"].objects).count("A") == anchors
    assert len(links()) == count and not box.modifiers


def test_selected_vertices_are_pinned():
    for vertex in grid(2).data.vertices:
        vertex.select = vertex.index in (0, 2)
    ops.rig_mesh()
    assert roles(bpy.data.objects[f"Grid {i}"] for i in range(9)) == "ADADDDDDD"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: select(empty("Empty")), "no mesh"),
        (lambda: grid(1), None),
        (lambda: grid(2).data.clear_geometry(), "no edges"),
        (lambda: grid(110), "the limit is 20,000"),
        (lambda: assign(grid(2), scale=(1, 0, 1)), "scale of zero"),
        (lambda: cube("Box", role="DYNAMIC"), "dynamic body"),
        (lambda: assign(grid(2).data.vertices[0], co=(np.nan, 0, 0)), "not a number"),
    ],
)
def test_a_mesh_that_cannot_be_rigged_adds_nothing(make, message):
    make()
    with pytest.raises(RuntimeError, match=message or "is pinned"):
        ops.rig_mesh(pin="BORDER")
    assert len(bpy.data.objects) == 1 and not bpy.data.collections


def test_copied_settings_leave_ends_and_points_alone():
    hook, weight, source = hang(stiffness=33, rest_length=2, point_b=(0, 0, 0.5), preload=4)
    other = cube("Other", (3, 0, 0), mass=9)
    target = join(hook, other, "CORD", rest_length=5)
    link = target.springworks.link
    select(other, target, source)
    ops.copy_settings(use_lengths=False)
    assert (link.kind, link.stiffness, link.damping, link.preload) == ("KELVIN_VOIGT", 33, 2, 4)
    assert (link.object_b, link.use_point_b, link.rest_length) == (other, False, 5)
    ops.copy_settings(use_points=True)
    assert (link.rest_length, link.auto_rest_length, link.point_b[2]) == (2, False, 0.5)
    assign(source.springworks.link, rest_length=7, auto_rest_length=True)
    ops.copy_settings()
    assert link.auto_rest_length and not link.use_point_a
    assert not other.springworks.link.stiffness and weight.springworks.body.mass == 1
    select(source)
    with pytest.raises(RuntimeError, match="No link is selected"):
        ops.copy_settings()


def test_a_large_net_is_drawn_as_lines_and_a_typed_look_is_copied():
    grid(6)
    ops.rig_mesh()
    assert len(links()) == 60 and {link.display for link in links()} == {"LINE"}
    paint = bpy.data.materials.new("Paint")
    assign(bpy.context.object.springworks.link, display="MODEL", radius=0.25, material=paint)
    ops.copy_settings()
    assert not problems()
    assert {(one.display, one.radius, one.material) for one in links()} == {("MODEL", 0.25, paint)}
