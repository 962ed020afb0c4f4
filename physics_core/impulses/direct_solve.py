"""Solves the loaded items directly, which sweeps do slowly in a stack or under a heavy body.

The items that bear, and the friction that sticks, are taken as equalities. Those that then leave
their bounds are held at them, and the rest are solved again. Unless that ends in a better
answer, it is undone.
"""

import math

from ..kernels.blocks import add_coupling, factor_columns, rates_of
from ..kernels.primitives import (
    Array,
    factorise,
    kernel,
    law,
    quaternion_at,
    span,
    substitute,
    vector_at,
)
from ..laws.vectors import TINY, add, dot, put_vector_at, subtract
from ..model.impulse_tables import END, HEADING, IMPULSE, ITEM, LAST, NOW, REACH, Items
from .clusters import Cluster, copy_amounts, copy_members
from .items import apply

_MOST_WORK = 3e6  # rows × width²
_MOST_ROUNDS = 8
_PADDING = 1e-8
_HELD = 1.0 / TINY


@law
def _moves(items: Items, c: int, end: int, n: int) -> bool:
    reach = items.reach[items.ends[c, end]]
    return reach[REACH.first] <= n < reach[REACH.stop]


@kernel
def _choose(items: Items, among: Array) -> tuple[int, int]:
    """List the loaded items. Returns their count and the band's width; 0 if there are too many."""
    chosen, n, apart = items.direct.chosen, 0, 0
    for c in among:
        if items.item[c, ITEM.least] < items.amounts[IMPULSE, 3 * c] < items.item[c, ITEM.greatest]:
            if n == len(chosen):
                return 0, 0
            chosen[n] = c
            n += 1
    for i in range(n):
        for j in range(i - apart):
            a, b = items.ends[chosen[j], END.a], items.ends[chosen[j], END.b]
            c = chosen[i]
            if (
                _moves(items, c, 0, a)
                or _moves(items, c, 0, b)
                or _moves(items, c, 1, a)
                or _moves(items, c, 1, b)
            ):
                apart = i - j
                break
    width = 3 * (apart + 1)
    fits = width <= items.direct.band.shape[1] and 3 * n * width * width <= _MOST_WORK
    return n if fits else 0, width


