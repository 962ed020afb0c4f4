"""The run-time state of one scene, rebuilt from its saved properties whenever they change."""

import gc
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Object, Scene

from ..bridge import displacement
from ..bridge.adapter import owner_uid
from ..bridge.bone_posing import release_bones
from ..bridge.dependencies import Node, Part, upstream
from ..bridge.digests import world_digest
from ..bridge.evaluation import on_main_thread
from ..bridge.features import FEATURES
from ..bridge.plan import Plan
from ..bridge.posing import Poser
from ..bridge.sampling import Route, Samples, follows_rigid_bodies, key_of, route_of
from ..bridge.shapes import Shapes
from ..bridge.signatures import Signature
from ..bridge.survey import Survey, survey
from ..bridge.timeline import FARTHEST, MOST_FRAMES, Timeline, end_of, ramped_timeline, timeline_of
from ..bridge.values import Values, has_no_size
from ..engine import embedding
from ..problems import Problem, Refusal, log
from ..properties.access import is_baked
from ..properties.loads import LOADS
from ..properties.versions import is_newer
from ..visuals import modifiers
from . import accelerator, gauges, loads, recordings
from .cache import Frame, FrameCache
from .looks import Looks
from .overrides import keep_overrides
from .repair import Memory
from .watch import Watch, rigid_world_nodes

_LOOKAHEAD = 2  # frames: a step may run on to the next corner of an input
_WINDOW = 1 / 120  # seconds for which the core looks ahead for contacts
_FIRST_SAMPLES = 32
_TIME_SCALE = "springworks.time_scale"


