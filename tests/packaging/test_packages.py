"""What users install, tried outside the checkout in environments without Numba."""

import os
import subprocess
import sys
import zipfile

import environments
import pytest
import zips
from environments import ROOT


def output_of(*command, cwd=ROOT):
    variables = {name: value for name, value in os.environ.items() if name != "SPRINGWORKS_BACKEND"}
    done = subprocess.run(
        command, cwd=cwd, env=variables, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_plain_zip_holds_only_the_extension(tmp_path):
    names = zipfile.ZipFile(zips.plain(tmp_path)).namelist()
    tops = {name.split("/")[0] for name in names}
    assert tops == {"__init__.py", "LICENSE", "addon", "blender_manifest.toml", "physics_core"}
    assert not [name for name in names if "__pycache__" in name]


@pytest.mark.parametrize(
    ("blender", "backend"), [("4.5", "numpy"), ("4.2", "numba"), ("5.2", "numba")]
)
def test_the_demo_runs_from_the_installed_zip(tmp_path, blender, backend):
    options = [
        "--blender",
        blender,
        "--output",
        tmp_path,
        *["--accelerated"] * (backend == "numba"),
    ]
    assert f"Backend: {backend}" in output_of(sys.executable, "tools/dev.py", "demo", *options)
    assert (tmp_path / "demo.blend").stat().st_size > 10_000
    assert (tmp_path / "demo.png").stat().st_size > 10_000


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_the_core_without_bpy(tmp_path, source):
    pip = [environments.program(environments.installer()), "-m", "pip"]
    wanted = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        output_of(*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT)
        wanted = next(tmp_path.glob("*.whl"))
    output_of(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python = environments.program(tmp_path / "env")
    output_of(*pip, "--python", python, "install", "--no-compile", wanted)
    code = (
        "import physics_core as pc; s = pc.Scene(); b = s.add(pc.Body('b'))\n"
        "print(pc.backend(), round(pc.simulate(s, [2]).position(b)[0, 2], 9))"
    )
    assert output_of(python, "-c", code, cwd=tmp_path).split() == ["numpy", "-19.62"]
