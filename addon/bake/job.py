"""A bake works everything out before it changes anything, so that it can stop at any point."""

import math
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from bpy.types import Scene

from ..bridge.adapter import bone_bodies, owner_of, owner_uid
from ..bridge.features import Feature, Keys
from ..bridge.timeline import MOST_FRAMES, remapping
from ..problems import Refusal
from ..properties.access import baked_objects, is_editable, role_of
from ..runtime import recordings
from ..runtime.session import Session, session_of
from .actions import check_can_take_keys, free_keys, keys_written
from .body_channels import BodyChannels
from .export import stand_ins
from .links import LinkBake, free_links
from .reach import affecting

MOST_KEYED_POSES = 20_000_000
_SLICE = 0.05  # seconds between reports of progress


def _frames(scene: Scene, first: int, last: int, step: float, bodies: int) -> np.ndarray:
    if last < first or not 0 < step < math.inf:
        raise Refusal(f"Frames {first} to {last} in steps of {step:g} are no range to bake.")
    count = math.ceil((last - first) / step - 1e-4) + 1
    if count * bodies > MOST_KEYED_POSES:
        raise Refusal(
            f"{bodies:,} bodies × {count:,} keys is past the limit of "
            f"{MOST_KEYED_POSES:,}. Bake fewer frames or bodies, or use a larger step."
        )
    if last - first > MOST_FRAMES:
        raise Refusal(
            f"Frames {first:,} to {last:,} are past the limit of {MOST_FRAMES:,} frames in one "
            "bake. Bake a shorter range."
        )
    frames = np.minimum(first + step * np.arange(count), last) * remapping(scene)
    return frames.astype(np.float32).astype(np.float64)


def _within(low: float, high: float, shares: Iterator[float]) -> Iterator[float]:
    return (low + (high - low) * share for share in shares)


@contextmanager
def _recordings_kept(session: Session) -> Iterator[None]:
    """If the block is interrupted, the links get back what they had recorded."""
    links = list(filter(is_editable, session.found.links))
    before = {obj: obj.springworks.link.recording for obj in links}
    try:
        yield
    except BaseException:
        recordings.free(links)
        for obj in filter(before.get, links):
            obj.springworks.link.recording = before[obj]
        session.mark_for_check()
        raise


class Bake:
    def __init__(
        self,
        scene: Scene,
        first: int,
        last: int,
        step: float,
        selected: bool,
        for_export: bool = False,
    ) -> None:
        self._scene, self._session, self._selected = scene, session_of(scene), selected
        bodies = [
            b for obj in scene.objects for b in (obj, *bone_bodies(obj)) if role_of(b) == "DYNAMIC"
        ]
        self._bodies = [obj for obj in bodies if not selected or obj.select_get()]
        self._frames, self._step = _frames(scene, first, last, step, len(self._bodies)), step
        self._keys: list[Keys] = []
        session = self._session
        session.mark_for_check()
        session.refresh(scene)
        owners = [obj for feature in session.features for obj in feature.bake_owners(selected)]
        self.objects = list(dict.fromkeys([*map(owner_of, self._bodies), *owners]))
        self._concerned = affecting(scene, self.objects) if selected else None
        self._check()
        if not self.objects or session.plan is None:
            where = "among the selected objects" if selected else f'in scene "{scene.name}"'
            raise Refusal(
                f"There is no dynamic body {where}. Add a link, or set a role to Dynamic."
            )
        if not scene.springworks.enabled:
            raise Refusal(f'Springworks is off in scene "{scene.name}". Turn on Simulate.')
        if self._frames[-1] < session.plan.timeline.start:
            raise Refusal(
                f'The simulation of scene "{scene.name}" starts after frame {last}, so nothing '
                "would move. Bake later frames, or change its start frame."
            )
        for obj in self.objects:
            check_can_take_keys(obj)
        self._for_export = for_export
        if for_export:
            stand_ins.check(scene, session.plan.links, self._bodies, len(self._frames))

    def _check(self) -> None:
        session, concerned = self._session, self._concerned
        session.refusal = None
        session.report()
        attracts = session.plan is not None and session.plan.scene.attraction != 0.0
        for problem in session.problems(until=self._frames[-1]):
            concerns = (
                concerned is None
                or attracts
                or concerned & {problem.uid, *map(owner_uid, problem.affected)}
            )
            if problem.blocking and concerns:
                raise Refusal(f"Nothing was baked. {problem.message}")

    def work(self) -> Generator[float, None, None]:
        """Find the keys, giving the share done now and then."""
        session, scene, frames = self._session, self._scene, self._frames
        assert session.plan is not None
        count = max(frames[-1] - session.plan.timeline.origin + 1, 1)
        while session.frame(scene, frames[-1], time.monotonic() + _SLICE) is None:
            yield 0.6 * len(session.cache or ()) / count
        self._check()
        yield from _within(0.6, 0.8, self._body_keys())
        shares = np.linspace(0.8, 1.0, len(session.features) + 1).tolist()
        for feature, (low, high) in zip(session.features, pairwise(shares), strict=True):
            yield from _within(low, high, self._feature_keys(feature))
        self._check()

    def _feature_keys(self, feature: Feature) -> Iterator[float]:
        found = yield from feature.keys(self._scene, self._frames, self._selected)
        self._keys += found

    def _body_keys(self) -> Iterator[float]:
        session, frames = self._session, self._frames
        assert session.plan is not None and session.poser is not None
        self._links = LinkBake(session, self._bodies, frames)
        channels = BodyChannels(session.plan, session.poser, self._bodies, frames)
        reported = time.monotonic()
        for i, frame in enumerate(frames.tolist()):
            found = session.frame(self._scene, frame)
            assert found is not None
            self._links.take(i, found)
            channels.take(i, found)
            if time.monotonic() > reported + _SLICE:
                yield 0.5 * i / len(frames)
                reported = time.monotonic()
        count = 0
        for keys in channels.keys(may_add=self._step <= 1):
            self._keys += keys
            count += sum(max(len(at) for at, _ in k.channels.values()) for k in keys)
            if count > MOST_KEYED_POSES:
                raise Refusal(
                    f"These spins need more than the limit of {MOST_KEYED_POSES:,} keys. Bake "
                    "fewer frames or bodies, or use quaternion rotation."
                )
            yield 0.5 + 0.5 * len(self._keys) / len(self._bodies)
        self._keys += self._links.clocks()

    def commit(self) -> None:
        """All or nothing."""
        scene, session = self._scene, self._session
        with _recordings_kept(session), keys_written(scene.name, self._keys):
            self._links.commit(scene, self._for_export)
        for feature in session.features:
            feature.after_bake(scene)
        session.follow_bake(scene)


def free_bake(scene: Scene) -> None:
    stand_ins.remove(scene)
    free_keys(baked_objects(scene))
    free_links(scene)
    for feature in session_of(scene).features:
        feature.after_free_bake(scene)
