"""Runs the benchmarks that are named, or all, each in its own process. Run by `dev.py bench`."""

import inspect
import subprocess
import sys
import traceback
from collections.abc import Callable
from importlib import import_module

import checkout

_CORE = {
    "core-net": "core_net.main",
    "flyball": "core_flyball.main",
    "chain": "core_chain.main",
    "net-growth": "core_growth.nets",
    "chain-growth": "core_growth.chains",
    "stiff-link": "core_growth.stiff_link",
    "jolt": "core_jolt.main",
    "modes": "core_analysis.main",
    "release": "core_release.on_numpy",
    "first-compile": "core_release.first_compile",
}
_SEARCHES = {  # slow, so they run only when they are named
    "search-net": "core_net.search",
    "search-flyball": "core_flyball.search",
    "search-chain": "core_chain.search",
}
_HERE = "--in-this-process"


def _in_blender() -> dict[str, Callable[[], None]]:
    checkout.enable_checkout()
    import blender_scenes
    import making_links
    import playing_samples
    import release_edits
    import spring_bones

    others = {
        "making-links": making_links.main,
        "playing-samples": playing_samples.main,
        "release-edits": release_edits.main,
        "spring-bones": spring_bones.main,
    }
    return blender_scenes.BENCHMARKS | others


def _run_here(name: str) -> int:
    if module_and_function := (_CORE | _SEARCHES).get(name):
        module, function = module_and_function.split(".")
        benchmark = getattr(import_module(module), function)
    else:
        benchmark = _in_blender()[name]
    print(f"\n{name}: {inspect.getdoc(benchmark) or sys.modules[benchmark.__module__].__doc__}")
    sys.stdout.flush()
    benchmark()
    return 0


def _run_each(names: list[str]) -> int:
    """The name `core` stands for all that need no Blender."""
    names = [each for name in names for each in (_CORE if name == "core" else [name])]
    if not names or set(names) - {*_CORE, *_SEARCHES}:
        usual = [*_CORE, *_in_blender()]
        names, known = names or usual, ["core", *usual, *_SEARCHES]
        if unknown := [name for name in names if name not in known]:
            print(f"There is no benchmark {unknown[0]}. Choose from: {', '.join(known)}")
            return 2
    failed = [name for name in names if subprocess.call([sys.executable, __file__, _HERE, name])]
    if failed:
        print(f"\nFailed: {', '.join(failed)}")
    return 1 if failed else 0


def main(arguments: list[str]) -> None:
    try:
        status = _run_here(arguments[1]) if arguments[:1] == [_HERE] else _run_each(arguments)
    except Exception:  # Python's own way out can hang once bpy is loaded
        traceback.print_exc()
        status = 1
    checkout.leave(status)


if __name__ == "__main__":
    main(sys.argv[1:])
