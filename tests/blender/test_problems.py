import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import (
    assign,
    cube,
    empty,
    hang,
    inside,
    join,
    key,
    matrices,
    path_of,
    problems,
    seconds,
    select,
    session,
)
from theory import drop

NAN = float("nan")


def delete(obj):
    select(obj)
    bpy.ops.object.delete()


def give_rigid_body(obj):
    select(obj)
    bpy.ops.rigidbody.object_add()


def squash_parent(obj):
    obj.parent = empty("Squashed")
    obj.parent.scale = (1, 2, 1)


def run_away(link):
    assign(
        link.springworks.link, kind="CUSTOM", stiffness=1, cubic_stiffness=-5, quadratic_stiffness=0
    )


FAULTS = {
    "deleted end": (lambda h, w, k: delete(h), "Bad", "lost its end A"),
    "removed end": (lambda h, w, k: bpy.data.objects.remove(h), "Bad", "has no end A"),
    "same ends": (lambda h, w, k: assign(k.springworks.link, object_a=w), "Bad", "both ends"),
    "zero mass": (lambda h, w, k: assign(w.springworks.body, mass=0), "Load", "mass must be more"),
    "negative mass": (
        lambda h, w, k: assign(w.springworks.body, mass=-1),
        "Load",
        "mass must be more",
    ),
    "nan stiffness": (lambda h, w, k: assign(k.springworks.link, stiffness=NAN), "Bad", "finite"),
    "nan velocity": (
        lambda h, w, k: assign(w.springworks.body, velocity=(NAN, 0, 0)),
        "Load",
        "finite",
    ),
    "nan hook": (lambda h, w, k: assign(h, location=(NAN, 0, 0)), "Bad", "finite"),
    "zero scale": (lambda h, w, k: assign(w, scale=(1, 0, 1)), "Load", "scale of zero"),
    "rigid body": (lambda h, w, k: give_rigid_body(w), "Load", "rigid body world"),
    "constraint": (
        lambda h, w, k: w.constraints.new("LIMIT_LOCATION"),
        "Load",
        "overrides its motion",
    ),
    "uneven parent": (lambda h, w, k: squash_parent(w), "Load", "non-uniformly scaled parent"),
    "keyed deltas": (
        lambda h, w, k: key(w, "delta_location", {1: (0, 0, 1)}),
        "Load",
        "delta transform",
    ),
    "diverged": (lambda h, w, k: run_away(k), "Load", "stopped at t ="),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_logged_and_not_baked_while_other_rigs_play(name, caplog):
    _, healthy, _ = hang()
    hook, load = empty("Peg", (5, 0, 0)), cube("Load", (5, 0, -2))
    link = join(hook, load)
    link.name = "Bad"
    bpy.context.scene.frame_set(5)
    spoil, culprit, cause = FAULTS[name]
    spoil(hook, load, link)

    assert_allclose(path_of(healthy, [40])[:, 2], -3 - drop(seconds([40]), 20, 2), atol=1e-5)
    assert np.isfinite(matrices(load, [39.5, 40])).all()
    [message] = problems()
    assert f'"{culprit}"' in message and cause in message
    assert caplog.text.count(cause) == 1
    bpy.ops.springworks.select(uid=session().problems()[0].uid)
    assert bpy.context.object.name == culprit
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.springworks.bake(frame_end=40)
    assert healthy.animation_data is None
    select(healthy)
    assert bpy.ops.springworks.bake(frame_end=40, only_selected=True) == {"FINISHED"}


def test_a_diverged_run_holds_its_last_good_pose(each_backend):
    _, weight, link = hang()
    run_away(link)
    heights = path_of(weight, [100, *range(1, 40)])[:, 2]
    last_good = int(problems()[0].removesuffix(".").split()[-1])
    assert heights[last_good] < heights[last_good - 1] < -3
    assert set(heights[last_good:]) == {heights[0]}


def test_a_rig_with_no_dynamic_body_says_so():
    hang()[1].springworks.body.role = "ANCHOR"
    assert "no dynamic body" in problems()[0]
    with pytest.raises(RuntimeError, match="no dynamic body"):
        bpy.ops.springworks.bake()


def test_coincident_ends_hang_like_a_spring_of_no_length():
    weight = cube("Weight")
    join(empty("Hook"), weight, stiffness=20, damping=2)
    assert_allclose(path_of(weight, [20])[:, 2], -drop(seconds([20]), 20, 2), atol=1e-5)


def test_keys_on_a_setting_that_is_read_once_are_pointed_out():
    _, weight, _ = hang()
    key(weight, "springworks.body.mass", {1: 2, 20: 5})
    assert_allclose(path_of(weight, [20])[:, 2], -3 - drop(seconds([20]), 20, 2, mass=2), atol=1e-5)
    assert "only its value at the start" in problems()[0]


def test_limits_are_refused_at_once(scene, monkeypatch):
    _, weight, _ = hang()
    assert path_of(weight, [500_000]).tolist() == [[0, 0, -3]]
    assert "limit of 100,000 frames" in problems()[0]
    monkeypatch.setattr(inside("runtime.cache"), "MOST_BYTES", 2**20)
    scene.frame_set(50_000)
    assert "GB of cache" in problems()[0]
    assert len(session().cache) < 2
    monkeypatch.setattr(inside("bridge.survey"), "MOST_BODIES", 1)
    cube("Stone", role="DYNAMIC")
    assert "has 2 bodies, and the limit is 1" in problems()[0]


def test_an_unexpected_exception_becomes_a_problem(scene, monkeypatch, capfd):
    hang()
    errors = []
    monkeypatch.setattr(inside("problems").log, "exception", lambda *text: errors.append(text))
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "fortran")
    assert "numpy or numba" in problems()[0]
    assert len(errors) == 1 and "Traceback" not in capfd.readouterr().err
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numpy")
    assert not problems()


def test_keys_that_the_simulation_overrides_are_pointed_out():
    _, weight, _ = hang()
    key(weight, "location", {1: 0, 9: 4}, index=0)
    assert_allclose(path_of(weight, [20]), [(0, 0, -3 - drop(seconds(20), 20, 2))], atol=1e-5)
    assert "Release Later" in problems()[0]


@pytest.mark.parametrize("as_instance", [False, True])
def test_a_linked_rig_plays_or_says_why_not(scene, tmp_path, as_instance):
    collection = bpy.data.collections.new("Rig")
    for obj in hang():
        collection.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {collection})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(
        directory=str(tmp_path / "library.blend" / "Collection"),
        filename="Rig",
        instance_collections=as_instance,
    )
    if as_instance:
        assert "Make a library override" in problems()[0]
        return
    assert_allclose(
        path_of(bpy.data.objects["Weight"], [20])[:, 2], -3 - drop(seconds([20]), 20, 2), atol=1e-5
    )
    with pytest.raises(RuntimeError, match="Make a library override"):
        bpy.ops.springworks.bake()
