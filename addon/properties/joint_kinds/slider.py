from .kind import Kind, travel_of

KIND = Kind(
    "Slider",
    "Shifts along the joint's Z axis",
    "DRIVER_DISTANCE",
    3,
    lambda joint: [travel_of(joint, turns=False)],
    travel="shift",
    towards_b="Z",
)
