"""Build, test and try Springworks. Each command installs what it needs under .dev/."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Run this with Python 3.11 or later.")

import suites
import zips
from environments import BLENDERS, ROOT, USUAL, blender, environment, program, run

DIST = ROOT / "dist"


def build(arguments: argparse.Namespace) -> None:
    made = [zips.plain(DIST)]
    if arguments.accelerated:
        made += [
            zips.accelerated(DIST, p, python) for p in zips.PLATFORMS for python in zips.PYTHONS
        ]
    print(*made, sep="\n")


def _script(python: Path, *arguments: str | Path) -> None:
    folders = (ROOT, ROOT / "tools", ROOT / "sample_blends")
    run(python, *arguments, PYTHONPATH=os.pathsep.join(map(str, folders)))


def demo(arguments: argparse.Namespace) -> None:
    if arguments.accelerated:
        archive = zips.accelerated(DIST, zips.this_platform(), BLENDERS[arguments.blender])
    else:
        archive = zips.plain(DIST)
    run(
        blender(arguments.blender),
        "tools/demo.py",
        archive,
        arguments.output.resolve(),
        PYTHONPATH=str(ROOT / "sample_blends"),
    )


def test(arguments: argparse.Namespace) -> None:
    planned = suites.every_suite() if arguments.all else suites.usual_suites(arguments.blender)
    if failed := suites.run_all(planned):
        sys.exit(f"Failed: {', '.join(failed)}")


def lint(_: argparse.Namespace) -> None:
    python = environment("core", "numba", "lint")
    ruff, pyright = (program(python.parent.parent, name) for name in ("ruff", "pyright"))
    run(ruff, "check", ".")
    run(ruff, "format", "--check", ".")
    run(python, "tools/stubs.py")
    run(pyright, "--pythonpath", python)


def samples(arguments: argparse.Namespace) -> None:
    """The oldest Blender saves them, so that every version opens them."""
    _script(blender("4.2", "pictures"), "sample_blends/generate.py", *arguments.names)


def bench(arguments: argparse.Namespace) -> None:
    _script(blender(arguments.blender, "numba", "peers"), "benchmarks/run.py", *arguments.names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    made = {}
    for function, text in (
        (build, "make the extension's zip in dist/"),
        (demo, "install the zip in a clean profile, then build, bake and render a scene"),
        (test, "run the tests of the core, and of the add-on in the real bpy"),
        (lint, "run ruff and pyright"),
        (samples, "make the files in sample_blends/ and their pictures again"),
        (bench, "time Springworks beside its peers"),
    ):
        made[function] = commands.add_parser(function.__name__, help=text, description=text)
        made[function].set_defaults(command=function)
    for function in (build, demo):
        made[function].add_argument("--accelerated", action="store_true", help="bundle Numba")
    for function in (demo, test, bench):
        made[function].add_argument("--blender", choices=BLENDERS, default=USUAL)
    for function in (samples, bench):
        made[function].add_argument("names", nargs="*", help="only these")
    made[demo].add_argument("--output", type=Path, default=DIST / "demo", help="a folder")
    made[test].add_argument("--all", action="store_true", help="every Blender, zips and window")
    arguments = parser.parse_args()
    try:
        arguments.command(arguments)
    except subprocess.CalledProcessError as error:
        sys.exit(f"Failed with exit code {error.returncode}: {' '.join(map(str, error.cmd))}")


if __name__ == "__main__":
    main()
