"""Packs a scene into the arrays of a model."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from ..kernels.primitives import Array
from ..scene.body_settings import BodySettings
from ..scene.description import ZERO, Anchor, Body, Link, Load, Thrust
from ..scene.fields import Field
from ..scene.link_settings import LinkSettings
from ..scene.scene import Constraint, Scene, items_of
from ..scene.settings import settings_of
from ..scene.shapes import inertia_of_solid
from ..scene.track import Track
from . import tables
from .channels import Numbers, columns
from .field_packing import FIELD_ROWS, fill_fields
from .islands import Island, split
from .item_tables import BODY_ROWS, LINK_ROWS
from .joint_packing import Constraints, pack_joints
from .row_packing import LinkRows, Rows, pack_rows, row_scratch
from .tables import (
    BODY,
    BODY_INDEX,
    BOUNDS,
    CHANNEL,
    CURVE,
    GUIDE,
    ISLAND,
    LINK,
    LOAD,
    MOTION,
    MOTION_ROWS,
    READING,
    STAGE_ROWS,
    Model,
    Uses,
    Work,
)
from .tiles import with_tiles

_DECLARED = (BodySettings, LinkSettings)
# When a free body with three unequal moments flips hangs on the sixth digit of its energy.
_EQUAL_MOMENTS = 2e-6  # single precision makes those of a cube or a wheel differ by this share
_TUMBLE_CARE = 1e-3


@dataclass
class Layout:
    """Which item each column of a model stands for."""

    islands: list[Island]
    bodies: list[Body]
    links: list[Link]
    joints: list[Constraint]  # with couplings and ropes
    anchors: list[Anchor]  # the nodes after the bodies
    node_island: Array
    node_of: dict[tuple, int]  # by body or anchor, and island
    numbers: Numbers
    constraints: Constraints


def _indices(*rows: Any) -> Array:
    return np.array(rows, dtype=np.int64)


def _islands_of(counts: Any) -> Array:
    return np.repeat(np.arange(len(counts)), counts)


def _is_guided(node: Body | Anchor) -> bool:
    if isinstance(node, Body):
        return bool(node.release_time) or node.follow_frequency is not None
    return isinstance(node.position, Track) or isinstance(node.orientation, Track)


def _freedom(node: Body | Anchor) -> Track | float:
    """1 from the moment that the simulation moves this node."""
    if isinstance(node, Anchor) or node.release_time == np.inf:
        return 0.0
    return Track([0.0, node.release_time], [0, 1], "step") if node.release_time else 1.0


def _inertia_tensors(bodies: list[Body]) -> Array:
    tensors, moments = np.zeros((len(bodies), 3, 3)), []
    for b, body in enumerate(bodies):
        inertia = body.inertia
        if inertia is None:  # that of its shape, or of a 1 m cube
            inertia = (
                inertia_of_solid(body.shape, body.mass) if body.shape else (body.mass / 6,) * 3
            )
        if type(inertia) is not tuple:
            tensors[b], inertia = inertia, ZERO
        moments.append(inertia)
    if bodies:
        tensors.reshape(-1, 9)[:, ::4] += columns(moments).T
    return tensors


def _principal(tensors: Array) -> tuple[Array, Array]:
    """Rising moments, and their axes as columns."""
    diagonals = tensors.reshape(-1, 9)[:, ::4]
    order = np.argsort(diagonals, axis=1, kind="stable")
    moments, axes = np.take_along_axis(diagonals, order, axis=1), np.eye(3)[order].swapaxes(1, 2)
    askew = tensors.reshape(-1, 9)[:, [1, 2, 5]].any(axis=1)
    moments[askew], axes[askew] = np.linalg.eigh(tensors[askew])
    return moments, axes


def _fill_bodies(numbers: Numbers, bodies: list[Body]) -> None:
    numbers.fill_settings("body", BODY, BodySettings, bodies)
    numbers.fill("body", BODY.free, [_freedom(body) for body in bodies])
    numbers.fill("body", BODY.follows, [body.follow_frequency is not None for body in bodies])
    numbers.fill("body", BODY.mobility, [body.locked_shifts for body in bodies])
    mobility = numbers.tables["body"][BODY.mobility : BODY.mobility + 3]
    mobility[:] = 1.0 - mobility
    moments, axes = _principal(_inertia_tensors(bodies))
    table, inverse = numbers.tables["body"], 1.0 / moments.T
    table[BODY.inertia_mean], table[BODY.agility] = inverse[1], 1.0
    table[BODY.slim_axis : BODY.slim_axis + 3] = axes[:, :, 0].T
    table[BODY.wide_axis : BODY.wide_axis + 3] = axes[:, :, 2].T
    gains = inverse[::2] - inverse[1]
    table[[BODY.slim_gain, BODY.wide_gain]] = gains * (np.abs(gains) > _EQUAL_MOMENTS * inverse[1])
    table[BODY.radius] = np.sqrt(moments[:, 1] / table[BODY.mass])


def _fill_links(numbers: Numbers, links: list[Link]) -> None:
    numbers.fill_settings("link", LINK, LinkSettings, links)
    numbers.fill("link", LINK.along_axis, [k.axis is not None and not k.twist for k in links])


def _fill_loads(numbers: Numbers, loads: list[Load | Thrust]) -> None:
    for row, field, otherwise in (
        (LOAD.force, "force", ZERO),
        (LOAD.torque, "torque", ZERO),
        (LOAD.thrust, "size", 0.0),
        (LOAD.direction, "direction", ZERO),
    ):
        numbers.fill("load", row, [getattr(load, field, otherwise) for load in loads])
    numbers.fill("load", LOAD.body_axes, [bool(load.body_axes) for load in loads])


def _curves(curves: list[Array | None]) -> tuple[Array, Array, Array]:
    """The segments of all curves, after a flat one that stands for none, and each one's run."""
    blocks = [np.zeros((tables.CURVE_ROWS, 1))]
    first, stop = np.zeros(len(curves), dtype=np.int64), np.ones(len(curves), dtype=np.int64)
    count = 1
    for i, points in enumerate(curves):
        if points is not None:
            stretch, tension = points.T
            block = np.zeros((tables.CURVE_ROWS, len(stretch) - 1))
            areas = 0.5 * (tension[1:] + tension[:-1]) * np.diff(stretch)
            block[CURVE.stretch], block[CURVE.tension] = stretch[:-1], tension[:-1]
            block[CURVE.slope] = np.diff(tension) / np.diff(stretch)
            block[CURVE.energy] = np.cumsum(areas) - areas
            blocks.append(block)
            first[i], count = count, count + block.shape[1]
            stop[i] = count
    return np.concatenate(blocks, axis=1), first, stop


