"""The net: 32 × 32 boxes of 1 kg, 1 m apart, rim fixed, neighbours on Kelvin–Voigt links."""

Cell = tuple[int, int]

SIDE = 32
STIFFNESS, DAMPING = 500.0, 0.5
BOX = 0.4  # the edge of each box
CELLS = [(i, j) for i in range(SIDE) for j in range(SIDE)]


def is_rim(cell: Cell) -> bool:
    return bool({0, SIDE - 1} & set(cell))


PAIRS = [
    ((i, j), other)
    for i, j in CELLS
    for other in ((i + 1, j), (i, j + 1))
    if max(other) < SIDE and not (is_rim((i, j)) and is_rim(other))
]
