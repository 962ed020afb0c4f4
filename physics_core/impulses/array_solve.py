"""The array form of `solve.py`: one island's bounded impulses, and the shifts that undo overlap."""

import numpy as np

from ..constraints.runs import principal_axes
from ..contact.narrow_phase import SLOP
from ..kernels.arrays import crossed, rotations
from ..kernels.primitives import Array, any_of, compiled_as, einsum, vector
from ..laws.vectors import norm
from ..model.impulse_tables import (
    BEFORE,
    BLOWS,
    END,
    FIRST_ROLLING,
    FREE,
    IMPULSE,
    ITEM,
    ITEMS,
    KEPT,
    NODE,
    NOW,
    REACH,
    RIG,
    SHIFT,
    SPENT,
    UNBOUNDED,
    Held,
    Items,
    Pace,
    Rigs,
)
from ..model.tables import BODY, BOUNDS, ISLAND, MOTION, SOLVE, Model, Work
from .array_clusters import PASSABLE, Leeway, solve
from .array_impacts import bounce
from .array_methods import descend, newton
from .array_problem import Bounds, Frictionless, HeldBack, Problem, Response
from .manifold import closing_target
from .rig_items import add_rows, held_back
from .rows import meet_targets
from .solve import CALM, LOOSE_ROUNDS, solve_in_loops
from .sweeps import TOLERANCE, parting_shift
from .warm_start import frames_of, recalled

_FEW = 2  # contacts of unjointed bodies are quicker in the loop form
_PARTING_STEPS, _PARTING_DESCENT = 3, 10
_JARRED = 1e-3  # of the smaller shape's size, in a step: descent mends an error slower than sweeps
_AIMS = np.array([ITEM.target, ITEM.slip, ITEM.slip + 1])
_BOUNDS = np.array(
    [
        ITEM.least,
        ITEM.greatest,
        ITEM.friction,
        ITEM.compliance,
        ITEM.free_mobility,
        ITEM.rolling,
    ]
)


def _own_responses(model: Model, work: Work, bodies: slice) -> Array:
    body = model.body[:, bodies]
    own, free = np.zeros((body.shape[1] + 1, 36)), body[BODY.free]
    own[:-1, :15:7] = (body[BODY.mobility : BODY.mobility + 3] * (free / body[BODY.mass])).T
    agility = free * body[BODY.agility]
    own[:-1, 21::7] = (agility * body[BODY.inertia_mean])[:, None]
    own = own.reshape(-1, 6, 6)
    if model.uses.lopsided:
        frames = rotations(work.node[MOTION.orientation : MOTION.velocity, bodies])
        axes, gains = principal_axes(body, frames)
        own[:-1, 3:, 3:] += einsum("kin,kjn,kn->nij", axes, axes, gains * agility)
    return own


def _response(
    model: Model, work: Work, rigs: Rigs, items: Items, bodies: slice, ends: Array
) -> tuple[Response, bool]:
    """The flag says that an item acts on a rig so large that its response is not worked out."""
    response, loose = Response(_own_responses(model, work, bodies)), False
    if not any_of(rigs.engaged):
        return response, loose
    pushed = np.flatnonzero(np.bincount(ends.ravel(), minlength=len(response.own))[:-1])
    reach = items.reach[bodies][pushed]
    for rig in set(reach[:, REACH.rig].tolist()) - {-1}:
        own = reach[:, REACH.rig] == rig
        if not rigs.engaged[0, rig]:
            continue
        if reach[own, REACH.rig_block].min() < 0:
            loose = True
            continue
        matrix = held_back(model, work, rigs, rig, pushed[own] + bodies.start)
        response.rigs.append(
            HeldBack(rigs.rig[RIG.first_body, rig] - bodies.start, pushed[own], matrix)
        )
    return response, loose


def _jacobian(items: Items, frames: Array, first_rolling: int, rolls: Array) -> Array:
    contacts = frames.shape[2]
    jacobian = np.zeros((3, 2, 6, first_rolling + len(rolls)))
    arms = items.item[:contacts, ITEM.arm : ITEM.arm + 6].T.copy().reshape(2, 3, -1)
    ways = jacobian[:, :, :3, :contacts]
    ways[:, 0], ways[:, 1] = -frames, frames
    jacobian[:, :, 3:, :contacts] = crossed(arms, ways)
    jacobian[..., contacts:first_rolling] = items.jacobian[contacts:first_rolling].transpose(
        2, 1, 3, 0
    )
    if len(rolls):
        jacobian[:, :, 3:, first_rolling:] = ways[..., rolls]
    return jacobian.reshape(3, 12, -1)


def _add_rolling(items: Items, contacts: int, first: int) -> Array:
    """The array form of `manifold.add_rolling`. Returns the contacts that resist rolling."""
    rolls = items.item[: contacts * items.surfaces.resist_rolling, ITEM.rolling].nonzero()[0]
    items.counts[FIRST_ROLLING], items.counts[ITEMS] = first, first + len(rolls)
    if len(rolls):
        item, ends = items.item[first : first + len(rolls)], items.ends[first : first + len(rolls)]
        item[:], ends[:], parents = 0.0, items.ends[rolls], items.item[rolls].T
        item[:, ITEM.least], item[:, ITEM.greatest] = -UNBOUNDED, UNBOUNDED
        item[:, ITEM.rolling], ends[:, END.source] = parents[ITEM.rolling], rolls
        item[:, ITEM.free_mobility] = parents[ITEM.free_mobility] / parents[ITEM.size] ** 2
    return rolls


def _rates(problem: Problem, nodes: Array, speeds: Array) -> Array:
    """With the speeds of anchors too."""
    felt = speeds.take(nodes, axis=1).transpose(1, 0, 2).reshape(12, -1)
    return einsum("kin,in->kn", problem.jacobian, felt)


