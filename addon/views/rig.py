"""A plan's links, bodies and joints as arrays, so that a redraw need not visit each object."""

from collections.abc import Collection
from typing import NamedTuple
from weakref import WeakKeyDictionary

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..bridge.adapter import owner_of
from ..bridge.dependencies import place_node, pose_bone
from ..bridge.digests import bulk
from ..bridge.plan import Plan
from ..bridge.values import Array, split_sample
from ..properties.access import role_of
from ..properties.joint import JointSettings
from ..properties.link import LinkSettings
from ..runtime.session import Session, sessions
from ..ui.base import is_usable
from .freedoms import Freedom, freedoms_of

_FEW = 16  # places: up to here, reading them one by one is quicker than in bulk


class Joint(NamedTuple):
    uid: int
    places: tuple[int, int]
    frames: Array  # (2, 4, 4): the joint's frame in the space of each end
    freedoms: list[Freedom]


def session_to_draw(scene: Scene) -> Session | None:
    """The scene's session, if it has a plan and no render is using it."""
    session = sessions.get(scene.session_uid)
    if session is None or session.plan is None or bpy.app.is_job_running("RENDER"):
        return None
    shown, plan = session.shown, session.plan
    if shown and (len(shown.poses), len(shown.readings)) != (len(plan.figures), len(plan.links)):
        return None  # the plan has changed, and its pose is yet to come
    return session if is_usable(scene) else None


def carried(worlds: Array, points: Array) -> Array:
    """Each point through its own matrix."""
    return np.einsum("...ij,...j->...i", worlds[..., :3, :3], points) + worlds[..., :3, 3]


class Rig:
    """A place is an object or a bone that carries something. The bodies are the first places."""

    def __init__(self, plan: Plan) -> None:
        self._places = {(obj, ""): number for number, obj in enumerate(plan.figures)}
        self.bodies = {obj.session_uid: number for number, obj in enumerate(plan.figures)}
        self.centres = np.array([f.centre for f in plan.figures.values()]).reshape(-1, 3)
        self.links = {obj.session_uid: number for number, obj in enumerate(plan.links)}
        ends = [self._ends(obj.springworks.link, obj) for obj in plan.links]
        self.link_places = np.array(ends, dtype=int).reshape(-1, 2)
        self.link_points = np.array([plan.points[obj] for obj in plan.links]).reshape(-1, 2, 3)
        spots = np.column_stack([self.link_places.ravel(), self.link_points.reshape(-1, 3)])
        _, firsts, same = np.unique(spots, axis=0, return_index=True, return_inverse=True)
        self.link_spots = firsts[same].reshape(-1, 2)  # the first of all ends at the same point
        numbers: dict[object, int] = {
            f.body: number for number, f in enumerate(plan.figures.values())
        }
        links = plan.links.values()
        moved = [(numbers.get(link.a, -1), numbers.get(link.b, -1)) for link in links]
        self.link_bodies = np.array(moved, dtype=int).reshape(-1, 2)  # −1 for an anchor
        self.link_axes = np.array([link.axis or (0, 0, 0) for link in links]).reshape(-1, 3)
        self.twists = np.array([link.twist for link in links], dtype=bool)
        self.joints = [self._joint(plan, obj) for obj in plan.joints]
        self.place_uids = np.array([obj.session_uid for obj, _ in self._places], dtype=int)
        self._bones = [(n, obj, bone) for (obj, bone), n in self._places.items() if bone]

    def _ends(self, tie: LinkSettings | JointSettings, owner: Object) -> tuple[int, int]:
        """An end that was cleared since the plan was read stays at its owner until the next."""
        found = []
        for end, bone in ((tie.object_a or owner, tie.bone_a), (tie.object_b or owner, tie.bone_b)):
            key = (end, bone if pose_bone(end, bone) else "")
            found.append(self._places.setdefault(key, len(self._places)))
        return found[0], found[1]

    def _joint(self, plan: Plan, obj: Object) -> Joint:
        joint = obj.springworks.joint
        start = plan.values.place(place_node(obj)).world
        frames = []
        for end, bone in (
            (joint.object_a or obj, joint.bone_a),
            (joint.object_b or obj, joint.bone_b),
        ):
            figure = None if pose_bone(end, bone) else plan.figures.get(end)
            place = figure.place if figure else plan.values.place(place_node(end, bone))
            frames.append(np.linalg.pinv(np.nan_to_num(place.world)) @ start)
        return Joint(obj.session_uid, self._ends(joint, obj), np.array(frames), freedoms_of(joint))

    def _matrices(self, scene: Scene) -> Array:
        if len(self._places) <= _FEW:
            return np.array([obj.matrix_world for obj, _ in self._places], float).reshape(-1, 4, 4)
        uids = bulk(scene.objects, "session_uid", 1, np.int32).ravel()
        order = np.argsort(uids)
        rows = order[np.searchsorted(uids, self.place_uids, sorter=order).clip(max=len(uids) - 1)]
        matrices = bulk(scene.objects, "matrix_world", 16)[rows].reshape(-1, 4, 4)
        matrices[uids[rows] != self.place_uids] = np.nan
        return matrices.swapaxes(1, 2).astype(float)

    def worlds(self, session: Session, scene: Scene, visible: Collection[int]) -> Array:
        """Each place's matrix as shown. Blender may not evaluate what is hidden, but we know it."""
        worlds = self._matrices(scene)
        for number, obj, name in self._bones:
            if bone := pose_bone(owner_of(obj), name):
                worlds[number] = worlds[number] @ np.array(bone.matrix)
        plan, poser, hidden = session.plan, session.poser, ~among(self.place_uids, visible)
        if plan is None or poser is None or not hidden.any():
            return worlds
        if session.shown is not None:
            chosen = np.flatnonzero(hidden[: len(self.bodies)])
            worlds[chosen] = poser.worlds(session.shown.poses)[chosen]
        places, frame = list(self._places), scene.frame_current_final
        for number in (np.flatnonzero(hidden[len(self.bodies) :]) + len(self.bodies)).tolist():
            if not _hangs_on_body(places[number][0]):
                place = plan.values.place(place_node(*places[number]))
                sample = place.key and split_sample(plan.values.samples.at(place.key, frame))
                worlds[number] = np.matmul(*sample) if sample else place.world
        return worlds


def _hangs_on_body(obj: Object | None) -> bool:
    return obj is not None and (role_of(obj) == "DYNAMIC" or _hangs_on_body(obj.parent))


def among(uids: Collection[int] | Array, chosen: Collection[int]) -> Array:
    return np.isin(np.fromiter(uids, int, len(uids)), np.fromiter(chosen, int, len(chosen)))


_rigs: WeakKeyDictionary[Plan, Rig] = WeakKeyDictionary()


def rig_of(session: Session) -> Rig:
    assert session.plan is not None
    if session.plan not in _rigs:
        _rigs[session.plan] = Rig(session.plan)
    return _rigs[session.plan]
