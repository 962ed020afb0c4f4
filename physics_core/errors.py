"""The two ways in which the core refuses, and its warning."""


class SceneError(ValueError):
    """A description that cannot be simulated. The message names the item and the field."""


class SimulationError(RuntimeError):
    """A run that cannot go on. The message names the body and the time."""


class AccuracyWarning(UserWarning):
    """A run went on, but missed its accuracy. The message names the part and gives the figure."""
