"""What is measured inside Blender. Each function runs in a process of its own."""

import math
from collections.abc import Callable
from typing import Any

import blender_rigs as rigs
import bpy
import numpy as np
from blender_process import clock, inside, peak_megabytes
from blender_rigs import context, ops
from checkout import ROOT
from net import DAMPING, STIFFNESS, cells_of, is_rim, pairs_of

Figures = dict[str, Any]
_MOST_SECONDS = 20  # for one playback, which then covers fewer frames


def _timed(work: Callable, *arguments: Any) -> float:
    began = clock()
    work(*arguments)
    return clock() - began


def _matrices(bodies: list[Any]) -> Any:
    return np.array([obj.matrix_world for obj in bodies])


def _places(bodies: list[Any]) -> list[Any]:
    return _matrices(bodies)[:, :3, 3].tolist()


def _session() -> Any:
    return inside("addon.runtime.session").session_of(context.scene)


def _play(frames: int) -> list[float]:
    """The seconds of each frame change after the first frame."""
    context.scene.frame_set(1)
    costs: list[float] = []
    while len(costs) < frames and sum(costs) < _MOST_SECONDS:
        costs.append(_timed(context.scene.frame_set, len(costs) + 2))
    return costs


def _start() -> Figures:
    """`reading` is the part in handlers. In the rest Blender builds its graph and evaluates it."""
    marks: list[float] = []
    events: list[list] = [bpy.app.handlers.frame_change_pre, bpy.app.handlers.frame_change_post]

    def mark(*_: object) -> None:
        marks.append(clock())

    for handlers in events:
        handlers[:] = [mark, *handlers, mark]
    start = _timed(context.scene.frame_set, 1)
    for handlers in events:
        handlers[:] = handlers[1:-1]
    return {"start": start, "reading": sum(marks[1::2]) - sum(marks[::2])}


def _playback(frames: int) -> Figures:
    start, first = _start(), _play(frames)
    again = _play(len(first))
    return start | {"frames": len(first), "first": np.mean(first), "again": np.mean(again)}


def net_truth(side: int, frames: int) -> Figures:
    """From the core alone, at a tight tolerance."""
    core = inside("physics_core")
    scene, nodes = core.Scene(), {}
    for cell in cells_of(side):
        kind = core.Anchor if is_rim(cell, side) else core.Body
        nodes[cell] = scene.add(kind(position=(*cell, 0)))
    for a, b in pairs_of(side):
        scene.add(core.Link(nodes[a], nodes[b], stiffness=STIFFNESS, damping=DAMPING))
    motion = core.simulate(scene, [frames / 24], tolerance=1e-11)
    bodies = [node for cell, node in nodes.items() if not is_rim(cell, side)]
    return {"places": [motion.position(body)[0].tolist() for body in bodies]}


def play(rig: str, frames: int, *arguments: Any) -> Figures:
    bodies = getattr(rigs, rig)(*arguments)
    return _playback(frames) | {"places": _places(bodies)}


def _key_by_hand(bodies: list[Any], frames: int) -> None:
    """As Blender's Bake to Keyframes does, less the frame changes of its second pass."""
    poses = []
    for frame in range(1, frames + 1):
        context.scene.frame_set(frame)
        poses.append([obj.matrix_world.copy() for obj in bodies])
    for frame, matrices in enumerate(poses, 1):
        for obj, matrix in zip(bodies, matrices, strict=True):
            obj.location = matrix.translation
            obj.rotation_euler = matrix.to_euler("XYZ", obj.rotation_euler)
            obj.keyframe_insert("location", frame=frame)
            obj.keyframe_insert("rotation_euler", frame=frame)


def stock_bake(side: int, substeps: int, frames: int, checked: int) -> Figures:
    bodies = rigs.stock_net(side, substeps)
    seconds = _timed(_key_by_hand, bodies, frames)
    ops.rigidbody.world_remove()
    context.scene.frame_set(checked + 1)
    return {"seconds": seconds, "places": _places(bodies)}


def our_bake(side: int, frames: int, checked: int) -> Figures:
    bodies = rigs.our_net(side)
    seconds = _timed(lambda: ops.springworks.bake(frame_end=frames))
    context.scene.frame_set(checked + 1)
    return {"seconds": seconds, "places": _places(bodies)}


