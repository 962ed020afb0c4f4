from .kind import Kind

KIND = Kind(
    "Fixed",
    "Makes the two move as one",
    "LOCKED",
    4,
    lambda joint: [],
    hint="",
    display="CUBE",
    size=0.1,
)
