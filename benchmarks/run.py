"""Runs the benchmarks that are named, or all. Run by `dev.py bench`."""

import sys

import checkout


def main() -> None:
    checkout.enable_checkout()
    import blender_scenes
    import core_net

    known = {
        "core-net": (core_net.main, core_net.__doc__),
        "blender-net": (blender_scenes.net, blender_scenes.net.__doc__),
        "attraction": (blender_scenes.attraction, blender_scenes.attraction.__doc__),
    }
    for name in sys.argv[1:] or known:
        if name not in known:
            print(f"There is no benchmark {name}. Choose from: {', '.join(known)}")
            checkout.leave(2)
        print(f"\n{name}: {known[name][1]}")
        known[name][0]()
    checkout.leave(0)


if __name__ == "__main__":
    main()
