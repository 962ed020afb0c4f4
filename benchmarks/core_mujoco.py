"""A rig in MuJoCo: joints in its own coordinates, links as tendons, and no constraint solver."""

from collections import defaultdict
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from core_rigs import GRAVITY, Rig, axes_of, joint_speeds

import physics_core as pc

_KINDS = {"ball": "ball", "hinge": "hinge", "slider": "slide"}


def _text(numbers: Any) -> str:
    return " ".join(str(float(number)) for number in numbers)


def _tendons(rig: Rig) -> tuple[str, dict[Any, str]]:
    """The tendons, and each node's sites."""
    tendons, sites = [], defaultdict(str)
    axes = {node: axes_of(node) for node in (*rig.bodies, *rig.anchors)}
    for n, link in enumerate(rig.links):
        sites[link.a] += f'<site name="a{n}" pos="{_text(axes[link.a] @ link.point_a)}"/>'
        sites[link.b] += f'<site name="b{n}" pos="{_text(axes[link.b] @ link.point_b)}"/>'
        tendons.append(
            f'<spatial stiffness="{link.stiffness}" damping="{link.damping}" '
            f'springlength="{link.rest_length}"><site site="a{n}"/><site site="b{n}"/></spatial>'
        )
    return "".join(tendons), sites


def _xml(rig: Rig, integrator: str) -> str:
    """Every body's frame starts at its centre of mass, with the world's axes."""
    tendons, sites = _tendons(rig)
    joint_of, children = {joint.b: joint for joint in rig.joints}, defaultdict(list)
    for body in rig.bodies:
        children[joint_of[body].a if body in joint_of else pc.WORLD].append(body)

    def nested(body: Any, parent: Any) -> str:
        freedom = "<freejoint/>"
        if joint := joint_of.get(body):
            point = _text(np.subtract(joint.point, body.position))
            freedom = (
                f'<joint type="{_KINDS[joint.kind]}" pos="{point}" axis="{_text(joint.axis)}"/>'
            )
        return (
            f'<body name="{body.name}" pos="{_text(np.subtract(body.position, parent.position))}">'
            f'{freedom}<inertial pos="0 0 0" quat="{_text(body.orientation)}" mass="{body.mass}" '
            f'diaginertia="{_text(body.inertia)}"/>{sites[body]}'
            f"{''.join(nested(child, body) for child in children[body])}</body>"
        )

    world = [f'<body pos="{_text(a.position)}">{sites[a]}</body>' for a in rig.anchors]
    world += [nested(body, pc.WORLD) for body in children[pc.WORLD]]
    unused = ("constraint", "contact", "actuation", "sensor", "island")
    flags = " ".join(f'{flag}="disable"' for flag in unused)
    return (
        f'<mujoco><option integrator="{integrator}" gravity="{_text(GRAVITY)}"><flag {flags}/>'
        f"</option><worldbody>{''.join(world)}</worldbody><tendon>{tendons}</tendon></mujoco>"
    )


def build(rig: Rig, interval: float, steps: int, integrator: str) -> Callable[[int], Any]:
    mujoco: Any = import_module("mujoco")
    mujoco.set_mju_user_warning(lambda _: None)  # or it writes a log file; `run` checks instead
    model = mujoco.MjModel.from_xml_string(_xml(rig, integrator))
    model.opt.timestep = interval / steps
    data, speeds = mujoco.MjData(model), np.zeros(model.nv)
    rows = np.array([model.body(body.name).id for body in rig.bodies])
    jointed = {joint.b: joint_speeds(joint) for joint in rig.joints}
    for body, first in zip(rig.bodies, model.body_dofadr[rows], strict=True):
        own = jointed.get(body, (*body.velocity, *body.angular_velocity))
        speeds[first : first + len(own)] = own

    def run(samples: int) -> Any:
        mujoco.mj_resetData(model, data)
        data.qvel[:] = speeds
        positions = np.empty((samples + 1, len(rows), 3))
        for sample in range(samples + 1):
            if sample:
                mujoco.mj_step(model, data, steps)
            if data.warning.number.any():
                raise FloatingPointError(f"MuJoCo is unstable at {steps} steps for each sample.")
            mujoco.mj_kinematics(model, data)
            positions[sample] = data.xpos[rows]
        return positions

    return run
