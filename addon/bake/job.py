"""A bake works everything out before it changes anything, so that it can stop at any point."""

import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..bridge.animation import rotation_path
from ..bridge.displacement import own_value
from ..bridge.rotations import unit_columns
from ..bridge.timeline import remapping
from ..problems import Refusal
from ..properties.access import is_baked, role_of, tie_of
from ..runtime.session import Session, session_of
from .actions import blank_actions, check_can_take_keys, free_keys, write_keys
from .continuity import smooth_channel
from .links import LinkBake

MOST_KEYED_POSES = 20_000_000
_SLICE = 0.05  # seconds between reports of progress


def _tied_to(scene: Any, chosen: set[Any]) -> set[int]:
    """The objects whose problems could change the motion of the chosen bodies."""
    ties = [(obj, obj.parent) for obj in scene.objects if obj.parent]
    for obj in filter(tie_of, scene.objects):
        ties += [(obj, tie_of(obj).object_a), (obj, tie_of(obj).object_b)]
    ties += [(b, a) for a, b in ties if b is not None and (role_of(b) == "DYNAMIC" or b.parent)]
    neighbours: dict[Any, list[Any]] = {}
    for a, b in ties:
        neighbours.setdefault(a, []).append(b)
    tied, waiting = set(), list(chosen)
    while waiting:
        if (obj := waiting.pop()) is not None and obj not in tied:
            tied.add(obj)
            waiting += neighbours.get(obj, [])
    return {0, *(obj.session_uid for obj in tied)}


class Bake:
    def __init__(self, scene: Any, first: int, last: int, step: float, selected: bool) -> None:
        self._scene, self._session = scene, session_of(scene)
        bodies = [obj for obj in scene.objects if role_of(obj) == "DYNAMIC"]
        self.objects = [obj for obj in bodies if not selected or obj.select_get()]
        self._concerned = _tied_to(scene, set(self.objects)) if selected else None
        if last < first or not step > 0:
            raise Refusal(f"Frames {first} to {last} in steps of {step:g} are no range to bake.")
        count = math.ceil((last - first) / step - 1e-4) + 1
        if count * len(self.objects) > MOST_KEYED_POSES:
            raise Refusal(
                f"{len(self.objects):,} bodies × {count:,} keys is past the limit of "
                f"{MOST_KEYED_POSES:,}. Bake fewer frames or bodies, or use a larger step."
            )
        frames = np.minimum(first + step * np.arange(count), last) * remapping(scene)
        self._frames = frames.astype(np.float32).astype(np.float64)
        self._keys: list[tuple[Any, Any, Any]] = []
        self._session.mark_for_check()
        self._session.refresh(scene)
        self._check(self._session)
        if not self.objects or self._session.plan is None:
            where = "among the selected objects" if selected else f'in scene "{scene.name}"'
            raise Refusal(
                f"There is no dynamic body {where}. Add a link, or set a role to Dynamic."
            )
        if not scene.springworks.enabled:
            raise Refusal(f'Springworks is off in scene "{scene.name}". Turn on Simulate.')
        for obj in self.objects:
            check_can_take_keys(obj)

    def _check(self, session: Session) -> None:
        session.refusal = None
        session.report()
        attracts = session.plan is not None and session.plan.scene.attraction != 0.0
        for problem in session.problems(until=self._frames[-1]):
            concerns = self._concerned is None or attracts or problem.uid in self._concerned
            if problem.blocking and concerns:
                raise Refusal(f"Nothing was baked. {problem.message}")

    def _wait_for(self, frame: float) -> Iterator[None]:
        while self._session.frame(self._scene, frame, time.monotonic() + _SLICE) is None:
            yield

    def work(self) -> Iterator[float]:
        """Find the keys, giving the share done now and then."""
        session, scene, frames = self._session, self._scene, self._frames
        assert session.plan is not None
        origin = session.plan.timeline.origin
        for _ in self._wait_for(frames[-1]):
            yield 0.7 * len(session.cache or ()) / max(frames[-1] - origin + 1, 1)
        self._check(session)
        poser = session.poser
        assert poser is not None
        number = {obj: i for i, obj in enumerate(poser.objects)}
        chosen = np.array([number[obj] for obj in self.objects])
        locations, turns = (
            np.empty((len(frames), len(chosen), 3)),
            np.empty((len(frames), len(chosen), 3, 3), np.float32),
        )
        undo_deltas, signs = np.swapaxes(poser.delta_turns[chosen], 1, 2), poser.scale_signs(chosen)
        self._links = LinkBake(session, self.objects, frames)
        reported, known_bases, own_turns = time.monotonic(), None, None
        for i, frame in enumerate(frames.tolist()):
            found = session.frame(scene, frame)
            assert found is not None
            self._links.take(i, found)
            bases, shifts, changes = poser.changes(poser.worlds(found.poses), max(frame, origin))
            locations[i] = (bases[:, :3, 3] + shifts - poser.delta_locations)[chosen]
            if bases is not known_bases:
                known_bases, own_turns = bases, unit_columns(bases[chosen, :3, :3]) * signs
            turns[i] = undo_deltas @ changes[chosen] @ own_turns
            if time.monotonic() > reported + _SLICE:
                yield 0.7 + 0.3 * i / len(frames)
                reported = time.monotonic()
        for mode in {obj.rotation_mode for obj in self.objects}:
            rows = [i for i, obj in enumerate(self.objects) if obj.rotation_mode == mode]
            start = np.array([own_value(self.objects[i], rotation_path(mode))[:] for i in rows])
            values = smooth_channel(turns[:, rows].astype(np.float64), mode, start)
            self._keys += [
                (self.objects[i], locations[:, i], values[:, k]) for k, i in enumerate(rows)
            ]

    def commit(self) -> None:
        with blank_actions() as blanks:
            for obj, locations, rotations in self._keys:
                if is_baked(obj):
                    free_keys(obj)
                write_keys(obj, self._frames, locations, rotations, blanks)
        self._links.commit(self._scene)
        self._session.follow_bake(self._scene)
