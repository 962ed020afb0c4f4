from .kind import TWIST, Kind, draw_twist, read_twist, travel_of, twist_of

KIND = Kind(
    "Cylinder",
    "Shifts along the joint's Z axis and turns about it",
    "MESH_CYLINDER",
    6,
    lambda joint: [travel_of(joint, turns=False), twist_of(joint)],
    travel="shift",
    settings=TWIST,
    arguments=read_twist,
    draw=draw_twist,
    towards_b="Z",
)
