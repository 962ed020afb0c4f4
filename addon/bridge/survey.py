"""Finds what of a scene takes part, what must be sampled, and what is wrong with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bpy.types import ID, Object, Scene

from ..problems import Problem, Refusal
from ..properties import versions
from ..properties.access import has_settings, is_editable, is_rope, role_of, tie_in
from ..properties.declared import Settings
from ..properties.link import GAUGES, LinkSettings
from . import notes
from .adapter import Body, BoneBody, bone_bodies
from .animation import DELTA_PATHS, animated_paths
from .compounds import holder_of, shape_name
from .deforming import rigid_note
from .dependencies import (
    Node,
    Part,
    active_constraints,
    body_above,
    is_animated,
    is_constrained,
    is_plain,
    is_rigid_body,
    own_node,
    place_node,
    pose_bone,
    shown_node,
    simulated_among,
    solved_bones,
    upstream,
)
from .features import Feature
from .point_caches import check_baked
from .sampling import follows_rigid_bodies

MOST_BODIES = 50_000
_SCALE_ONLY = {"LIMIT_SCALE", "COPY_SCALE", "MAINTAIN_VOLUME"}
_READINGS = (
    *(f"springworks.link.{name}" for name in GAUGES),
    *(f'["{key}"]' for key in GAUGES.values()),
)


class End(NamedTuple):
    obj: Object
    bone: str
    carrier: Body | None  # the dynamic body that this end is a rigid part of, if any


@dataclass
class Survey:
    members: list[Object] = field(default_factory=list)  # every body, anchor, link and joint
    bodies: dict[Body, Body | None] = field(
        default_factory=dict
    )  # and the body that carries its parent
    suns: list[Object] = field(default_factory=list)  # anchors that attract
    colliders: list[Object] = field(default_factory=list)  # anchors with a collision shape
    parts: dict[Object, list[Object]] = field(
        default_factory=dict
    )  # shaped children, by their holder
    with_roles: set[Object] = field(default_factory=set)
    link_objects: list[Object] = field(default_factory=list)  # also those that are refused
    links: dict[Object, tuple[End, End]] = field(default_factory=dict)
    joints: dict[Object, tuple[End, End]] = field(default_factory=dict)
    riders: dict[BoneBody, BoneBody] = field(default_factory=dict)  # bones that bodies carry
    sampled: dict[Node, None] = field(default_factory=dict)
    shaped: dict[Node, None] = field(default_factory=dict)  # bodies whose geometry is evaluated
    still: dict[Object, None] = field(default_factory=dict)  # objects read from their channels
    related: dict[Node, None] = field(default_factory=dict)  # only looked at to find a problem
    guests: list[Object] = field(default_factory=list)  # the members that features have brought
    claimed: set[Object] = field(default_factory=set)  # ends and colliders that features act on
    taken: set[Object] = field(default_factory=set)  # see `Feature.takes_over`
    problems: list[Problem] = field(default_factory=list)

    def note(self, obj: Body | None, message: str, blocking: bool = True) -> None:
        self.problems.append(Problem(obj.session_uid if obj else 0, message, blocking))

    def need(self, node: Node) -> None:
        """Arrange to know where something is."""
        if node in self.sampled:
            return
        nodes = upstream([node])
        if all(map(is_plain, nodes)):
            self.still.update(dict.fromkeys(n.owner for n in nodes))
        else:
            self.sample(node, nodes)

    def sample(self, node: Node, nodes: list[Node]) -> None:
        """`nodes` are all that it depends on."""
        self.check(node.owner, nodes)
        self.sampled[node] = None

    def need_bone(self, bone: BoneBody) -> None:
        """For one that is to be posed. Its baked keys will count from its parent."""
        self.sampled[own_node(bone)] = None
        if parent := bone.pose_bone.parent:
            self.sampled[place_node(bone.armature, parent.name)] = None

    def check(self, obj: Object, nodes: list[Node]) -> None:
        try:
            check_baked(obj, nodes)
        except Refusal:
            self.related.update(dict.fromkeys(nodes))
            raise


def _carrier(found: Survey, scene: Scene, root: Node, rigidly: bool) -> Body | None:
    """The simulated body that `root` hangs under. Refuses any other tie to the simulation."""
    obj, carrier = root.owner, body_above(root)
    top = carrier and shown_node(carrier)
    if top == root:
        return carrier
    nodes = upstream([root], stop_at=top)
    loops = simulated_among(nodes) + [n.owner for n in nodes if n.name.endswith(_READINGS)]
    if carrier is not None and any(
        is_constrained(n)
        or (rigidly and is_animated(n))
        or (n.part is Part.GEOMETRY and n.owner == carrier)
        for n in nodes
    ):
        loops.append(carrier)
    if follows_rigid_bodies(scene, nodes):
        loops += [body for body in found.members if role_of(body) == "DYNAMIC" and body.rigid_body]
    if loops:
        found.related.update(dict.fromkeys(nodes))
        raise Refusal(
            f'"{obj.name}" feeds the simulation but also depends on the simulated '
            f'"{loops[0].name}", which makes a loop. Parent it rigidly instead, or remove the '
            "constraint, driver or collision between them.",
            obj,
        )
    return carrier


def need_settings(found: Survey, scene: Scene, owner: ID) -> None:
    for path in animated_paths(owner):
        is_ours = path.startswith("springworks.") or '"].springworks.body.' in path
        if is_ours or path in ("gravity", "use_gravity"):
            try:
                owner.path_resolve(path)
            except ValueError:
                continue
            node = Node(owner, Part.PROPERTY, path)
            _carrier(found, scene, node, rigidly=False)
            found.sample(node, upstream([node]))


def _need_geometry(found: Survey, obj: Object) -> None:
    if obj.type in ("CURVE", "FONT", "SURFACE") or (obj.type == "MESH" and obj.modifiers):
        node = Node(obj, Part.GEOMETRY)
        found.check(obj, [other for other in upstream([node]) if other != node])
        found.shaped[node] = None


def _add_body(found: Survey, scene: Scene, obj: Object) -> None:
    name, world = f'Body "{obj.name}"', scene.rigidbody_world
    constraints = active_constraints(obj)
    if obj.rigid_body or constraints or len(obj.constraints) > 1:
        found.related[Node(obj, Part.TRANSFORM)] = None
    if world and world.enabled and is_rigid_body(obj):
        raise Refusal(
            f"{name} is also moved by Blender's rigid body world. Turn on Animated in its Rigid "
            "Body settings, or make it an anchor.",
            obj,
        )
    animated = animated_paths(obj)
    taken = [path for path in DELTA_PATHS if path in animated]
    if taken or (obj.rotation_mode == "AXIS_ANGLE" and "rotation_axis_angle" in animated):
        raise Refusal(
            f"{name} has keys on its {'delta transform' if taken else 'axis-angle rotation'}, "
            "which the simulation needs. Key its location and Euler or quaternion instead.",
            obj,
        )
    for constraint in constraints:
        keyed = f"{constraint.path_from_id()}.influence" in animated
        if constraint.type not in _SCALE_ONLY and (keyed or constraint.influence > 0):
            found.note(
                obj,
                f'{name} has the constraint "{constraint.name}", which overrides its motion. '
                "Disable the constraint, or put it on a child of the body.",
            )
    if animated:
        notes.note_idle_keys(found, obj)
    notes.note_padlocks(found, obj)
    carrier = None
    if obj.parent or animated:
        carrier = _carrier(found, scene, Node(obj, Part.BASIS), rigidly=False)
        need_settings(found, scene, obj)
        found.need(Node(obj, Part.BASIS))
    else:
        found.still[obj] = None
    _need_geometry(found, obj)
    found.bodies[obj] = carrier


def _add_bones(found: Survey, scene: Scene, rig: Object, bones: list[BoneBody]) -> None:
    """A bone's own animation is sampled with no bone of its armature simulated."""
    nodes = upstream(map(own_node, bones))
    found.related.update(dict.fromkeys(nodes))
    if role_of(rig) == "DYNAMIC":
        raise Refusal(
            f'"{rig.name}" is a dynamic body, and so are its bones. Set its own role to Anchor.',
            rig,
        )
    if loops := [body for body in simulated_among(nodes) if body not in bones]:
        raise Refusal(
            f'The bones of "{rig.name}" are bodies but also depend on the simulated '
            f'"{loops[0].name}", which makes a loop. Join them with a link or a joint instead.',
            rig,
        )
    found.check(rig, nodes)
    need_settings(found, scene, rig)
    found.need(place_node(rig))
    solved = solved_bones(rig, short_of_keyed=True)
    for body in bones:
        if body.bone in solved:
            message = (
                f'Body "{body.name}" is moved by an IK solver, which overrides its motion. Key '
                "the solver's Influence to 0 just after the release, or bake the pose to keys."
            )
            found.note(body, message)
            continue
        found.need_bone(body)
        notes.note_idle_keys(found, body, f"{body.pose_bone.path_from_id()}.")
        found.bodies[body] = None


