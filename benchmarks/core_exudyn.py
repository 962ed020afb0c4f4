"""A rig in Exudyn's fast build: as bodies under constraints, or as a kinematic tree."""

import contextlib
import io
import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from core_rigs import GRAVITY, Rig, axes_of, joint_speeds

import physics_core as pc


@cache
def _modules() -> tuple[Any, Any]:
    os.environ["EXUDYN_MODULE"] = "fast"  # AVX2, and no range checks
    with contextlib.redirect_stdout(io.StringIO()):
        return import_module("exudyn"), import_module("exudyn.utilities")


def _recording() -> dict[str, Any]:
    position = _modules()[0].OutputVariableType.Position
    return {"outputVariableType": position, "storeInternal": True, "writeToFile": False}


def _add_bodies(system: Any, rig: Rig, rotations: str) -> tuple[Callable[[Any, Any], Any], list]:
    """Gives a maker of markers at a body's own point, and a sensor for each body."""
    exudyn, items = _modules()
    made = {pc.WORLD: system.CreateGround()}
    for body in rig.bodies:
        made[body] = system.CreateRigidBody(
            referencePosition=list(body.position),
            referenceRotationMatrix=axes_of(body),
            initialVelocity=list(body.velocity),
            initialAngularVelocity=list(body.angular_velocity),
            inertia=items.RigidBodyInertia(body.mass, np.diag(body.inertia)),
            gravity=list(GRAVITY),
            nodeType=getattr(exudyn.NodeType, f"Rotation{rotations}"),
        )
    for joint in rig.joints:
        where = {"itemNumbers": [made[joint.a], made[joint.b]], "position": list(joint.point)}
        if joint.kind == "ball":
            system.CreateSphericalJoint(**where)
        elif joint.kind == "hinge":
            system.CreateRevoluteJoint(**where, axis=list(joint.axis))
        else:
            system.CreatePrismaticJoint(**where, axis=list(joint.axis))

    def marker(body: Any, point: Any) -> Any:
        return items.MarkerBodyPosition(bodyNumber=made[body], localPosition=list(point))

    return marker, [items.SensorBody(bodyNumber=made[b], **_recording()) for b in rig.bodies]


def _add_tree(system: Any, rig: Rig) -> tuple[Callable[[Any, Any], Any], list]:
    """The same for hinges and sliders along +X, +Y or +Z. Frames start with the world's axes."""
    exudyn, items = _modules()
    joints, bodies = rig.joints, [joint.b for joint in rig.joints]
    origin = {pc.WORLD: np.zeros(3)} | {joint.b: np.array(joint.point, float) for joint in joints}
    kinds = {"hinge": "Revolute", "slider": "Prismatic"}
    node = items.NodeGenericODE2(
        referenceCoordinates=[0.0] * len(joints),
        initialCoordinates=[0.0] * len(joints),
        initialCoordinates_t=[joint_speeds(joint)[0] for joint in joints],
        numberOfODE2Coordinates=len(joints),
    )
    tree = items.ObjectKinematicTree(
        nodeNumber=system.AddNode(node),
        gravity=list(GRAVITY),
        jointTypes=[
            getattr(exudyn.JointType, kinds[j.kind] + "XYZ"[list(j.axis).index(1)]) for j in joints
        ],
        linkParents=[-1 if j.a is pc.WORLD else bodies.index(j.a) for j in joints],
        jointTransformations=exudyn.Matrix3DList([np.eye(3)] * len(joints)),
        jointOffsets=exudyn.Vector3DList([origin[j.b] - origin[j.a] for j in joints]),
        linkInertiasCOM=exudyn.Matrix3DList(
            [axes_of(b) @ np.diag(b.inertia) @ axes_of(b).T for b in bodies]
        ),
        linkCOMs=exudyn.Vector3DList([b.position - origin[b] for b in bodies]),
        linkMasses=[b.mass for b in bodies],
    )
    number = system.AddObject(tree)

    def place(body: Any, point: Any) -> dict[str, Any]:
        local = body.position + axes_of(body) @ point - origin[body]
        return {"objectNumber": number, "linkNumber": bodies.index(body), "localPosition": local}

    def marker(body: Any, point: Any) -> Any:
        return items.MarkerKinematicTreeRigid(**place(body, point))

    sensors = [items.SensorKinematicTree(**place(b, (0, 0, 0)), **_recording()) for b in rig.bodies]
    return marker, sensors


def build(
    rig: Rig,
    interval: float,
    steps: int,
    solver: str,
    coordinates: str,
    matrices: str = "EXUdense",
    newton: float = 1e-8,
    spectral_radius: float = 0.9,
) -> Callable[[int], Any]:
    """`coordinates` is "tree", or how bodies turn. `newton` is that iteration's tolerance."""
    exudyn, items = _modules()
    container = exudyn.SystemContainer()
    system = container.AddSystem()
    is_tree = coordinates == "tree"
    marker, sensors = _add_tree(system, rig) if is_tree else _add_bodies(system, rig, coordinates)
    for link in rig.links:
        ends = marker(link.a, link.point_a), marker(link.b, link.point_b)
        spring = items.ObjectConnectorSpringDamper(
            markerNumbers=[system.AddMarker(end) for end in ends],
            referenceLength=link.rest_length,
            stiffness=link.stiffness,
            damping=link.damping,
        )
        system.AddObject(spring)
    sensors = [system.AddSensor(sensor) for sensor in sensors]
    system.Assemble()

    settings = exudyn.SimulationSettings()
    settings.solution.file.write, settings.solution.sensors.writePeriod = False, interval
    settings.linearSolver.solverType = getattr(exudyn.LinearSolverType, matrices)
    settings.linearSolver.reuseAnalyzedPattern = True
    stepping = settings.timeIntegration
    stepping.adaptiveStep = stepping.automaticStepSize = False
    stepping.explicit.computeEndOfStepAccelerations = False
    stepping.newton.useModifiedNewton = True
    stepping.newton.relativeTolerance = stepping.newton.absoluteTolerance = newton
    stepping.generalizedAlpha.spectralRadius = spectral_radius

    def run(samples: int) -> Any:
        if not samples:
            return np.array([[body.position for body in rig.bodies]])
        stepping.endTime, stepping.numberOfSteps = samples * interval, samples * steps
        kind = getattr(exudyn.DynamicSolverType, solver)
        container.GetSystem(0).SolveDynamic(settings, kind, showCausingItems=False)
        return np.stack([system.GetSensorStoredData(s)[:, 1:] for s in sensors], axis=1)

    return run
