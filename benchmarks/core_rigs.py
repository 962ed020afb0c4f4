"""The rigs that every engine is given, written as items of the core. Gravity is the Earth's."""

import json
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from net import BOX, DAMPING, SIDE, STIFFNESS, Cell, cells_of, is_rim, pairs_of

import physics_core as pc

GRAVITY = (0.0, 0.0, -9.81)
FLYBALL = Path(__file__).resolve().parents[2] / "shared" / "reference" / "mbs_a05_flyball.json"
_REST = 0.5  # of the net's links, which span 0.6 m
_ROD, _ROD_WIDTH, _ROD_MASS = 0.1, 0.02, 0.1
_LEAN, _SWIRL = np.radians(30), 0.3  # rad from the vertical, and rad/s about it


class Rig(NamedTuple):
    """Joints make a tree: each one's B is a new body, and its A is the world or an earlier B."""

    bodies: list[Any]
    anchors: list[Any]
    links: list[Any]
    joints: list[Any]


def axes_of(node: Any) -> Any:
    """The matrix that takes a body's own axes to the world's, at the start."""
    w, x, y, z = node.orientation
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * skew + 2 * skew @ skew


def joint_speeds(joint: Any) -> Any:
    """Of B against A at the start: three for a ball, and one for a hinge or a slider."""
    a, b = joint.a, joint.b
    velocity, spin = (getattr(a, name, np.zeros(3)) for name in ("velocity", "angular_velocity"))
    if joint.kind == "slider":
        carried = velocity + np.cross(spin, np.subtract(b.position, a.position))
        return [np.dot(joint.axis, b.velocity - carried)]
    turning = np.subtract(b.angular_velocity, spin)
    return turning if joint.kind == "ball" else [np.dot(joint.axis, turning)]


def _face(cell: Cell, towards: Cell) -> tuple[float, float, float]:
    return BOX / 2 * (towards[0] - cell[0]), BOX / 2 * (towards[1] - cell[1]), 0.0


def net(side: int = SIDE) -> Rig:
    """Links go from face to face, and are pre-stretched."""
    rig, nodes = Rig([], [], [], []), {}
    box = partial(pc.Body, inertia=(BOX**2 / 6,) * 3)
    for cell in cells_of(side):
        kind, items = (pc.Anchor, rig.anchors) if is_rim(cell, side) else (box, rig.bodies)
        nodes[cell] = kind(str(cell), position=(*cell, 0))
        items.append(nodes[cell])
    link = partial(pc.Link, stiffness=STIFFNESS, damping=DAMPING, rest_length=_REST)
    for a, b in pairs_of(side):
        rig.links.append(link(nodes[a], nodes[b], point_a=_face(a, b), point_b=_face(b, a)))
    return rig


def chain(length: int = 100) -> Rig:
    """Rods on ball joints, let go straight, leaning and swirling, so that they leave the plane."""
    rig, last = Rig([], [], [], []), pc.WORLD
    along, spin = np.array([np.sin(_LEAN), 0, -np.cos(_LEAN)]), np.array([0, 0, _SWIRL])
    across, about = _ROD_MASS * (_ROD**2 + _ROD_WIDTH**2) / 12, _ROD_MASS * _ROD_WIDTH**2 / 6
    for n in range(length):
        centre = (n + 0.5) * _ROD * along
        rod = pc.Body(
            f"rod {n}",
            mass=_ROD_MASS,
            inertia=(across, across, about),
            position=centre,
            orientation=(np.cos(_LEAN / 2), 0, -np.sin(_LEAN / 2), 0),
            velocity=np.cross(spin, centre),
            angular_velocity=spin,
        )
        rig.bodies.append(rod)
        rig.joints.append(pc.Joint("ball", last, rod, point=n * _ROD * along))
        last = rod
    return rig


def published_flyball() -> Any:
    return json.loads(FLYBALL.read_text())


def flyball() -> Rig:
    case, nodes = published_flyball(), {"world": pc.WORLD}
    rig = Rig([], [], [], [])
    for b in case["bodies"]:
        pose = {"position": b["pos"], "orientation": b["quat"]}
        speeds = {"velocity": b["vel"], "angular_velocity": b["angvel"]}
        rig.bodies.append(
            pc.Body(b["name"], mass=b["mass"], inertia=b["inertia"], **pose, **speeds)
        )
        nodes[b["name"]] = rig.bodies[-1]
    for k in case["links"]:
        link = pc.Link(nodes[k["a"]], nodes[k["b"]], stiffness=k["k"], damping=k["c"])
        link.rest_length = k["rest"]
        link.point_a = np.subtract(k["point_a"], link.a.position) @ axes_of(link.a)
        link.point_b = np.subtract(k["point_b"], link.b.position) @ axes_of(link.b)
        rig.links.append(link)
    for j in case["joints"]:
        ends = nodes[j["a"]], nodes[j["b"]]
        rig.joints.append(pc.Joint(j["type"], *ends, point=j["point"], axis=j["axis"]))
    return rig