def find_place(
    found: Survey,
    scene: Scene,
    present: set[Object],
    obj: Object,
    label: str,
    target: Object,
    bone: str,
) -> End:
    """What a link, joint or rope holds. `label` is its name for that place."""
    if target in found.bodies and not (bone and target.type == "ARMATURE"):
        return End(target, "", target)
    noun = "Rope" if is_rope(obj) else notes.noun_of(obj)
    if target not in present:
        cause = f"has no {label}"
        if target is not None:
            cause = f'has lost its {label}, "{target.name}", which is deleted or in another scene'
        raise Refusal(
            f'{noun} "{obj.name}" {cause}. Pick another object or remove the {noun.lower()}.', obj
        )
    if has_settings(target) and versions.is_newer(target):
        raise Refusal(versions.newer_message(target), target)
    bone = bone if target.type == "ARMATURE" else ""
    if bone and not pose_bone(target, bone):
        found.related[Node(target, Part.BONE, bone)] = None
        raise Refusal(
            f'{noun} "{obj.name}" has its {label} on the bone "{bone}", which "{target.name}" does '
            "not have. Pick another bone.",
            obj,
        )
    node = place_node(target, bone)
    carrier = None if obj in found.taken else _carrier(found, scene, node, rigidly=True)
    found.need(node)
    if has_settings(target):
        need_settings(found, scene, target)
    return End(target, bone, carrier)


