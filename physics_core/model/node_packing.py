"""What fixed steps need to know of each node: its rig, and the spins that move nothing."""

import numpy as np

from ..kernels.primitives import Array, any_of
from ..laws.vectors import conjugate, normalise, rotate
from ..scene.joints import Joint
from ..scene.ropes import Rope
from ..scene.rows import CORD, SPRING
from .contact_tables import CAPSULE, CYLINDER, PLANE, ROUND, SHAPE, SHAPE_INDEX, Shapes
from .impulse_tables import FASTEST_RINGING, NODE, NODE_ROWS, REACH, RIG, Rigs
from .packing import Layout
from .tables import BODY, CHANNEL, JOINT, LINK, LINK_INDEX, ROW, ROW_INDEX, Model

_ON_AXIS = 1e-5  # of a body's size


def components(count: int, a: Array, b: Array) -> Array:
    """For each of `count` things, the lowest one that the pairs (a, b) join it to."""
    label = np.arange(count)
    while len(apart := (a != b).nonzero()[0]):
        a, b = a[apart], b[apart]
        np.minimum.at(label, np.maximum(a, b), np.minimum(a, b))  # or a hub gains one a round
        while any_of((onward := label[label]) != label):
            label = onward
        a, b = label[a], label[b]
    return label


def _rig_labels(model: Model, rigs: Rigs) -> Array:
    count, ends = model.body.shape[1], model.link_index[[LINK_INDEX.a, LINK_INDEX.b]]
    runs = [range(*run) for run in rigs.rig[RIG.first_body : RIG.stop_body + 1].T.tolist()]
    if model.attracting_island >= 0:
        first = int(np.searchsorted(model.body_index[0], model.attracting_island))
        runs.append(range(first, first + model.attracting_count))
    pairs = np.array([(run[0], b) for run in runs for b in run], dtype=np.int64).reshape(-1, 2)
    return components(count, *np.hstack([ends[:, ends.max(axis=0) < count], pairs.T]))


def _narrow(symmetry: Array, nodes: Array, arms: Array, size: Array) -> None:
    """Keep of each node's symmetry, which is an axis and a flag, what leaves its arms in place."""
    lengths = np.linalg.norm(arms, axis=0)
    matter = lengths > _ON_AXIS * size[nodes]
    nodes, arms = nodes[matter], arms[:, matter] / lengths[matter]
    first = symmetry[3, nodes] > 0
    symmetry[:3, nodes[first]], symmetry[3, nodes] = arms[:, first], 0.0
    aside = np.linalg.norm(np.cross(symmetry[:3, nodes], arms, axis=0), axis=0)
    symmetry[:, nodes[aside > _ON_AXIS]] = 0.0


def _shape_symmetry(shapes: Shapes, size: Array) -> Array:
    symmetry = np.zeros((4, len(size)))
    symmetry[3] = 1.0
    kind, node = shapes.index[[SHAPE_INDEX.kind, SHAPE_INDEX.node]]
    turn = tuple(shapes.shape[SHAPE.own_turn : SHAPE.own_turn + 4])
    axis = np.array(rotate(turn, (0.0, 0.0, 1.0))) * size[node] * (kind != ROUND)
    _narrow(symmetry, node, axis, size)
    _narrow(symmetry, node, shapes.shape[SHAPE.offset : SHAPE.offset + 3] * (kind != PLANE), size)
    symmetry[:, node[~np.isin(kind, (ROUND, CAPSULE, CYLINDER, PLANE))]] = 0.0
    return symmetry


def _tie_arms(model: Model, layout: Layout) -> tuple[Array, Array]:
    """The nodes that links, joints and ropes hold, and where, in their own axes."""
    at_start, number = layout.numbers.at_start, {body: b for b, body in enumerate(layout.bodies)}
    nodes = [model.link_index[LINK_INDEX.a], model.link_index[LINK_INDEX.b]]
    arms = [model.link[row : row + 3] for row in (LINK.point_a, LINK.point_b)]
    for joint in layout.joints:
        for end, point, *_ in joint.points if isinstance(joint, Rope) else ():
            if end in number:
                nodes.append(np.array([number[end]]))
                arms.append(np.array(point)[:, None])
        if not isinstance(joint, Joint):
            continue
        for k, end in enumerate((joint.a, joint.b)):
            if end in number:
                way = np.subtract(joint.point or at_start(joint.b.position), at_start(end.position))
                inwards = conjugate(normalise(at_start(end.orientation)))
                nodes.append(np.array([number[end]]))
                arm = joint.frames[k][0] if joint.frames else rotate(inwards, tuple(way))
                arms.append(np.array(arm)[:, None])
    return np.concatenate(nodes), np.hstack(arms)


