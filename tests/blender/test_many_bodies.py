"""What is done in bulk for speed gives what one body at a time would."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import cube, curves, inside, matrices, path_of, seconds, session, tumbler


def stones(scene, count, modes=("XYZ",)):
    first = cube("Stone", role="DYNAMIC", angular_velocity=(0, 0, 1))
    made = [first, *(first.copy() for _ in range(count - 1))]
    for number, stone in enumerate(made):
        stone.location.x, stone.rotation_mode = 2 * number, modes[number % len(modes)]
        if number:
            scene.collection.objects.link(stone)
    return made


@pytest.mark.parametrize("baked", [False, True])
def test_reading_again_in_mid_run_keeps_the_motion_of_turned_bodies(scene, baked):
    random = np.random.default_rng(1)
    for stone in stones(scene, 5):
        stone.rotation_euler, stone.scale = random.uniform(-3, 3, 3), random.uniform(0.5, 2, 3)
    scene.frame_set(9)
    cache = session().cache
    if baked:
        bpy.ops.springworks.bake(frame_end=10)
    session().mark_for_check()
    scene.frame_set(9)
    assert session().cache is cache


def test_playing_never_reads_the_scene_again(scene):
    stones(scene, 120, ("XYZ", "QUATERNION", "AXIS_ANGLE"))
    scene.frame_set(1)
    plan = session().plan
    for frame in (2, 3, 4, 1, 5, 3):
        scene.frame_set(frame)
    assert session().plan is plan


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_many_bodies_that_only_turn_are_shown_and_other_objects_keep_their_deltas(scene, mode):
    scene.use_gravity, made, other = False, stones(scene, 120, (mode,)), cube("Other")
    other.delta_rotation_euler, other.delta_rotation_quaternion = (0, 0, 0.5), (0, 1, 0, 0)
    for number, stone in enumerate(made):
        stone.springworks.body.angular_velocity = (0, 0, 0.01 * (number + 1))
    for frame in (2, 3, 4):
        made[frame].name = f"A{frame}"  # which moves it in the file's list
        scene.frame_set(frame)
    sines = [stone.matrix_world[1][0] for stone in made]
    assert_allclose(sines, np.sin(0.01 * np.arange(1, 121) * seconds(4)), atol=1e-6)
    assert other.delta_rotation_euler[:] == (0, 0, 0.5)
    assert other.delta_rotation_quaternion[:] == (0, 1, 0, 0)


def test_many_bodies_are_shown_beside_a_linked_object(scene, tmp_path):
    library = str(tmp_path / "library.blend")
    bpy.data.libraries.write(library, {cube("Linked")})
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Linked"]
    stone = stones(scene, 120)[7]
    assert matrices(stone, [2, 3])[1, 1, 0] == pytest.approx(np.sin(seconds(3)), abs=1e-6)


@pytest.mark.parametrize("count", [3, 120])
def test_a_channel_that_was_out_of_use_counts_once_its_mode_is_chosen(scene, count):
    stone = stones(scene, count)[1]
    matrices(stone, [2, 3])
    stone.rotation_mode = "QUATERNION"
    matrices(stone, [4, 5])
    stone.rotation_quaternion = (0, 0, 0, 1)
    assert matrices(stone, [7])[0, 1, 0] == pytest.approx(np.sin(np.pi + seconds(7)), abs=1e-6)


def test_a_body_moved_into_an_inner_collection_or_out_of_the_scene_is_noticed(scene):
    stone, outer, inner = stones(scene, 120)[5], *map(bpy.data.collections.new, "ab")
    scene.collection.children.link(outer)
    outer.children.link(inner)
    matrices(stone, [2, 3])
    scene.collection.objects.unlink(stone)
    scene.frame_set(4)
    assert stone not in session().plan.figures
    inner.objects.link(stone)
    assert_allclose(path_of(stone, [25])[0], (10, 0, -9.81 / 2), atol=1e-5)


def test_each_baked_body_has_its_own_linear_keys_and_nothing_else_is_left(scene):
    made = stones(scene, 6, ("XYZ", "QUATERNION"))
    bpy.ops.springworks.bake(frame_end=25)
    owners = [scene] if inside("compat").HAS_SLOTS else made
    assert sorted(a.name for a in bpy.data.actions) == [f"{owner.name} Baked" for owner in owners]
    inside("runtime.session").sessions.clear()
    for number, stone in enumerate(made):
        assert {k.interpolation for c in curves(stone) for k in c.keyframe_points} == {"LINEAR"}
        assert inside("compat").slot_name(stone.animation_data) in ("", f"OB{stone.name}")
        end = matrices(stone, [25])[0]
        assert_allclose((*end[:3, 3], end[1, 0]), (2 * number, 0, -9.81 / 2, np.sin(1)), atol=1e-5)


def test_subframes_are_the_same_once_checkpoints_are_thinned(monkeypatch):
    weight, frames = tumbler()[1], [70, 3.5, 41.25, 66.5]
    expected, count = matrices(weight, frames), len(session().cache._checkpoints)
    inside("runtime.session").sessions.clear()
    monkeypatch.setattr(inside("runtime.cache"), "_CHECKPOINT_BYTES", 0)
    assert np.array_equal(matrices(weight, frames), expected)
    assert len(session().cache._checkpoints) < count


def test_bodies_that_turn_or_move_or_wait_each_get_their_own_pose(scene):
    scene.use_gravity = False
    turning, moving, both, waiting = stones(scene, 4)
    moving.springworks.body.angular_velocity = waiting.springworks.body.angular_velocity = (0, 0, 0)
    moving.springworks.body.velocity = both.springworks.body.velocity = (0, 3, 0)
    for frame in (2, 3, 25):
        scene.frame_set(frame)
    found = [
        (*o.matrix_world.translation, o.matrix_world[1][0])
        for o in (turning, moving, both, waiting)
    ]
    sine = np.sin(1)
    assert_allclose(
        found, [(0, 0, 0, sine), (2, 3, 0, 0), (4, 3, 0, sine), (6, 0, 0, 0)], atol=1e-5
    )
