"""The net: 32 × 32 boxes of 1 kg, 1 m apart, rim fixed, neighbours on Kelvin–Voigt links."""

Cell = tuple[int, int]

SIDE = 32
STIFFNESS, DAMPING = 500.0, 0.5
BOX = 0.4  # the edge of each box


def cells_of(side: int) -> list[Cell]:
    return [(i, j) for i in range(side) for j in range(side)]


def is_rim(cell: Cell, side: int = SIDE) -> bool:
    return bool({0, side - 1} & set(cell))


def pairs_of(side: int) -> list[tuple[Cell, Cell]]:
    return [
        ((i, j), other)
        for i, j in cells_of(side)
        for other in ((i + 1, j), (i, j + 1))
        if max(other) < side and not (is_rim((i, j), side) and is_rim(other, side))
    ]