@kernel
def _assemble(items: Items, n: int, width: int) -> None:
    chosen, band, total = items.direct.chosen, items.direct.band, items.coupling
    for i in range(n):
        for r in span(3 * i, 3 * i + 3):
            for d in span(0, width):
                band[r, d] = 0.0
        for j in range(max(i + 1 - width // 3, 0), i + 1):
            c, other, meet = chosen[i], chosen[j], False
            for k in span(0, 3):
                for m in span(0, 3):
                    total[k, m] = 0.0
            for end in range(2):
                reach = items.reach[items.ends[other, end]]
                for felt in range(2):
                    if reach[REACH.first] <= items.ends[c, felt] < reach[REACH.stop]:
                        block, meet = (
                            reach[REACH.block] + items.ends[c, felt] - reach[REACH.first],
                            True,
                        )
                        add_coupling(
                            items.jacobian, c, felt, other, end, items.response, block, total
                        )
            for k in range(3 if meet else 0):
                for m in range(3 if j < i else k + 1):
                    band[3 * i + k, 3 * (i - j) + k - m] = total[k, m]


@kernel
def _pad(items: Items, n: int) -> None:
    """A light load is padded more, so that redundant items share a change by their loads."""
    chosen, padding, impulses, most = (
        items.direct.chosen,
        items.direct.padding,
        items.amounts[IMPULSE],
        0.0,
    )
    for i in range(n):
        most = max(most, abs(impulses[3 * chosen[i]]) * items.item[chosen[i], ITEM.mobility])
    for i in range(n):
        item, (push, x, y) = items.item[chosen[i]], vector_at(impulses, 3 * chosen[i])
        own = _PADDING * most / (abs(push) + TINY) + 1e-12 * item[ITEM.mobility]
        slides = x * x + y * y >= 0.999 * (item[ITEM.friction] * push + item[ITEM.grip]) ** 2
        across = _HELD if slides else own + 1e-12 / item[ITEM.slide_mass]
        put_vector_at(padding, 3 * i, (own + item[ITEM.compliance], across, across))


@kernel
def _take(items: Items, n: int) -> bool:
    """Apply the solved changes within their bounds. False if an item has newly met one."""
    direct, impulses, within = items.direct, items.amounts[IMPULSE], True
    for i in range(n):
        c = direct.chosen[i]
        old, change, item = (
            vector_at(impulses, 3 * c),
            vector_at(direct.values, 3 * i),
            items.item[c],
        )
        wanted, x, y = old[0] + change[0], old[1] + change[1], old[2] + change[2]
        push = min(max(wanted, item[ITEM.least]), item[ITEM.greatest])
        if push != wanted and direct.padding[3 * i] < _HELD:
            direct.padding[3 * i], within = _HELD, False
        share = (item[ITEM.friction] * push + item[ITEM.grip]) / (math.sqrt(x * x + y * y) + TINY)
        if share < 1.0:
            within = within and direct.padding[3 * i + 1] == _HELD
            direct.padding[3 * i + 1] = direct.padding[3 * i + 2] = _HELD
            x, y = x * share, y * share
        put_vector_at(impulses, 3 * c, (push, x, y))
        apply(items, c, subtract((push, x, y), old), items.speeds[NOW])
    return within


@kernel
def _gain(items: Items, n: int) -> float:
    """The change in ½·λᵀ·A·λ − λ·lack, which the sweeps lower."""
    gain = 0.0
    for c in items.direct.chosen[:n]:
        old, new = (
            vector_at(items.amounts[HEADING], 3 * c),
            vector_at(items.amounts[IMPULSE], 3 * c),
        )
        a, b, item = items.ends[c, END.a], items.ends[c, END.b], items.item[c]
        before, after = (
            rates_of(items.jacobian, c, items.speeds[LAST], a, b),
            rates_of(items.jacobian, c, items.speeds[NOW], a, b),
        )
        yielded = item[ITEM.compliance] * (old[0] + new[0]) - 2.0 * item[ITEM.target]
        aims = (yielded, -2.0 * item[ITEM.slip], -2.0 * item[ITEM.slip + 1])
        gain += 0.5 * dot(subtract(new, old), add(add(before, after), aims))
    return gain


@kernel
def solve_directly(items: Items, cluster: Cluster) -> bool:
    """False if the items are too many or too entangled to try."""
    (n, width), direct, now, amounts = (
        _choose(items, cluster.items),
        items.direct,
        items.speeds[NOW],
        items.amounts,
    )
    if n == 0:
        return False
    _assemble(items, n, width)
    _pad(items, n)
    copy_members(now, items.speeds[LAST], cluster.bodies)
    copy_amounts(amounts[IMPULSE], amounts[HEADING], cluster.items)
    band, factor = direct.band[:, :width], factor_columns(direct.factor, width)
    for _ in range(_MOST_ROUNDS):
        for i in range(n):
            c = direct.chosen[i]
            target, compliance, _, _ = quaternion_at(items.item[c], ITEM.target)
            rates = rates_of(items.jacobian, c, now, items.ends[c, END.a], items.ends[c, END.b])
            push = target - compliance * amounts[IMPULSE, 3 * c]
            aims = (push, items.item[c, ITEM.slip], items.item[c, ITEM.slip + 1])
            put_vector_at(direct.values, 3 * i, subtract(aims, rates))
        factorise(band, direct.padding, factor, 0, 3 * n)
        substitute(band, factor, direct.values, 0, 3 * n)
        if not abs(direct.values[0]) < _HELD:
            break
        if _take(items, n):
            if _gain(items, n) <= 0.0:
                return True
            break
    copy_members(items.speeds[LAST], now, cluster.bodies)
    copy_amounts(amounts[HEADING], amounts[IMPULSE], cluster.items)
    return True