def _may_turn(island: Island) -> bool:
    """By anything but a link."""
    spins = (
        b.shape or b.angular_momentum or b.release_time is not None or any(b.angular_velocity)
        for b in island.bodies
    )
    torques = (isinstance(load, Load) and load.torque != ZERO for load in island.loads)
    return bool(island.joints or island.colliders) or any(torques) or any(spins)


def _uses(layout: Layout, modes: bool) -> Uses:
    body, link, used = (
        layout.numbers.tables["body"],
        layout.numbers.tables["link"],
        layout.numbers.used,
    )
    declared = {flag for kind in _DECLARED for s in settings_of(kind).values() for flag in s.uses}
    return Uses(
        **{flag: flag in used for flag in declared},
        turns=bool(used & {"arms", "twists", "follows"}) or any(map(_may_turn, layout.islands)),
        axes=bool(link[LINK.along_axis].any()),
        curves=any(k.curve is not None for k in layout.links),
        damper_curves=any(k.damper_curve is not None for k in layout.links),
        joints=bool(layout.joints),
        locks=not body[BODY.mobility : BODY.mobility + 3].all(),
        modes=modes,
        lopsided=bool(body[[BODY.slim_gain, BODY.wide_gain]].any()),
    )


def pack(
    scene: Scene, tolerance: float, steps_per_second: float, islands: list[Island] | None = None
) -> tuple[Model, Layout]:
    """The model of some islands, or of all, without the entries that depend on the start pose."""
    islands = split(scene) if islands is None else islands
    bodies = [body for island in islands for body in island.bodies]
    links = [link for island in islands for link in island.links]
    loads = [load for island in islands for load in island.loads]
    anchors = [anchor for island in islands for anchor in island.anchors]
    body_island = _islands_of([len(island.bodies) for island in islands])
    link_island = _islands_of([len(island.links) for island in islands])
    load_island = _islands_of([len(island.loads) for island in islands])
    node_island = np.append(body_island, _islands_of([len(island.anchors) for island in islands]))
    nodes = [*bodies, *anchors]
    node_of = {key: n for n, key in enumerate(zip(nodes, node_island.tolist(), strict=True))}
    guided = [n for n, node in enumerate(nodes) if _is_guided(node)]
    guided.sort(key=node_island.__getitem__)
    fields = [item for item in items_of(scene) if isinstance(item, Field)]

    numbers = Numbers(
        body=(BODY_ROWS, body_island),
        link=(LINK_ROWS, link_island),
        joint=(tables.JOINT_ROWS, _islands_of([len(island.joints) for island in islands])),
        load=(tables.LOAD_ROWS, load_island),
        guide=(tables.GUIDE_ROWS, node_island[guided]),
        island=(tables.ISLAND_ROWS + FIELD_ROWS * len(fields), np.arange(len(islands))),
    )
    _fill_bodies(numbers, bodies)
    unlinked = np.array([not (island.links or island.joints) for island in islands], dtype=bool)[
        body_island
    ]
    tumbling = unlinked & numbers.tables["body"][[BODY.slim_gain, BODY.wide_gain]].all(axis=0)
    numbers.tables["body"][BODY.turn_care] = np.where(tumbling, _TUMBLE_CARE, 1.0)
    _fill_links(numbers, links)
    _fill_loads(numbers, loads)
    numbers.fill(
        "guide",
        GUIDE.position,
        [nodes[n].position for n in guided],
        GUIDE.velocity,
        GUIDE.acceleration,
    )
    turns = [nodes[n].orientation for n in guided]
    numbers.fill("guide", GUIDE.orientation, turns, GUIDE.orientation_rate, GUIDE.orientation_bend)
    numbers.fill("guide", GUIDE.free, [_freedom(nodes[n]) for n in guided])
    for field in ("gravity", "wind", "air_density", "attraction", "softening"):
        numbers.fill("island", getattr(ISLAND, field), [getattr(scene, field)] * len(islands))
    fill_fields(numbers, "island", tables.ISLAND_ROWS, fields)

    constraints = pack_joints(islands, node_of, numbers)
    layout = Layout(
        islands,
        bodies,
        links,
        constraints.items,
        anchors,
        node_island,
        node_of,
        numbers,
        constraints,
    )
    uses, channel = _uses(layout, constraints.has_modes()), numbers.channel_table()
    bounds = np.zeros((tables.BOUNDS_ROWS, len(islands) + 1), dtype=np.int64)
    for row, owners in (
        (BOUNDS.body, body_island),
        (BOUNDS.link, link_island),
        (BOUNDS.load, load_island),
        (BOUNDS.guide, node_island[guided]),
        (BOUNDS.channel, channel[CHANNEL.island]),
    ):
        bounds[row] = np.searchsorted(owners, np.arange(len(islands) + 1))

    # In the state vector each island has its bodies, the memory of its links, and its angles.
    per_body, per_link = tables.MOTION_ROWS, tables.MEMORY_ROWS * uses.memory
    turns = constraints.turns_before(len(islands))
    bounds[BOUNDS.state] = per_body * bounds[BOUNDS.body] + per_link * bounds[BOUNDS.link] + turns
    body_state = per_body * np.arange(len(bodies)) + per_link * bounds[BOUNDS.link, body_island]
    memory = per_link * np.arange(len(links)) + per_body * bounds[BOUNDS.body, link_island + 1]
    body_state, memory = body_state + turns[body_island], memory + turns[link_island]

    curve, firsts, stops = _curves([k.curve for k in links] + [k.damper_curve for k in links])
    (curve_first, damper_first), (curve_stop, damper_stop) = np.split(firsts, 2), np.split(stops, 2)
    runs = (curve_first, curve_stop, damper_first, damper_stop)
    for i in np.flatnonzero(damper_first).tolist():
        slopes = curve[CURVE.slope, damper_first[i] : damper_stop[i]]
        numbers.tables["link"][LINK.curve_damping, i] = np.abs(slopes).max()
    placed = list(zip(links, link_island.tolist(), strict=True))
    ends_a, ends_b = [node_of[k.a, g] for k, g in placed], [node_of[k.b, g] for k, g in placed]
    attracting = next((g for g, island in enumerate(islands) if island.attracting), -1)
    model = Model(
        numbers=numbers.flat,
        **numbers.tables,
        body_index=_indices(body_island, body_state),
        link_index=_indices(link_island, ends_a, ends_b, memory, *runs),
        load_body=_indices(
            *(node_of[k.body, g] for k, g in zip(loads, load_island.tolist(), strict=True))
        ),
        guide_node=_indices(*guided),
        state_island=_islands_of(np.diff(bounds[BOUNDS.state])).astype(np.int64),
        bounds=bounds,
        tiles=bounds[:, :0],
        tiling=bounds[:0],
        channel=channel,
        piece=numbers.piece_table(),
        curve=curve,
        **pack_rows(islands, constraints, node_of, bounds, {}).fields,
        damper=np.zeros((tables.DAMPER_INDEX_ROWS, 0), dtype=np.int64),
        attracting_island=attracting,
        attracting_count=islands[attracting].attracting if attracting >= 0 else 0,
        tolerance=tolerance,
        steps_per_second=steps_per_second,
        uses=uses,
    )
    return with_tiles(model), layout


