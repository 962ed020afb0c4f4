"""The two ways in which the core refuses."""


class SceneError(ValueError):
    """A description that cannot be simulated. The message names the item and the field."""


class SimulationError(RuntimeError):
    """A run that cannot go on. The message names the body and the time."""
