"""Each contact starts from the impulse of the nearest one in the step before."""

from ..kernels.primitives import kernel, span, vector_at
from ..laws.vectors import add, dot, put_vector_at, scale, subtract
from ..model.impulse_tables import END, IMPULSE, ITEM, KEPT, TOUCH, Held, Items
from .items import frame_of

_SAME = 0.2  # of the smaller shape's size


@kernel
def recall(items: Items, count: int, held: Held) -> None:
    for k in span(0, held.touch_start[-1]):
        items.claimed[k] = 0
    for c in range(count):
        own, other = items.ends[c, END.source], items.ends[c, END.other]
        arm, best = vector_at(items.item[c], ITEM.arm), -1
        least = (_SAME * items.item[c, ITEM.size]) ** 2
        for k in range(held.touch_start[own], held.touch_start[own + 1]):
            if held.touch[k, TOUCH.other] == other and not items.claimed[k]:
                apart = subtract(vector_at(held.touch[k], TOUCH.arm), arm)
                if dot(apart, apart) < least:
                    best, least = k, dot(apart, apart)
        if best >= 0 and items.item[c, ITEM.greatest] > 0.0:
            items.claimed[best] = 1
            impulse, (normal, x, y) = (
                vector_at(held.touch[best], TOUCH.impulse),
                frame_of(items.item[c]),
            )
            own_axes = (dot(impulse, normal), dot(impulse, x), dot(impulse, y))
            put_vector_at(items.amounts[IMPULSE], 3 * c, own_axes)


@kernel
def remember(items: Items, count: int, held: Held, factor: float) -> None:
    """Contacts are sorted by shape. Those beyond the room start the next step from nothing."""
    c = kept = 0
    for own in range(len(held.touch_start) - 1):
        while c < count and items.ends[c, END.source] == own:
            push, along_x, along_y = vector_at(items.amounts[KEPT], 3 * c)
            if push > 0.0 and kept < len(held.touch):
                (normal, x, y), touch = frame_of(items.item[c]), held.touch[kept]
                impulse = add(scale(normal, push), add(scale(x, along_x), scale(y, along_y)))
                touch[TOUCH.other] = items.ends[c, END.other]
                put_vector_at(touch, TOUCH.arm, vector_at(items.item[c], ITEM.arm))
                put_vector_at(touch, TOUCH.impulse, scale(impulse, factor))
                kept += 1
            c += 1
        held.touch_start[own + 1] = kept
