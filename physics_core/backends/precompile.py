"""The program that `kernel_cache.compile_in_background` runs.

Its arguments are the core's package name, its folder, the cache's root, and the parent's path.
"""

import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType


def main(package: str, core: str, root: str, *search_path: str) -> None:
    sys.path[:], os.environ["SPRINGWORKS_BACKEND"] = search_path, "numba"
    parents = package.split(".")[:-1]
    for depth in range(1, len(parents) + 1):  # Blender makes these packages up as it starts
        parent = sys.modules[".".join(parents[:depth])] = ModuleType(".".join(parents[:depth]))
        parent.__path__ = [str(Path(core).parent)]
    physics, cache = import_module(package), import_module(f"{package}.backends.kernel_cache")
    cache.keep_in(Path(root))
    scene = physics.Scene()
    scene.add(physics.Body())
    for steps_per_second in (None, 1):
        physics.simulate(scene, [0.0], steps_per_second=steps_per_second)
    with suppress(Exception):  # a scene that could use the threads says why it does not
        import_module(f"{package}.backends.pool").shared_pool()
    cache.mark_filled()


if __name__ == "__main__":
    main(*sys.argv[1:])
