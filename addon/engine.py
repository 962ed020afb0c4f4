"""The core's front doors. Those that lead to a stepper are imported at their first use.

Enabling the extension needs only the declared settings, as does a file with nothing to simulate. A
module that names the core's types in its annotations postpones those with `from __future__`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ..physics_core import declarations

__all__ = ["analysis", "chains", "declarations", "embedding", "pc"]


class _Deferred:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> object:
        value = getattr(import_module(self._module, __package__), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    from .. import physics_core as pc
    from ..physics_core import analysis, chains, embedding
else:
    pc, embedding = _Deferred("..physics_core"), _Deferred("..physics_core.embedding")
    chains = _Deferred("..physics_core.chains")
    analysis = _Deferred("..physics_core.analysis")
