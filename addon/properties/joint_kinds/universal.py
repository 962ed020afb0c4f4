from .kind import Freedom, Kind, X, Z

KIND = Kind(
    "Universal",
    "A cross that passes a turn from one shaft to another at an angle",
    "ORIENTATION_GIMBAL",
    7,
    lambda joint: [Freedom(True, Z), Freedom(True, X)],
    arguments=lambda joint, read: {"cross_axis": read.x_axis},
    hint="A holds the cross by its Z, and B by its X.",
    display="ARROWS",
    size=0.25,
    towards_b="Y",
)