def _add_tie(found: Survey, scene: Scene, present: set[Object], obj: Object, tie: Settings) -> None:
    a = find_place(found, scene, present, obj, "end A", tie.object_a, tie.bone_a)
    b = find_place(found, scene, present, obj, "end B", tie.object_b, tie.bone_b)
    if a == b or (a.carrier is not None and a.carrier == b.carrier):
        same = (a.carrier or a.obj).name
        raise Refusal(
            f'{notes.noun_of(obj)} "{obj.name}" has both ends on "{same}". Pick two objects.', obj
        )
    need_settings(found, scene, obj)
    if isinstance(tie, LinkSettings):
        found.links[obj] = (a, b)
    else:
        found.need(place_node(obj))
        found.joints[obj] = (a, b)


def _add_sun(found: Survey, scene: Scene, obj: Object) -> None:
    if _carrier(found, scene, place_node(obj), rigidly=True) is None:
        found.need(place_node(obj))
        need_settings(found, scene, obj)
        found.suns.append(obj)


def _add_collider(found: Survey, scene: Scene, obj: Object) -> None:
    found.need(place_node(obj))
    need_settings(found, scene, obj)
    _need_geometry(found, obj)
    found.colliders.append(obj)


def _add_shape(found: Survey, scene: Scene, obj: Object) -> None:
    holder = holder_of(obj)
    if holder:
        _carrier(found, scene, place_node(obj), rigidly=False)
        found.need(place_node(obj))
        _need_geometry(found, obj)
        found.parts.setdefault(holder, []).append(obj)
    elif role_of(obj) == "ANCHOR" and not _carrier(found, scene, place_node(obj), rigidly=True):
        _add_collider(found, scene, obj)
    elif role_of(obj) != "DYNAMIC":
        return
    if note := rigid_note(obj, holder):
        found.related[Node(obj, Part.GEOMETRY)] = None
        found.note(obj, note, blocking=False)


