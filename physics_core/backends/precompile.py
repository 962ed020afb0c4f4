"""The program that `kernel_cache.compile_in_background` runs, in a process of its own.

Its arguments are the core's package name, its folder, the cache's root, and the folders from which
the parent imports.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType


class ParentsImports:
    """Finds modules where the parent does. Blender runs Python isolated, deaf to PYTHONPATH."""

    def __init__(self, package: str, core: str, folders: Sequence[str]) -> None:
        self._package, self._home, self._folders = package, str(Path(core).parent), list(folders)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self._package.startswith(f"{name}."):  # Blender makes these packages up as it starts
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [self._home]
            return spec
        if path is not None or name in sys.stdlib_module_names:
            return None
        return PathFinder.find_spec(name, [self._home] if name == self._package else self._folders)


def main(package: str, core: str, root: str, *folders: str) -> None:
    os.environ["SPRINGWORKS_BACKEND"] = "numba"
    sys.meta_path.insert(0, ParentsImports(package, core, folders))
    physics, cache = import_module(package), import_module(f"{package}.backends.kernel_cache")
    cache.keep_in(Path(root))
    scene = physics.Scene()
    scene.add(physics.Body())
    for steps_per_second in (None, 1):
        physics.simulate(scene, [0.0], steps_per_second=steps_per_second)
    import_module(f"{package}.backends").load_optional_kernels()
    import_module(f"{package}.chains.articulated").warm_up()
    with suppress(Exception):  # a scene that could use the threads says why it does not
        import_module(f"{package}.backends.pool").shared_pool()
    cache.mark_filled()


if __name__ == "__main__":
    main(*sys.argv[1:])