def _ringing(model: Model, rig: Array) -> Array:
    """For each body, about the highest angular frequency that the springs of its rig give it."""
    body, link, count = model.body, model.link, len(rig)
    ends = model.link_index[[LINK_INDEX.a, LINK_INDEX.b]]
    own, arms = np.minimum(ends, count - 1), link[LINK.point_a : LINK.axis].reshape(2, 3, -1)
    turning, lightness = body[BODY.inertia_mean, own], 1.0 / body[BODY.mass, own]
    mobility = np.where(link[LINK.twist] > 0, turning, lightness + (arms**2).sum(axis=1) * turning)
    of_links = (link[LINK.stiffness] + link[LINK.series_stiffness]) * (
        mobility * (ends < count)
    ).sum(0)
    rows = np.flatnonzero(np.isin(model.row[ROW.role], (SPRING, CORD)))
    a, b, joint = model.row_index[[ROW_INDEX.a, ROW_INDEX.b, ROW_INDEX.joint]][:, rows]
    of_rows = model.joint[JOINT.stiffness, joint] * model.row[ROW.give, rows]
    frequencies = np.sqrt(np.abs(np.append(of_links, of_rows)))
    bodies, most = np.append(ends.min(axis=0), np.minimum(a, b)), np.zeros(count)
    rings = (frequencies < FASTEST_RINGING) & (bodies < count)
    np.maximum.at(most, rig[bodies[rings]], frequencies[rings])
    return most[rig]


def pack_nodes(model: Model, layout: Layout, rigs: Rigs, shapes: Shapes, reach: Array) -> Array:
    """The table `Items.node`."""
    bodies, node = len(layout.bodies), np.zeros((NODE_ROWS, len(layout.node_island)))
    node[NODE.struck] = -1.0
    if shapes.island < 0:
        return node
    size = np.append(model.body[BODY.radius], np.ones(len(layout.anchors)))
    node[NODE.rig, :bodies] = rig = _rig_labels(model, rigs)
    node[NODE.ringing, :bodies] = _ringing(model, rig)
    node[NODE.released, :bodies] = model.body[BODY.free]
    leaders = np.append(rigs.rig[RIG.first_body], 0)[reach[:, REACH.rig]]
    node[NODE.leader] = np.where(reach[:, REACH.rig] < 0, np.arange(len(reach)), leaders)
    node[NODE.lightness, :bodies] = 1.0 / model.body[BODY.mass]
    node[NODE.linked, model.link_index[[LINK_INDEX.a, LINK_INDEX.b]]] = 1.0
    sprung = np.isin(model.row[ROW.role], (SPRING, CORD))
    node[NODE.linked, model.row_index[[ROW_INDEX.a, ROW_INDEX.b]][:, sprung]] = 1.0
    node[NODE.tied] = (node[NODE.linked] > 0) | (reach[:, REACH.rig] >= 0)
    symmetry = _shape_symmetry(shapes, size)
    symmetry[:, np.setdiff1d(np.arange(bodies, len(size)), model.guide_node)] = 0.0  # never spin
    node[NODE.symmetry : NODE.symmetry + 4] = symmetry
    _narrow(symmetry, *_tie_arms(model, layout), size)
    node[NODE.tied_symmetry : NODE.tied_symmetry + 4] = symmetry
    return node


def acts_on_all(model: Model) -> Array:
    """For each channel, 1 unless it reaches bodies only through links, joints and contacts."""
    marks = np.ones(len(model.numbers))
    for table in (model.link, model.joint, model.guide):
        first = (table.ctypes.data - model.numbers.ctypes.data) // table.itemsize
        marks[first : first + table.size] = 0.0
    return marks[model.channel[CHANNEL.slot]]