class _Parts(NamedTuple):
    """The parts that an object plays."""

    tie: Settings | None
    role: str
    is_sun: bool
    has_shape: bool
    is_current: bool  # its format is the present one


def _parts_played(found: Survey, objects: list[Object]) -> dict[Object, _Parts]:
    """Each setting is asked for once, since asking is what takes the time in a large scene."""
    played = {}
    for obj in filter(has_settings, objects):
        settings = obj.springworks
        if (version := settings.version) > versions.FORMAT:
            found.note(obj, versions.newer_message(obj))
            continue
        tie, body = tie_in(settings), settings.body
        role, has_shape = body.role, body.collision_shape != "NONE" and shape_name(obj) != "NONE"
        if tie or role != "NONE" or has_shape:
            is_sun = role == "ANCHOR" and body.attracts_as_anchor
            played[obj] = _Parts(tie, role, is_sun, has_shape, version == versions.FORMAT)
    return played


def survey(scene: Scene, features: Sequence[Feature] = ()) -> Survey:
    found, objects = Survey(), list(scene.objects)
    played = _parts_played(found, objects)
    rigs = {obj: bones for obj in objects if obj.pose and (bones := bone_bodies(obj))}
    if has_settings(scene) and versions.is_newer(scene):
        return Survey(problems=[Problem(0, versions.newer_message(scene))])
    notes.note_instanced_rigs(found, objects)
    found.guests = [obj for feature in features for obj in feature.members(objects)]
    found.members = list(dict.fromkeys([*played, *rigs, *found.guests]))
    found.with_roles = {obj for obj, parts in played.items() if parts.role != "NONE"}
    found.link_objects = [o for o, parts in played.items() if isinstance(parts.tie, LinkSettings)]
    if not found.members:
        return found
    if is_editable(scene) and scene.springworks.version == 0:
        scene.render.use_lock_interface = True  # a render's thread writes poses too
    older = (obj for obj in found.members if not (obj in played and played[obj].is_current))
    for owner in filter(is_editable, (scene, *older)):
        versions.bring_up_to_date(owner)

    def attempt(add: Callable[..., None], *arguments: object) -> None:
        try:
            add(found, scene, *arguments)
        except Refusal as refusal:
            found.problems.append(refusal.problem)

    bodies = [obj for obj, parts in played.items() if parts.role == "DYNAMIC"]
    if (count := len(bodies) + sum(map(len, rigs.values()))) > MOST_BODIES:
        message = f"has {count:,} bodies, and the limit is {MOST_BODIES:,}. Use fewer."
        found.note(None, f'Scene "{scene.name}" {message}')
        return found
    try:
        need_settings(found, scene, scene)
    except Refusal as refusal:
        found.problems.append(refusal.problem._replace(uid=0))
    for obj in bodies:
        attempt(_add_body, obj)
    for rig, bones in rigs.items():
        attempt(_add_bones, rig, bones)
    present = set(objects)
    found.taken = {obj for feature in features for obj in feature.takes_over(found.members)}
    for obj, (tie, _, is_sun, has_shape, _) in played.items():
        if tie:
            attempt(_add_tie, present, obj, tie)
        if is_sun:
            attempt(_add_sun, obj)
        if has_shape and (tie or obj not in found.taken):
            attempt(_add_shape, obj)
    for feature in features:
        try:
            feature.survey(scene, found)
        except Refusal as refusal:
            found.problems.append(refusal.problem)
    notes.note_late_start(found, scene)
    notes.note_idle_links(found)
    notes.note_idle_colliders(found)
    return found
