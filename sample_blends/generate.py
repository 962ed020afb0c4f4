"""Writes the sample files, and a picture of each into dist/samples. Run by `dev.py samples`."""

import sys
from pathlib import Path

import checkout

HERE = Path(__file__).resolve().parent


def main() -> None:
    checkout.enable_checkout()
    import kit
    from scenes import SAMPLES

    for name in sys.argv[1:] or SAMPLES:
        SAMPLES[name](kit.begin())
        kit.save(HERE / f"{name}.blend")
        kit.render(HERE.parent / "dist" / "samples" / f"{name}.png", frame=30, width=480)
    checkout.leave(0)


if __name__ == "__main__":
    main()
