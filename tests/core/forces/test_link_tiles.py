"""Compiled code takes many links in tiles, and NumPy all at once. They must agree."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import physics_core as pc
from physics_core.kernels.primitives import ROOM_COLUMNS

pytestmark = pytest.mark.parametrize("each_backend", ["numba"], indirect=True)

LAWS = {
    "plain": {},
    "cubic": {"cubic_stiffness": 40.0, "preload": 1.0},
    "cords": {"pull_only": True},
    "stops": {"max_length": 1.5, "stop_stiffness": 30.0},
    "curves": {"curve": [(-1, -5), (0, 0), (1, 20)], "damper_curve": [(-1, -1), (0, 0), (1, 2)]},
    "creep": {"series_stiffness": 10.0, "series_damping": 3.0},
    "breaking": {"break_stretch": 0.3},
    "stiff": {"stiffness": 1e6},
}


def tangle(scene, random, count, arm, law):
    """Links at random among a few bodies, so that neighbours in a tile share their nodes."""
    nodes = [scene.add(pc.Anchor(position=random.normal(size=3)))]
    for place, velocity in random.normal(size=(6, 2, 3)):
        nodes.append(scene.add(pc.Body(position=place, velocity=velocity, inertia=(1, 2, 2.5))))
    links = []
    for n in range(count):
        (a, b), points = random.choice(7, 2, replace=False), arm * random.normal(size=(2, 3))
        settings = {"stiffness": random.uniform(1, 5), "damping": 0.1} | (law if n % 7 == 3 else {})
        link = pc.Link(nodes[a], nodes[b], point_a=points[0], point_b=points[1], **settings)
        links.append(scene.add(link))
    return nodes[1:], links


@pytest.mark.parametrize("arm", [0.0, 0.2])
@pytest.mark.parametrize("name", LAWS)
def test_tiles_pull_as_all_links_at_once_do(name, arm, monkeypatch):
    scene, random, found = pc.Scene(), np.random.default_rng(0), []
    rigs = [tangle(scene, random, count, arm, LAWS[name]) for count in (19, ROOM_COLUMNS + 7)]
    for backend in ("numba", "numpy"):
        monkeypatch.setenv("SPRINGWORKS_BACKEND", backend)
        motion = pc.simulate(scene, [0.1], steps_per_second=200 if name == "stiff" else None)
        reads = (motion.position, motion.orientation)
        poses = [read(body)[0] for bodies, _ in rigs for body in bodies for read in reads]
        tensions = [motion.tension(link) for _, links in rigs for link in links]
        found.append(np.concatenate(poses + tensions))
    assert_allclose(*found, rtol=1e-7, atol=1e-8)
