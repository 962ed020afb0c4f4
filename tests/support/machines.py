"""Parts of the machines that the tests of rows are built from."""

import numpy as np
import pytest

import physics_core as pc

TIMES = np.arange(13) / 24


def both_steppers(precise, fixed):
    """Runs a test with `options` for each stepper, and the error `within` which it must stay."""
    cases = [({}, precise), ({"steps_per_second": 240}, fixed)]
    return pytest.mark.parametrize(("options", "within"), cases, ids=["precise", "fixed"])


def turned(motion, body, axis=2):
    """The angle of a body that turns about one of the world's axes."""
    q = motion.orientation(body)
    return 2 * np.unwrap(np.arctan2(q[:, 1 + axis], q[:, 0]))


def wheel(scene, inertia=1.0, position=(0, 0, 0), on=pc.WORLD, spin=0.0, **joint):
    """A body on a hinge about Z, and that hinge."""
    start = {"position": position, "angular_velocity": (0, 0, spin)}
    body = scene.add(pc.Body("wheel", inertia=(inertia,) * 3, **start))
    return body, scene.add(pc.Joint("hinge", on, body, **joint))
