"""The arrays of a scene's shapes. All that can collide is in one island."""

from typing import NamedTuple

from ..kernels.primitives import Array
from .tables import lay_out

# `SHAPE_INDEX.kind`. The mesh of an anchor is `TRIANGLES`, and that of a body `CONCAVE`.
ROUND, CAPSULE, CYLINDER, BOX, HULL, PLANE, TRIANGLES, WALLS, CONCAVE = range(9)
BOX_LANES = 8  # pairs of boxes that are worked out at once
BOX_POINTS = 12  # at which the outlines of their faces may meet


class _Shape(NamedTuple):
    offset: int = 3
    own_turn: int = 4
    half: int = 3  # extents of its core, which `radius` rounds
    radius: int = 1
    bound: int = 1  # the radius of a ball around it
    corner: int = 1  # how far from its centre turning moves its surface
    inner: int = 1  # half of its least width
    girth: int = 1  # the radius that sensing enlarges
    grain: int = 1  # the width of its mean triangle
    sensing: int = 1  # the factor less 1, or 0
    friction: int = 1
    static_friction: int = 1
    rolling_friction: int = 1
    restitution: int = 1
    stiffness: int = 1  # infinite for a hard one

    presence: int = 1  # 2 if it moves, 1 if it lies still, 0 if it is absent
    centre: int = 3
    turn: int = 4
    axes: int = 9  # its own X, Y and Z, for the array forms alone
    travel: int = 3  # of its centre in one step, if nothing acts
    allowance: int = 1  # for changes of speed within the step
    margin: int = 1  # the allowance, and what turning adds
    extent: int = 3  # half of a box around it, along the world's axes
    listed_centre: int = 3  # when the pairs were listed
    listed_turn: int = 4
    skin: int = 1  # how far it may reach from there
    last_centre: int = 3  # when the pairs were last gone through in turn
    last_turn: int = 4
    odometer: int = 1  # no point of it has gone farther since they were listed
    horizon: int = 1  # the odometer, and what this step may add


class _ShapeIndex(NamedTuple):
    kind: int = 1
    node: int = 1
    owner: int = 1  # counts the colliders; the parts of a compound share one
    mover: int = 1  # the owner if it is a body, and −1 for all anchors
    first_point: int = 1
    stop_point: int = 1
    first_face: int = 1
    stop_face: int = 1
    first_triangle: int = 1
    stop_triangle: int = 1
    winding: int = 1  # 1 or −1 if its triangles close around it, counter-clockwise or not
    root: int = 1  # the branch that holds all its triangles


class _Triangle(NamedTuple):
    corner: int = 3
    beyond: int = 3  # the far corner of the neighbour on the edge opposite each corner, or −1
    is_flat: int = 1  # 1 if it has three neighbours, and all lie in its plane
    owns: int = 1  # bits for the three corners and the three edges that it stands for
    before: int = 1  # of a wall: the corner at which the wall before it starts


class _Box(NamedTuple):
    centre: int = 3
    half: int = 3  # far below zero where a branch is empty


class _Branch(NamedTuple):
    child: int = 1  # the first of `FAN` in a row, or −1 for a single triangle
    triangle: int = 1  # the first that it holds


class _Pair(NamedTuple):
    a: int = 1  # a body's shape, and the smaller if both are
    b: int = 1
    part: int = 1  # B's triangle, or −1
    springy: int = 1  # 1 for a soft contact that the step resolves
    first: int = 1  # of its columns of `Shapes.concave`
    stop: int = 1


class _Found(NamedTuple):
    """A point of contact."""

    pair: int = 1  # the column of `Shapes.near`
    on_a: int = 3
    on_b: int = 3
    normal: int = 3
    gap: int = 1
    hard: int = 1  # 1 if it has friction and bounces
    softness: int = 1  # in m/N
    state: int = 1  # scratch


class _Steering(NamedTuple):
    axis: int = 3
    cosine: int = 1
    sine: int = 1
    threshold: int = 1


class _Patch(NamedTuple):
    """Scratch rows for one pair of shapes."""

    face_a: int = 3
    face_b: int = 3
    spare: int = 3
    point: int = 3  # on A
    gap: int = 1
    slide: int = 3  # one column: how far B moves across the normal until they meet


class _BoxLane(NamedTuple):
    """A pair of boxes among those that are worked out at once."""

    centre: int = 6  # of A, and of B
    turn: int = 8
    half: int = 6
    travel: int = 3
    margin: int = 1
    size: int = 1
    sensed: int = 1
    gap: int = 1
    normal: int = 3
    deepest: int = 1
    is_final: int = 1
    is_unsure: int = 1
    crosses: int = 1
    crossing: int = 3
    points: int = 4 * BOX_POINTS  # each is a point on A and its gap, which is endless for none


SHAPE, SHAPE_ROWS = lay_out(_Shape())
SHAPE_INDEX, SHAPE_INDEX_ROWS = lay_out(_ShapeIndex())
TRIANGLE, TRIANGLE_ROWS = lay_out(_Triangle())
BRANCH_BOX, BRANCH_BOX_WIDTH = lay_out(_Box())
BRANCH, BRANCH_WIDTH = lay_out(_Branch())
NEAR, NEAR_ROWS = lay_out(_Pair())
FOUND, FOUND_ROWS = lay_out(_Found())
STEERING, STEERING_ROWS = lay_out(_Steering())
PATCH, PATCH_ROWS = lay_out(_Patch())
BOX_LANE, BOX_LANE_ROWS = lay_out(_BoxLane())

FAN = 8  # children of a branch
MOST_POINTS = 8  # of a convex pair
MOST_FACE_CORNERS = 16
PATCH_COLUMNS = 4 * MOST_FACE_CORNERS
BOX_BATCH = [
    ("rows", "f8", (BOX_LANE_ROWS, BOX_LANES)),
    ("is_used", "i8", (BOX_LANES,)),
    ("chosen", "u4", (BOX_POINTS,)),  # room for the rows of one lane's points
]


class Geometry(NamedTuple):
    """Of hulls and meshes, in their own axes."""

    point: Array  # (3, points)
    outward: Array  # at each point of a closed surface, and else zero
    normal: Array  # (3, faces), of hulls
    face_start: Array  # into `corner`, and one more to end the last face
    corner: Array
    triangle: Array
    fan_start: Array  # into `fan`, for each point
    fan: Array  # the points that an edge of a mesh joins it to
    box: Array  # a row for each branch of the meshes' bounding volume hierarchies
    branch: Array


class Shapes(NamedTuple):
    shape: Array
    index: Array
    geometry: Geometry
    near: Array  # pairs that may touch, sorted
    clear: Array  # for each: the sum of its shapes' horizons up to which they cannot touch
    due: Array  # room to list those that a step must look at
    near_balls: Array  # like `near`, for two soft balls, which are worked out all at once
    patch: Array
    boxes: Array  # one `BOX_BATCH`
    concave: Array  # like `found`: the points of the pairs that `call` works out
    call: int  # for `call_out`, or 0 if there are none
    found: Array  # room for the points of one shape
    sensed: Array  # (3, shapes)
    steering: Array
    steered: Array  # (2, steered thrusts): the load and its body's shape
    island: int  # −1 if nothing collides
