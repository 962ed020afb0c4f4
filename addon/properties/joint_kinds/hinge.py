from .kind import Kind, travel_of

KIND = Kind(
    "Hinge",
    "Turns about the joint's Z axis",
    "DRIVER_ROTATIONAL_DIFFERENCE",
    2,
    lambda joint: [travel_of(joint, turns=True)],
    travel="angle",
)
