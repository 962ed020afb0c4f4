"""How the kernels are run: as they stand on NumPy, or compiled by Numba."""

import logging
import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from ..contact.pair_search import Search
from ..model.tables import Model, State, Work
from ..steppers.fixed import step
from ..steppers.precise import drive
from .cores import is_worth_sharing

_log = logging.getLogger("springworks")


class Backend(NamedTuple):
    name: str
    advance: Callable[[Model, State, Work, int, int, float, int], bool]
    observe: Callable[[Model, State, Work, int, int, float], None]
    advance_fixed: Callable[..., tuple[int, int]]
    search_pairs: Search | None = None


def _quietly(function: Callable) -> Callable:
    """A refused step may overflow. The steppers test for that, so NumPy need not warn."""

    def call(*arguments: object) -> object:
        with np.errstate(all="ignore"):
            return function(*arguments)

    return call


PLAIN = Backend("numpy", *map(_quietly, (drive.advance, drive.observe, step.advance)))


def forced_backend() -> str | None:
    """The backend that `SPRINGWORKS_BACKEND` names, if it is set."""
    name = os.environ.get("SPRINGWORKS_BACKEND", "").strip().lower()
    if name not in ("", "numpy", "numba"):
        raise ValueError(f'SPRINGWORKS_BACKEND is "{name}". Set it to numpy or numba, or unset it.')
    return name or None


@cache
def _compiled() -> Backend:
    try:
        from .compiled import entry_points
    except ImportError as error:
        raise ImportError(
            f"The numba backend cannot start: {error}. Install Numba, or use the numpy backend."
        ) from error
    return Backend("numba", *entry_points())


@cache
def _numba_works() -> bool:
    if find_spec("numba") is None:
        return False
    try:
        _compiled()
    except Exception as error:  # a broken install can raise anything while it is imported
        _log.warning("Numba is installed but does not work, so NumPy is used: %s", error)
        return False
    return True


def backend() -> str:
    """`"numba"` if it can be imported, else `"numpy"`; `SPRINGWORKS_BACKEND` forces one."""
    return forced_backend() or ("numba" if _numba_works() else "numpy")


def load(name: str) -> Backend:
    return _compiled() if name == "numba" else PLAIN


def load_optional_kernels() -> None:
    """All that the compiled steppers may call, so that no run has to stop for one."""
    from .compiled import optional_kernels, pair_search

    optional_kernels().load(optional_kernels().kernels)
    pair_search()


def with_pool(backend: Backend, model: Model, work: Work) -> Work:
    """The same work, set to use all cores if that pays."""
    if backend is PLAIN or not is_worth_sharing(model):
        return work
    try:
        from .pool import shared_pool

        return work._replace(pool=shared_pool())
    except Exception as error:  # Numba's threads may be missing or refused
        _log.warning("Numba cannot start its threads, so one core is used: %s", error)
        return work