@contextmanager
def _uncollected() -> Iterator[None]:
    """Reading makes many objects that all stay, which the collector would go through in vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Session:
    last_to_pose: "Session | None" = None

    def __init__(self) -> None:
        self.cache: FrameCache | None = None
        self.shapes = Shapes()
        self.features = [kind() for kind in FEATURES]
        self.is_stale = False  # the pose shown is not yet that of the frame
        self.at_rest = False  # no body is displaced
        self.keep_edits = True  # no frame change is under way, so unkeyed edits still count
        self.samples = Samples(0)
        self._samples_key: object = None
        self._signature: Signature | None = None
        self._logged: set[str] = set()
        self._set_up: list[Problem] = []
        self.refusal: Problem | None = None  # why the last frame could not be shown
        self.forget_objects()

    def forget_objects(self) -> None:
        """Undo replaces every object. Samples and cached frames stay, if they still fit."""
        self.watch: Watch | None = None
        self.plan: Plan | None = None
        self.poser: Poser | None = None
        self.shown: Frame | None = None
        self.looks: Looks | None = None
        self.link_numbers: dict[int, int] = {}
        self.gauges: list[tuple[Object, str]] = []
        self._members: dict[int, Object] = {}
        self.shapes.meshes = {}
        self.at_rest = False
        self.found = Survey()
        self._routes: dict[Route, list[Node]] = {}
        self._memory = Memory()
        self._unmended: list[Problem] = []
        self.shown_at: float | None = None
        self._may_be_stale = False
        for feature in self.features:
            feature.forget_objects()

    def mark_for_check(self) -> None:
        """Read the scene again at the next refresh."""
        self._may_be_stale = True

    def refresh(self, scene: Scene) -> None:
        watchers = (self.watch, *self.features)
        if self._may_be_stale or any(w is None or w.has_changed(scene) for w in watchers):
            self._read(scene)

    @_uncollected()
    def _read(self, scene: Scene) -> None:
        unmended = [*self._unmended, *self._memory.repair(scene)]
        self.forget_objects()
        self._unmended = unmended
        modifiers.adopt_renamed_bones(scene)
        self.found = found = survey(scene, self.features)
        self._members = {obj.session_uid: obj for obj in found.members}
        self._set_up, nodes = found.problems, upstream(found.sampled)
        if follows_rigid_bodies(scene, nodes):
            nodes = upstream([*nodes, *rigid_world_nodes(scene)])
        try:
            if found.members:
                self._prepare(scene, nodes)
        except Refusal as refusal:
            self._set_up, self.plan, self.poser = [*found.problems, refusal.problem], None, None
        self._restore_strays()
        keep_overrides(found.members)
        release_bones(scene.objects, self.poser.bones.live if self.poser else ())
        if self.plan is None:
            self.cache = None
        self.watch = Watch(scene, found, nodes)
        self._find_gauges()

    def _restore_strays(self) -> None:
        """A deleted body lives on while a link names it, and still holds its children."""
        posed = {obj for own in sessions.values() if own.plan for obj in own.plan.figures}
        for obj in bpy.data.objects:
            if obj not in posed and displacement.is_displaced(obj) and not is_newer(obj):
                displacement.restore(obj)

    def _prepare(self, scene: Scene, nodes: list[Node]) -> None:
        found, render, origin = self.found, scene.render, timeline_of(scene, 1.0).origin
        self.shapes.start_over(scene, list(found.shaped), origin, self.keep_edits)
        for node in found.sampled:
            self._routes.setdefault(route_of(scene, node), []).append(node)
        key = nodes and (
            (origin, render.fps, render.fps_base, world_digest(scene.rigidbody_world)),
            {route: list(map(key_of, roots)) for route, roots in self._routes.items()},
            self.shapes.inputs_of(nodes),
        )
        if key != self._samples_key:
            self.samples, self._samples_key, self.cache = Samples(origin), key, None
        waiting = [obj.springworks.body for obj in found.bodies]
        releases = [body.release_frame for body in waiting if body.use_release]
        horizon = min(max(end_of(scene), origin + FARTHEST), origin + MOST_FRAMES)
        last = max([origin, *(frame for frame in releases if frame <= horizon)])
        if scene.springworks.loop:
            last = max(last, min(end_of(scene) + 2, horizon + 2))
        timeline = timeline_of(scene, 1.0)
        self.samples.extend(scene, self._routes, last + _LOOKAHEAD, self.keep_edits)
        places = [key_of(node) for node in found.sampled if node.part is not Part.PROPERTY]
        if any(has_no_size(self.samples.at(key, timeline.start)) for key in places):
            self.samples.extend(scene, self._routes, timeline.horizon + 1, self.keep_edits)
        self._plan(scene)

    def _timeline(self, scene: Scene) -> Timeline:
        if (node := Node(scene, Part.PROPERTY, _TIME_SCALE)) in self.found.sampled:
            frames, scales = self.samples.pieces(key_of(node))
            timeline = ramped_timeline(scene, frames, scales[:, :, 0])
        else:
            timeline = timeline_of(scene, scene.springworks.time_scale)
        return timeline._replace(known_until=self.samples.end())

    def _plan(self, scene: Scene) -> None:
        found = self.found
        values = Values(self._timeline(scene), self.samples, found.sampled)
        self.plan = plan = Plan(scene, found, values, self.shapes.solid_of, self.features)
        self.poser, self._set_up = Poser(plan), plan.problems
        self.link_numbers = {obj.session_uid: i for i, obj in enumerate(plan.links)}
        self._memory = Memory(plan)
        signature = plan.lazy_signature(plan.timeline.period, embedding.forced_backend())
        if self.cache is None or not (self._signature and self._signature.matches(signature)):
            self.cache, self._signature = None, signature
        else:
            self.cache.adopt(plan, longer_tracks=bool(found.sampled))

    def follow_bake(self, scene: Scene) -> None:
        """Keys on bodies that stood still change nothing of the plan, so it is not read again."""
        found, plan = self.found, self.plan
        if (
            plan
            and not (found.sampled or found.shaped or found.guests)
            and all(map(is_baked, plan.figures))
        ):
            self.poser, self.shown_at, self._memory.shown = Poser(plan), None, None
            self.watch = Watch(scene, found, [])

    def _needed(self, frame: float) -> int:
        """The frame up to which inputs decide a frame, as far as the plan can tell."""
        assert self.plan is not None
        timeline = self.plan.timeline
        frame = min(max(frame, timeline.start), timeline.origin + MOST_FRAMES)
        ahead = timeline.frame(timeline.seconds(frame) + _WINDOW)
        return math.ceil(min(max(ahead, frame), frame + FARTHEST) - 1e-6) + _LOOKAHEAD

    def sample(self, scene: Scene, until: float, deadline: float = math.inf) -> bool:
        """Know the animated inputs far enough to simulate up to a frame."""
        assert self.plan is not None
        origin, needed = self.plan.timeline.origin, self._needed(until)
        if self.samples.end() < needed:
            ahead = origin + max(2 * (int(self.samples.end()) - origin), _FIRST_SAMPLES)
            ahead = min(ahead, max(end_of(scene) + _LOOKAHEAD + 1, needed + _FIRST_SAMPLES))
            self.samples.extend(scene, self._routes, max(needed, ahead), self.keep_edits, deadline)
        return self.samples.end() >= needed

    def frame(self, scene: Scene, frame: float, deadline: float = math.inf) -> Frame | None:
        """The simulation at a frame; None if the deadline came first."""
        assert self.plan is not None
        if self.cache is None:
            backend = accelerator.backend()
            with _uncollected():
                self.cache = FrameCache(self.plan, backend)
        self.cache.check_reach(scene.name, frame)
        if not self.sample(scene, frame, deadline):
            return None
        if self.plan.timeline.known_until < self._needed(frame):
            self._plan(scene)
            return self.frame(scene, frame, deadline)
        return self.cache.at(frame) if self.cache.reach(frame, deadline) else None

    def sample_ahead(self, scene: Scene, deadline: float) -> bool:
        """Up to the scene's end, which a render's thread could not do well."""
        last = end_of(scene) + 1
        return self.plan is None or (
            self.sample(scene, last, deadline)
            and all(feature.sample_ahead(scene, last, deadline) for feature in self.features)
        )

    def dress(self, scene: Scene) -> None:
        """Fit the links' looks to the plan."""
        if self.looks and not self.looks.is_dressed and on_main_thread():
            self.looks = None
        if self.looks is None and self.plan is not None:
            self.looks = Looks(scene, self.found, self.plan, self.shapes.solid_of)
            self._find_gauges()  # a bake may have been made or dropped

    def show_looks(self, at_start: bool = False) -> None:
        if self.looks:
            found = None if at_start or self.shown_at is None else self.shown
            self.looks.show(self.cache, found, self.shown_at or 0.0)

    def forget_looks_shown(self) -> None:
        self.shown_at = None
        if self.looks:
            self.looks.forget_shown()

    def show(self, scene: Scene, patience: float = math.inf) -> None:
        """Pose the live bodies for the scene's frame, unless that takes over `patience` seconds."""
        self.refresh(scene)
        frame = scene.frame_current_final
        if self.poser and Session.last_to_pose is not self:  # scenes may share objects
            self.poser.forget_shown()
            self.forget_looks_shown()
        self.dress(scene)
        self.is_stale = False
        if self.shown_at == frame:
            return
        self.refusal = None
        if self.plan is None or self.poser is None or self.watch is None:
            self.at_rest = True
            self.show_features(scene, at_start=True)
            return self.report()
        found = None
        all_baked = self.poser.objects and not self.poser.is_live and not self.gauges
        deadline = time.monotonic() + patience
        try:
            if scene.springworks.enabled and not (all_baked and self._is_far(frame)):
                found = self.frame(scene, frame, deadline)
                self.is_stale = found is None
            self.is_stale = self.is_stale or not self.show_features(scene, deadline=deadline)
        except Refusal as refusal:
            found, self.refusal = None, refusal.problem
            self.show_features(scene, at_start=True)
        if not self.is_stale:
            self._pose(scene, found, frame)
        return self.report()

    def show_features(
        self, scene: Scene, at_start: bool = False, deadline: float = math.inf
    ) -> bool:
        """Whether all of them were posed in time."""
        if at_start or self.plan is None or not scene.springworks.enabled:
            for feature in self.features:
                feature.show_start(scene)
            return True
        frame = scene.frame_current_final
        return all(feature.show(scene, frame, deadline) for feature in self.features)

    def pause(self, scene: Scene) -> None:
        """Show the start of all but the objects, whose deltas `displacement.Pause` takes off."""
        self.show_looks(at_start=True)
        self.show_features(scene, at_start=True)
        if self.poser:
            self.poser.bones.show_start()

    def resume(self, scene: Scene) -> None:
        self.show_looks()
        self.show_features(scene, at_start=self.shown_at is None)
        if self.poser and self._memory.shown:
            self.poser.bones.show_again()

    def _is_far(self, frame: float) -> bool:
        """Whether a frame has yet to be simulated, which a baked scene never waits for."""
        assert self.plan is not None
        number = frame - self.plan.timeline.origin
        return self.cache is None or number != int(number) or number >= len(self.cache)

    def _pose(self, scene: Scene, found: Frame | None, frame: float) -> None:
        assert self.plan and self.poser and self.watch
        start, written = self.plan.timeline.start, None
        as_modeled = not (self.plan.scene.settle or self.plan.timeline.period)
        self.at_rest = found is None or (frame <= start and as_modeled)
        if found is None or self.at_rest:
            self.poser.show_start()
            self._memory.shown = None
        elif not self.poser.is_live:
            written = []
        else:
            worlds = self.poser.worlds(found.poses)
            changes = self.poser.changes(worlds, max(frame, start))
            written = self.poser.show(*changes, max(frame, start))
            self._memory.shown = (worlds, *changes)
        self.shown, self.shown_at, Session.last_to_pose = found, frame, self
        self.show_looks()
        self._show_readouts()
        self.watch.accept_poses(scene, self.poser.objects, written)

    def readout(self, obj: Object, name: str) -> float | list[float] | None:
        """At the frame shown: a load, a link's tension, or its length in units or radians."""
        if name in LOADS:
            if self.plan is None or self.cache is None or not self.shown or self.shown_at is None:
                return None
            return loads.read(self.plan, self.cache, self.shown_at, obj, name)
        number = self.link_numbers.get(obj.session_uid)
        if number is None or self.plan is None:
            return None
        if self.shown_at is not None and recordings.is_recorded(obj):
            return recordings.readout_at(obj, name, self.shown_at)
        if self.shown is None:
            return None
        length, tension = self.shown.readings[number].tolist()
        unit = 1.0 if obj.springworks.link.kind == "TORSION" else self.plan.timeline.metres_per_unit
        return tension if name == "tension" else length / unit

    def connect_gauges(self, scene: Scene) -> None:
        """Find the drivers that read readouts. It looks through the whole file."""
        if gauges.connect(scene.objects):
            self.mark_for_check()

    def _find_gauges(self) -> None:
        self.gauges = gauges.live_gauges(self._members.values())
        self.shown_at = None
        if self.plan is None:
            self._show_readouts()

    def _show_readouts(self) -> None:
        for obj, name in self.gauges:
            gauges.write(obj, name, self.readout(obj, name))
        for uid in list(read_by_drivers):  # each driver signs up again as it reads
            if obj := self._members.get(uid):
                read_by_drivers.discard(uid)
                obj.update_tag(refresh={"OBJECT"})

    def steps_real_scene(self) -> bool:
        return Route.SCENE in self._routes or Route.WHOLE_FRAMES in self._routes

    def problems(self, until: float = math.inf) -> list[Problem]:
        stopped = self.cache.problems(until) if self.cache is not None else []
        stopped += [problem for feature in self.features for problem in feature.problems(until)]
        found = [*self._set_up, *self._unmended, *stopped, *filter(None, [self.refusal])]
        return list(dict.fromkeys(p._replace(uid=owner_uid(p.uid)) for p in found))

    def report(self) -> None:
        """Log each problem once."""
        messages = [problem.message for problem in self.problems()]
        for message in messages:
            if message not in self._logged:
                log.warning("Springworks: %s", message)
        self._logged = set(messages)


sessions: dict[int, Session] = {}
read_by_drivers: set[int] = set()
"""The objects whose getters some driver has called since the readouts last changed."""


def session_of(scene: Scene) -> Session:
    if scene.session_uid not in sessions:
        sessions[scene.session_uid] = Session()
    return sessions[scene.session_uid]