def _part(
    items: Items, whole: Problem, nodes: Array, contacts: int, let_be: Array, step: float
) -> None:
    """Overlap is undone by a shift, which leaves no velocity behind, once one is not `let_be`."""
    item, speeds = items.item[:contacts].T, items.speeds
    is_hard = item[ITEM.compliance] == 0.0
    if not any_of(is_hard & (item[ITEM.gap] < -let_be[:contacts])):
        return
    opening = _rates(whole, nodes, step * speeds[NOW] + speeds[SHIFT])[0, :contacts]
    wanted = parting_shift(item[ITEM.gap] + opening, item[ITEM.size], step)
    if not (most := wanted[is_hard].max()) > 0.0:
        return
    free, greatest = np.zeros((3, whole.count)), np.zeros(whole.count)
    free[0, :contacts], greatest[:contacts] = -wanted, UNBOUNDED * is_hard
    if whole.is_small:
        zero = np.zeros(whole.count)
        whole.bounds = whole.bounds._replace(least=zero, greatest=greatest, friction=zero)
        whole.parent = None
        impulses = newton(whole, free, 0.0 * free, _PARTING_STEPS, 0.05 * most).impulses
    else:
        whole, free = Frictionless(whole, greatest), free[:1]
        impulses = descend(whole, free, 0.0 * free, _PARTING_DESCENT, 0.05 * most).impulses
    shifts = whole.response.to(whole.wrenches(impulses))[:-1]
    speeds[SHIFT, :, : len(shifts)] += shifts.T


@compiled_as(solve_in_loops)
def solve_items(
    model: Model,
    work: Work,
    rigs: Rigs,
    items: Items,
    held: Held,
    g: int,
    contacts: int,
    rigged: bool,
    pace: Pace,
) -> None:
    """The first items are the island's `contacts`. `rigged` says whether any direct row acts."""
    if contacts <= _FEW and not model.row.shape[1]:
        return solve_in_loops(model, work, rigs, items, held, g, contacts, rigged, pace)
    first_rolling = add_rows(model, work, rigs, items, held, g, contacts)
    rolls, speeds = _add_rolling(items, contacts, first_rolling), items.speeds
    if not (count := first_rolling + len(rolls)):
        return
    bodies, rows = (
        slice(*model.bounds[BOUNDS.body, g : g + 2].tolist()),
        slice(contacts, first_rolling),
    )
    item, nodes, frames = (
        items.item[:count].T,
        items.ends[:count, :2].T.copy(),
        frames_of(items, contacts),
    )
    ends = np.minimum(nodes, bodies.stop) - bodies.start
    response, loose = _response(model, work, rigs, items, bodies, ends)
    parent = np.append(np.arange(first_rolling), rolls) if len(rolls) else None
    bounds = Bounds(*item[_BOUNDS])
    if parent is not None:
        bounds.rolling[:contacts] = 0.0
    problem = Problem(
        _jacobian(items, frames, first_rolling, rolls), ends, response, bounds, parent
    )

    rates, spent, shifted = _rates(problem, nodes, speeds[NOW]), np.zeros((3, count)), 0.0
    if contacts and items.surfaces.bounce and not pace.frozen:
        spent = bounce(items, problem, rates, pace, norm(vector(model.island, ISLAND.gravity, g)))
        if items.counts[BLOWS]:
            rates = _rates(problem, nodes, speeds[NOW])
            shifted = _rates(problem, nodes, speeds[SHIFT])[0, :contacts]
    item[ITEM.target, :contacts] = closing_target(
        item[ITEM.clearance, :contacts], shifted, pace.step
    )
    aims, impulses = item[_AIMS], np.zeros((3, count))
    known = recalled(items, frames, held, pace.kick)
    impulses[:, :contacts], impulses[0, rows] = known[:3], items.amounts[IMPULSE, ::3][rows]
    if parent is not None:
        impulses[:, first_rolling:] = known[3:, rolls]

    size = np.where(item[ITEM.size] > 0.0, item[ITEM.size], UNBOUNDED)
    lively = np.abs(speeds[BEFORE, :3]).max(axis=0)[nodes[0]] > CALM * size
    tied = items.node[NODE.tied][nodes[0]] + items.node[NODE.tied][nodes[1]] > 0.0
    leeway, applied = Leeway(lively, tied, _JARRED * size / pace.step), np.zeros((3, count))
    for _ in range(LOOSE_ROUNDS if loose else 1):
        if loose:  # the rig's rows answer the impulses so far, and then the items answer them
            speeds[FREE, :, bodies] += response.alone(problem.wrenches(impulses + spent - applied))[
                :-1
            ].T
            applied = impulses + spent
            meet_targets(model, work, rigs, g, g + 1, speeds[FREE])
            rates = _rates(problem, nodes, speeds[FREE]) - problem.rates(
                response.to(problem.wrenches(impulses))
            )
        impulses = solve(problem, rates - aims, impulses, leeway, TOLERANCE)
    speeds[FREE, :, bodies] += response.alone(problem.wrenches(impulses + spent - applied))[:-1].T
    if rigged:
        meet_targets(model, work, rigs, g, g + 1, speeds[FREE])
    speeds[NOW, :, bodies] = speeds[FREE, :, bodies]
    work.solve[SOLVE.multiplier, items.ends[rows, END.source]] = impulses[0, rows]
    items.amounts[KEPT, : 3 * count], items.amounts[SPENT, : 3 * count] = (
        impulses.T.ravel(),
        spent.T.ravel(),
    )
    if contacts:
        let_be = PASSABLE * _JARRED * (lively & ~tied & (not problem.is_small))
        _part(items, problem, nodes, contacts, np.maximum(let_be, SLOP) * size, pace.step)