def keyed_net(side: int, frames: int, with_links: bool) -> Figures:
    """The baked net, with the extension off."""
    bodies = rigs.our_net(side)
    ops.springworks.bake(frame_end=frames + 1)
    links = list(_session().plan.links)
    inside("addon").unregister()
    if not with_links:
        bpy.data.batch_remove(links)
    return _playback(frames) | {"places": _places(bodies)}


def _deepest_overlap(matrices: Any, edge: float) -> float:
    """Of equal cubes with each other, by separating axes, and with the floor at z = 0."""
    centres, axes = matrices[:, :3, 3], np.swapaxes(matrices[:, :3, :3], 1, 2)
    sunk = (edge / 2 * np.abs(axes[:, :, 2]).sum(axis=1) - centres[:, 2]).max()
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    a, b = np.nonzero(np.triu(apart < math.sqrt(3) * edge, 1))
    crossed = np.cross(axes[a, :, None], axes[b, None]).reshape(-1, 9, 3)
    normals = np.concatenate([axes[a], axes[b], crossed], axis=1)
    lengths = np.linalg.norm(normals, axis=2)
    reach = sum(np.abs(normals @ np.swapaxes(axes[i], 1, 2)).sum(axis=2) for i in (a, b)) * edge / 2
    depths = reach - np.abs(np.einsum("pnk,pk->pn", normals, centres[a] - centres[b]))
    depths = np.where(lengths > 1e-3, depths / np.maximum(lengths, 1e-3), np.inf)
    return float(max(depths.min(axis=1).max(initial=0.0), sunk))


def pile(rig: str, frames: int, *arguments: Any) -> Figures:
    crates = getattr(rigs, rig)(*arguments)
    figures, overlaps = _playback(frames), []
    for frame in range(figures["frames"] + 1, 1, -4):
        context.scene.frame_set(frame)
        overlaps.append(_deepest_overlap(_matrices(crates), rigs.CRATE))
    return figures | {"overlap": max(overlaps), "last_overlap": overlaps[0]}


def swarm(count: int, frames: int) -> Figures:
    pucks, corners = rigs.swarm(count), rigs.arena_of(count)
    figures = _playback(frames)
    walls, away = np.roll(corners, -1, axis=0) - corners, _matrices(pucks)[:, None, :2, 3] - corners
    outside = (walls[:, 0] * away[..., 1] - walls[:, 1] * away[..., 0] < 0).any(axis=1)
    return figures | {"escaped": int(outside.sum())}


def long_run(side: int, frames: int) -> Figures:
    """What the cache holds does not depend on the accuracy, so the quickest is used."""
    bodies = rigs.our_net(side)
    context.scene.springworks.accuracy = "DRAFT"
    context.scene.frame_set(2)
    before, seconds = peak_megabytes(), _timed(context.scene.frame_set, frames)
    held = {"bodies": len(bodies), "frames": len(_session().cache)}
    return held | {"seconds": seconds, "memory": peak_megabytes() - before}


def _edit(body: Any) -> None:
    body.springworks.body.mass *= 1.01
    context.view_layer.update()


def _longest_pause(body: Any) -> float:
    """The longest that a window would stand still, catching up as its timer does."""
    session, pauses = _session(), []
    handlers = inside("addon.runtime.handlers")
    body.springworks.body.mass *= 1.01
    while not pauses or (session.is_stale and sum(pauses) < 1):
        with handlers.exclusively():
            pauses.append(_timed(session.show, context.scene, handlers.PATIENCE))
    return max(pauses)


def edits(frame: int) -> Figures:
    """In each sample but the swarm: the wait for the new pose, and the longest pause."""
    delays = {}
    for path in sorted(ROOT.glob("sample_blends/*.blend")):
        ops.wm.open_mainfile(filepath=str(path))
        body = next(iter(_session().plan.figures), None)
        if body is not None and "swarm" not in path.stem:
            context.scene.frame_set(frame)
            delays[path.stem] = _timed(_edit, body), _longest_pause(body)
    return {"delays": delays}