def _padded(columns: int) -> int:
    """An odd number of cache lines, or a node's rows would crowd one another out of the cache."""
    return columns if columns < 64 else 8 * (-(-columns // 8) | 1)


def body_entries(model: Model) -> Array:
    """Indices (13, bodies) into a state vector."""
    return model.body_index[BODY_INDEX.state] + np.arange(MOTION_ROWS)[:, None]


def make_work(model: Model, layout: Layout) -> Work:
    """Scratch space, with every node at its start pose."""
    nodes, size = [*layout.bodies, *layout.anchors], len(model.state_island)
    width = _padded(len(nodes))
    work = Work(
        node=np.zeros((tables.MOTION_ROWS, width)),
        wrench=np.zeros((tables.WRENCH_ROWS, width)),
        reading=np.zeros((tables.READING_ROWS, len(layout.links))),
        trial=np.zeros((tables.TRIAL_ROWS, len(layout.islands))),
        piece=np.zeros(model.channel.shape[1], dtype=np.int64),
        vector=np.zeros(size),
        stages=np.zeros((STAGE_ROWS, size)),
        **row_scratch(model),
        damper=np.zeros((tables.DAMPER_ROWS, 0)),
        change=np.zeros((tables.WRENCH_ROWS, width)),
        pool=np.zeros(0, dtype=np.int64),
    )
    for row, field in ((MOTION.position, "position"), (MOTION.orientation, "orientation")):
        if values := [tuple(layout.numbers.at_start(v)) for v in map(attrgetter(field), nodes)]:
            work.node[row : row + len(values[0]), : len(nodes)] = columns(values)
    work.reading[READING.intact] = 1.0
    return work


def with_link_rows(
    model: Model, layout: Layout, work: Work, links: LinkRows
) -> tuple[Model, Work, Rows]:
    """The same model and work, for a stepper that has rows for some links too."""
    bounds = model.bounds.copy()
    rows = pack_rows(layout.islands, layout.constraints, layout.node_of, bounds, links)
    model = model._replace(bounds=bounds, **rows.fields)
    return model, work._replace(**row_scratch(model) | {"projected": work.projected}), rows
