import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.parametrize("each_backend", ["numba"], indirect=True)

CLOUD = """
import hashlib, os, numba, numpy as np, physics_core as pc
from concurrent.futures import ThreadPoolExecutor

random = np.random.default_rng(0)
places, masses = random.normal(size=(2003, 3)), random.uniform(1, 2, 2003)

def velocities(count=2003):
    scene = pc.Scene(gravity=(0, 0, 0), attraction=1e-3, softening=0.1)
    bodies = [scene.add(pc.Body(mass=m, position=p)) for m, p in zip(masses[:count], places)]
    motion = pc.simulate(scene, [0.2], steps_per_second=100)
    return np.array([motion.velocity(body)[0] for body in bodies])

def digest(*_):
    return hashlib.sha256(velocities()).hexdigest()
"""


def printed(code, **variables):
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", CLOUD + code],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split(), done.stderr


def test_shared_attraction_follows_newtons_law():
    code = """
now, speeds = places.copy(), 0 * places
for _ in range(20):
    way = now - now[:, None]
    speeds += 0.01 * 1e-3 * np.einsum("ij,ijk->ik", masses * ((way**2).sum(2) + 0.01) ** -1.5, way)
    now += 0.01 * speeds
print(np.abs(velocities() - speeds).max(), numba.threading_layer())
"""
    (error, layer), said = printed(code)
    assert float(error) < 1e-12 and layer == "workqueue" and not said


def test_the_result_is_the_same_on_any_cores_in_threads_and_after_a_fork():
    code = """
print(digest(), *ThreadPoolExecutor(3).map(digest, range(3)), flush=True)
if hasattr(os, "fork"):
    if os.fork() == 0:
        print(digest(), flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
"""
    found = printed(code, NUMBA_NUM_THREADS="3")[0]
    found += printed("print(digest())", NUMBA_NUM_THREADS="1")[0]
    alone, said = printed("print(digest())", NUMBA_THREADING_LAYER="none")
    assert len(found) >= 5 and set(found) == set(alone)
    assert "one core is used" in said


def test_a_small_scene_starts_no_threads():
    code = "velocities(50); import sys; print('numba.np.ufunc.workqueue' in sys.modules)"
    assert printed(code)[0] == ["False"]


PENDULUMS = """
def swings(count=250):
    scene, bobs = pc.Scene(), []
    for n, (x, y, _) in enumerate(places[:count]):
        hook = scene.add(pc.Anchor(position=(n, 0, 0)))
        bobs.append(scene.add(pc.Body(position=(n + x, y, -1), mass=masses[n])))
        if n % 2:
            scene.add(pc.Joint("ball", hook, bobs[-1], point=hook.position))
        else:
            scene.add(pc.Link(hook, bobs[-1], stiffness=10.0 + n, point_b=(0.1, 0, 0)))
    motion = pc.simulate(scene, [0.5, 1.0])
    return np.array([motion.position(bob) for bob in bobs])

few, many = swings(10), swings()
print(hashlib.sha256(many).hexdigest(), np.abs(many[:10] - few).max(), numba.threading_layer())
"""


def test_separate_rigs_share_the_cores_and_move_as_they_do_alone():
    one, three = (printed(PENDULUMS, NUMBA_NUM_THREADS=n)[0] for n in ("1", "3"))
    assert one == three and float(one[1]) == 0.0 and one[2] == "workqueue"
