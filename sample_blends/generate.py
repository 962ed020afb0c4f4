"""Writes the sample files, their pictures and the README's animation. Run by `dev.py samples`."""

import sys
from importlib import import_module

import checkout

HERE = checkout.ROOT / "sample_blends"
IMAGES = checkout.ROOT / "docs" / "images"
_FRAMES = {  # of the pictures
    "spring_3d": 38,
    "projectile": 28,
    "bungee": 40,
    "puck_swarm": 240,
    "car_suspension": 26,
    "flyball_governor": 108,
    "trampoline": 22,
    "spring_3d_floor": 10,
    "damper_floor": 28,
    "ragdoll_on_stairs": 38,
    "hoist": 30,
    "ring_chain": 10,
}
_USUAL_FRAME = 18


def _build(name: str) -> None:
    import bpy
    import kit

    empty = kit.begin()
    kit.ops.springworks.add_example(example=name.upper())
    bpy.data.scenes.remove(empty)


def _sample(name: str) -> None:
    import kit

    _build(name)
    kit.save(HERE / f"{name}.blend")
    kit.render(IMAGES / "samples" / f"{name}.jpg", _FRAMES.get(name, _USUAL_FRAME), width=400)


def main() -> None:
    checkout.enable_checkout()
    known = list(import_module(f"{checkout.MODULE}.addon.examples").EXAMPLES)
    known += ["animation", "bones_animation"]
    for name in sys.argv[1:] or known:
        if name not in known:
            print(f"There is no sample {name}. Choose from: {', '.join(known)}")
            checkout.leave(2)
        if name == "animation":
            import_module("animation").write_links(IMAGES / "links.gif")
        elif name == "bones_animation":
            _build("creature")
            import_module("animation").write(IMAGES / "bones.gif")
        else:
            _sample(name)
    checkout.leave(0)


if __name__ == "__main__":
    main()
