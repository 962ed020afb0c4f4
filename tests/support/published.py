"""The published cases in ../shared/reference, as scenes of the core."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import physics_core as pc

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "reference"


def load(name):
    path = FOLDER / f"{name}.json"
    if not path.exists():
        pytest.skip(f"the published results are not in {FOLDER}")
    return json.loads(path.read_text())


def rotation(quaternion):
    return Rotation.from_quat(np.roll(quaternion, -1, axis=-1))


def in_body_axes(body, point):
    return rotation(body.orientation).inv().apply(np.subtract(point, body.position))


def build(case):
    scene = pc.Scene(gravity=case["gravity"], attraction=case["nbody_G"])
    bodies = {"world": pc.WORLD}
    for b in case["bodies"]:
        bodies[b["name"]] = scene.add(
            pc.Body(
                b["name"],
                mass=b["mass"],
                inertia=b["inertia"],
                position=b["pos"],
                orientation=b["quat"],
                velocity=b["vel"],
                angular_velocity=b["angvel"],
                drag=b["drag"],
            )
        )
    for k in case["links"]:
        a, b = bodies[k["a"]], bodies[k["b"]]
        points = {
            "point_a": in_body_axes(a, k["point_a"]),
            "point_b": in_body_axes(b, k["point_b"]),
        }
        law = {"stiffness": k["k"], "quadratic_stiffness": k["k2"], "cubic_stiffness": k["k3"]}
        scene.add(pc.Link(a, b, rest_length=k["rest"], damping=k["c"], **points, **law))
    for j in case["joints"]:
        ends = bodies[j["a"]], bodies[j["b"]]
        scene.add(pc.Joint(j["type"], *ends, point=j["point"], axis=j["axis"]))
    return scene, bodies


def errors(case, **options):
    """The largest error of each published quantity."""
    scene, bodies = build(case)
    motion = pc.simulate(scene, case["reference"]["times"], **options)
    worst = {}
    for series in case["reference"]["series"]:
        body, quantity, values = bodies[series["body"]], series["quantity"], series["values"]
        turn, spin = rotation(motion.orientation(body)), motion.angular_velocity(body)
        arm = turn.apply(in_body_axes(body, series["point"] or body.position))
        if quantity == "quat":
            error = (turn * rotation(np.array(values)).inv()).magnitude()
        else:
            found = {
                "position": motion.position(body) + arm,
                "velocity": motion.velocity(body) + np.cross(spin, arm),
                "angvel_world": spin,
                "angvel_body": turn.inv().apply(spin),
            }[quantity]
            error = np.linalg.norm(found - values, axis=1)
        worst[quantity] = max(worst.get(quantity, 0.0), error.max())
    return worst
