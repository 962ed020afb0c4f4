"""So many contacts that the compiled backend sweeps them in batches."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from theory import G

import physics_core as pc
from physics_core.model.impulse_tables import CONTACTS, GROUP
from physics_core.runners.simulation import Simulation, copy_state

pytestmark = pytest.mark.parametrize("each_backend", ["numba"], indirect=True)
PLACES = [(3.0 * x, 3.0 * y) for x, y in np.ndindex(15, 15)]


def floor(slope=0.0, **surface):
    scene = pc.Scene((G * np.sin(slope), 0, -G * np.cos(slope)))
    scene.add(pc.Anchor(shape=pc.Plane(), **surface))
    return scene


def box(scene, position, size=(1, 1, 1), **body):
    return scene.add(pc.Body(position=position, shape=pc.Box(size), **body))


@pytest.mark.parametrize("tied", [False, True])
def test_loaded_sledges_slide_each_by_its_own_friction(tied):
    scene, frictions = floor(0.5, friction=1), np.linspace(0.1, 0.4, len(PLACES))
    sledges = [
        box(scene, (*place, 0.2), (2, 1, 0.4), mass=2, friction=friction**2)
        for place, friction in zip(PLACES, frictions, strict=True)
    ]
    loads = [
        box(scene, (*place, 0.5), (0.7, 0.5, 0.2), orientation=(1, 0, 0, 0.1), friction=100)
        for place in PLACES
    ]
    if tied:
        scene.add(pc.Joint("fixed", sledges[0], loads[0]))
    motion = pc.simulate(scene, [1])
    expected = np.outer(G * (np.sin(0.5) - frictions * np.cos(0.5)) / 2, (1, 0, 0))
    for bodies in (sledges, loads):
        moved = [motion.position(body)[0] - body.position for body in bodies]
        assert_allclose(moved, expected, atol=1e-3)


def test_boxes_that_land_together_rebound_by_their_restitution():
    scene = floor()
    boxes = [box(scene, (*place, 1.5), restitution=0.8 * (k % 2)) for k, place in enumerate(PLACES)]
    motion = pc.simulate(scene, [np.sqrt(2 / G) * 1.8])
    heights = [motion.position(body)[0, 2] - 0.5 for body in boxes]
    assert_allclose(heights, 0.64 * (np.arange(len(boxes)) % 2), atol=1e-3)


def test_a_tray_that_touches_every_box_carries_them_all():
    scene = floor(friction=0)
    box(scene, (21, 21, 0.5), (50, 50, 1), mass=1000, velocity=(1, 0, 0))
    boxes = [box(scene, (*place, 1.5), velocity=(1, 0, 0)) for place in PLACES]
    motion = pc.simulate(scene, [0.25])
    moved = [motion.position(body)[0] - body.position for body in boxes]
    assert_allclose(moved, [(0.25, 0, 0)] * len(boxes), atol=1e-3)


def test_a_falling_pile_gains_no_energy_and_resumes_exactly():
    random, scene = np.random.default_rng(0), floor()
    for place in np.ndindex(9, 9, 5):
        box(scene, 1.8 * np.add(place, 0.5), orientation=random.normal(size=4))
    simulation, energies, kept = Simulation(scene), [], []
    progress = simulation.first_state()
    for time in np.arange(11) / 4:
        kept.append(copy_state(progress))
        simulation.advance(progress, time, 1000)
        last = simulation.observe(progress, time)
        energies.append(sum(simulation.energy()))
    assert np.diff(energies).max() < 1e-4 * energies[0] and last.position[:-2, 2].min() > 0.495
    for again, state in ((simulation, kept[-3]), (Simulation(scene), kept[-2])):
        again.advance(state, 2.5, 1000)
        assert (again.observe(state, 2.5).position == last.position).all()


def test_each_contact_of_a_crowd_has_one_lane_and_no_batch_has_a_body_twice():
    random, scene = np.random.default_rng(0), floor()
    for place in np.ndindex(9, 9, 5):
        box(scene, 1.8 * np.add(place, 0.5), orientation=random.normal(size=4))
    simulation = Simulation(scene)
    simulation.advance(simulation.first_state(), 1.5, 1000)
    items = simulation._runners[0]._contact.fixed._items
    ends, batches = items.ends[: items.counts[CONTACTS], :2], iter(items.crowd.batches)
    crowded, dealt = np.flatnonzero(items.group[ends[:, 0], GROUP.batch] >= 0), []
    while len(dealt) < len(crowded):
        batch = next(batches)
        bodies = batch["ends"][batch["ends"] < len(items.group)]
        assert len(set(bodies)) == len(bodies)
        for listed in items.crowd.layers["items"][batch["first"] : batch["stop"]]:
            assert (ends[listed] == batch["ends"].T)[listed >= 0].all()
            dealt += listed[listed >= 0].tolist()
    assert len(dealt) > 750 and sorted(dealt) == crowded.tolist()


def test_skipping_the_pairs_that_were_seen_apart_changes_nothing():
    random, scene = np.random.default_rng(0), pc.Scene()
    tilt = pc.Track([0, 1], [(1, 0, 0, 0), (1, 0.1, 0, 0)], "linear")
    scene.add(pc.Anchor(shape=pc.Plane(), orientation=tilt))
    shapes = (pc.Box((1, 0.6, 0.3)), pc.Sphere(0.4), pc.Capsule(0.2, 0.6), pc.Cylinder(0.4, 0.5))
    for n, place in enumerate(np.ndindex(4, 4, 4)):
        motion = {"orientation": random.normal(size=4), "angular_velocity": random.normal(size=3)}
        scene.add(pc.Body(position=1.25 * np.add(place, 0.5), shape=shapes[n % 4], **motion))
    found = []
    for kept in (1.0, 0.0):
        simulation = Simulation(scene, steps_per_second=240)
        progress, fixed = simulation.first_state(), simulation._runners[0]._contact.fixed
        while not simulation.advance(progress, 1.5, 1):
            fixed._shapes.clear[:] *= kept
        found.append(simulation.observe(progress, 1.5).position)
    assert found[0][:64, 2].max() < 3 and (found[0] == found[1]).all()


@pytest.mark.parametrize(
    ("mass", "size", "speed"),
    [(1e-9, 1e-2, 0), (1e-24, 1, 0), (1e9, 1, 0), (1e24, 1, 0), (1, 1, 300)],
)
def test_a_crowd_of_any_scale_slides_by_its_friction(mass, size, speed):
    scene = floor(0.5, friction=0.3)
    body = {
        "size": (size, size, size / 2),
        "mass": mass,
        "friction": 0.3,
        "velocity": (speed, 0, 0),
    }
    boxes = [box(scene, size * np.array([*place, 0.25]), **body) for place in PLACES]
    motion, way = pc.simulate(scene, [1]), speed + G * (np.sin(0.5) - 0.3 * np.cos(0.5)) / 2
    moved = [motion.position(body)[0] - body.position for body in boxes]
    assert_allclose(moved, [(way, 0, 0)] * len(boxes), atol=1e-3)


def stack_beside_a_crowd(gap):
    random, scene = np.random.default_rng(0), floor()
    for place in PLACES:
        box(scene, (*place, 0.5), velocity=(0, 0.3, 0), friction=0)
    for n in range(10):
        place = (*random.uniform(-9.03, -8.97, 2), 0.25 + (0.5 + gap) * n)
        top = box(scene, place, (0.5,) * 3, orientation=(1, 0, 0, random.uniform(-0.2, 0.2)))
    return scene, top, (*place[:2], 4.75)


@pytest.mark.parametrize("gap", [0.005, 0.03, 0.1])
def test_a_stack_that_lands_beside_a_crowd_stands_straight(gap):
    scene, top, rest = stack_beside_a_crowd(gap)
    assert_allclose(pc.simulate(scene, [3]).position(top)[0], rest, atol=2e-4)


def test_a_stack_that_is_nudged_beside_a_crowd_only_rocks():
    """The ball comes sideways with 0.08 J, which would lift the stack by under 1 mm."""
    scene, top, rest = stack_beside_a_crowd(0.0)
    throw = {"position": (-9.45, -9, 4.25), "velocity": (0.9, 0, 1.7), "mass": 0.2}
    scene.add(pc.Body(shape=pc.Sphere(0.08), **throw))
    assert pc.simulate(scene, [6]).position(top)[0, 2] == pytest.approx(rest[2], abs=1e-3)
