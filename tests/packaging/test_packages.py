"""What users install, tried outside the checkout in environments without Numba."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import environments
import pytest
import zips
from environments import ROOT

REFUSED_IMPORTS = re.compile(r"(threading|concurrent|queue|site|sys\.path|sys\.modules)\b")


def output_of(*command, cwd=ROOT):
    variables = {name: value for name, value in os.environ.items() if name != "SPRINGWORKS_BACKEND"}
    done = subprocess.run(
        command, cwd=cwd, env=variables, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return zipfile.ZipFile(zips.plain(tmp_path_factory.mktemp("plain")))


def test_the_plain_zip_holds_only_the_extension(plain):
    names = plain.namelist()
    tops = {name.split("/")[0] for name in names}
    assert tops == {"__init__.py", "LICENSE", "addon", "blender_manifest.toml", "physics_core"}
    assert not [name for name in names if "__pycache__" in name]


def objections(source):
    """What the extensions platform's review refuses: threads, and changes to how Python imports."""
    tree = ast.parse(source)
    copied = {
        argument
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("list", "tuple", "map")
        for argument in node.args
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for name in (home + alias.name for alias in node.names):
                if not getattr(node, "level", 0) and REFUSED_IMPORTS.match(name):
                    yield f"line {node.lineno} imports {name}"
        elif isinstance(node, ast.Attribute) and node not in copied:
            if ast.unparse(node) in ("sys.path", "sys.modules"):
                yield f"line {node.lineno} reaches {ast.unparse(node)}"
        elif isinstance(node, ast.Name) and node.id in ("eval", "exec"):
            yield f"line {node.lineno} uses {node.id}"


@pytest.mark.parametrize(
    "source",
    [
        "import threading",
        "from concurrent.futures import ThreadPoolExecutor",
        "from sys import path",
        "sys.path[:] = folders",
        "sys.path.append(folder)",
        "sys.modules[name] = module",
        "eval(text)",
    ],
)
def test_the_review_notices(source):
    assert len(list(objections(source))) == 1


def test_the_plain_zip_passes_the_review(plain):
    sources = [name for name in plain.namelist() if name.endswith(".py")]
    assert len(sources) > 100
    assert not [(name, found) for name in sources for found in objections(plain.read(name))]


@pytest.mark.parametrize(("blender", "backend"), [("4.5", "numpy"), ("5.3", "numba")])
def test_the_demo_runs_from_the_installed_zip(tmp_path, blender, backend):
    options = ["--blender", blender, "--output", tmp_path]
    options += ["--accelerated"] * (backend == "numba")
    assert f"Backend: {backend}" in output_of(sys.executable, "tools/dev.py", "demo", *options)
    assert (tmp_path / "demo.blend").stat().st_size > 10_000
    assert (tmp_path / "demo.png").stat().st_size > 10_000


def test_the_wheels_for_the_oldest_blender_work_and_are_credited(tmp_path):
    """The kernels are compiled for this Python by the core's tests, so one function stands in."""
    archive = zips.accelerated(tmp_path, zips.this_platform(), environments.BLENDERS["4.2"])
    manifest = tomllib.loads(zipfile.ZipFile(archive).read("blender_manifest.toml").decode())
    for wheel in manifest["wheels"]:
        assert f"({Path(wheel).name.split('-')[0]})" in " ".join(manifest["copyright"]).lower()
    assert {"SPDX:GPL-3.0-or-later", "SPDX:BSD-2-Clause"} <= set(manifest["license"])
    code = (
        f"import checkout, importlib; checkout.install_zip({str(archive)!r})\n"
        "import numba, numpy; total = numba.njit(lambda a: a.sum())(numpy.arange(5))\n"
        "print(importlib.import_module(checkout.MODULE + '.physics_core').backend(), total)\n"
        "checkout.leave(0)"
    )
    assert "numba 10" in output_of(environments.blender("4.2"), "-c", code, cwd=ROOT / "tools")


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
