"""Builds the extension's zips with Blender's own packer, and checks them with its validator."""

import json
import re
import shutil
import tempfile
import tomllib
from pathlib import Path

from environments import HOME, ROOT, blender, installer, program, requirements, run

# Blender's name of each platform that Numba has wheels for, and the wheels' tags.
PLATFORMS = {
    "linux-x64": ["manylinux2014_x86_64", "manylinux_2_27_x86_64", "manylinux_2_28_x86_64"],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
}
# Wheels for another Python stop an add-on from enabling, so each zip names the Blenders it fits.
PYTHONS = {"3.11": ("4.2.0", "5.1.0"), "3.13": ("5.1.0", None)}
# Whose work the wheels are, and under which licences, as their own metadata say.
_WHEEL_COPYRIGHTS = ["2012 Anaconda, Inc. (Numba)", "2014 Anaconda, Inc. (llvmlite)"]
_WHEEL_LICENCES = ["SPDX:BSD-2-Clause", "SPDX:Apache-2.0 WITH LLVM-exception"]
_MANIFEST = ROOT / "blender_manifest.toml"


def _pack(source: Path, target: Path) -> Path:
    python = blender("4.2")
    packer = next(python.parent.parent.rglob("bl_pkg/cli/blender_ext.py"))
    target.parent.mkdir(parents=True, exist_ok=True)
    run(python, packer, "build", "--source-dir", source, "--output-filepath", target)
    run(python, packer, "validate", target)
    return target


def _name() -> str:
    return "{id}-{version}".format(**tomllib.loads(_MANIFEST.read_text()))


def plain(folder: Path) -> Path:
    return _pack(ROOT, folder / f"{_name()}.zip")


def _wheels(platform: str, python: str) -> Path:
    wanted = requirements("numba")
    folder = HOME / "wheels" / "-".join([platform, python, *wanted])
    if len(list(folder.glob("*.whl"))) < len(wanted):
        tags = [f"--platform={tag}" for tag in PLATFORMS[platform]]
        options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--python-version={python}"]
        run(program(installer()), "-m", "pip", "download", *options, *tags, "-d", folder, *wanted)
    return folder


def _with_credits(manifest: str) -> str:
    own = tomllib.loads(manifest)
    credited = {
        "copyright": own["copyright"] + _WHEEL_COPYRIGHTS,
        "license": own["license"] + _WHEEL_LICENCES,
    }
    for field, values in credited.items():
        manifest = re.sub(rf"(?m)^{field} = .*", f"{field} = {json.dumps(values)}", manifest)
    return manifest


def accelerated(folder: Path, platform: str, python: str) -> Path:
    """The zip that bundles Numba for one platform and Python."""
    with tempfile.TemporaryDirectory() as temporary:
        stage = Path(temporary)
        for part in ("addon", "physics_core"):
            shutil.copytree(ROOT / part, stage / part)
        for part in ("__init__.py", "LICENSE"):
            shutil.copy(ROOT / part, stage)
        shutil.copytree(_wheels(platform, python), stage / "wheels")
        wheels = [f"./wheels/{wheel.name}" for wheel in sorted((stage / "wheels").iterdir())]
        least, limit = PYTHONS[python]
        lines = [f'blender_version_min = "{least}"', f'platforms = ["{platform}"]']
        lines += [f"wheels = {json.dumps(wheels)}"]
        lines += [f'blender_version_max = "{limit}"'] if limit else []
        manifest = _MANIFEST.read_text().replace('blender_version_min = "4.2.0"', "\n".join(lines))
        (stage / _MANIFEST.name).write_text(_with_credits(manifest))
        return _pack(stage, folder / f"{_name()}-accelerated-{platform}-py{python}.zip")


def this_platform() -> str:
    import platform

    system = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
    machine = {"x86_64": "x64", "amd64": "x64"}.get(platform.machine().lower(), platform.machine())
    if f"{system}-{machine}" not in PLATFORMS:
        raise SystemExit(f"There is no accelerated zip for {system}-{machine}. Use the plain one.")
    return f"{system}-{machine}"
