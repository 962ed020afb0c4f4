"""Modes, frequency response, measured data, fitting and comparison."""


def register() -> None:
    pass


def unregister() -> None:
    pass
