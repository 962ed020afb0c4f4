"""The main job from an installed zip. Run by `dev.py demo` with the zip and an output folder."""

import sys
from importlib import import_module
from pathlib import Path

import checkout

LINKS = ("LINEAR", "SPRING_3D", "CUBIC", "DAMPER", "KELVIN_VOIGT")
_FRAME = 14


def main(archive: Path, output: Path) -> None:
    checkout.install_zip(archive)
    import kit

    scene, weights = kit.begin(), []
    for i, kind in enumerate(LINKS):
        x = 2.0 * (i - 2)
        weights.append(kit.box(kind.title(), (x + 0.9 * (kind == "SPRING_3D"), 0, 2)))
        link = kit.join(kit.hook((x, 0, 4)), weights[-1], kind)
        if kind == "SPRING_3D":
            link.springworks.link.point_b = (0.2, 0.1, 0.3)
    kit.film((0, 0, 2.4), 15)
    scene.frame_set(_FRAME)
    live = [weight.matrix_world.translation.copy() for weight in weights]
    kit.ops.springworks.bake()
    scene.frame_set(_FRAME)
    for weight, place in zip(weights, live, strict=True):
        print(f"{weight.name:13} is at height {place.z:.5f} m in frame {_FRAME}")
        if (weight.matrix_world.translation - place).length > 1e-5 or place.z >= 2:
            raise RuntimeError(f"{weight.name} did not move, or its bake differs from its preview")
    output.mkdir(parents=True, exist_ok=True)
    kit.save(output / "demo.blend")
    kit.render(output / "demo.png", _FRAME)
    kit.ops.springworks.add_example()  # the zip holds the examples too
    print(f"Backend: {import_module(f'{checkout.MODULE}.physics_core').backend()}")
    print(f"Wrote demo.blend and demo.png in {output}")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), Path(sys.argv[2]))
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        checkout.leave(1)
    checkout.leave(0)
