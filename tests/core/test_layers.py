"""Imports run one way."""

import ast
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
RANKS = {
    "analysis": 8,
    "bones": 8,
    "machines": 8,
    "ragdoll": 9,
    "views": 7,
    "ui": 6,
    "operators": 5,
    "bake": 4,
    "runtime": 3,
    "visuals": 2,
    "bridge": 2,
    "properties": 1,
    "examples": 1,
}
STAGES = [
    {"errors"},
    {"kernels"},
    {"laws"},
    {"scene"},
    {"model"},
    {"forces", "contact"},
    {"constraints"},
    {"impulses"},
    {"steppers"},
    {"backends"},
    {"runners", "chains"},
    {"analysis", "motion"},
]
CORE_RANKS = {name: rank for rank, names in enumerate(STAGES) for name in names}


def imports(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = (*base, *filter(None, (node.module or "").split(".")))
            assert node.level or module[0] not in ("addon", "physics_core"), f"{path} is absolute"
            yield from [module] if node.module else [(*module, alias.name) for alias in node.names]


@pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)
class TestLayers:
    def test_the_core_needs_only_numpy(self):
        allowed = {*sys.stdlib_module_names, "numpy", "physics_core"}
        optional = {"backends": {"numba", "llvmlite"}}
        for path in (ROOT / "physics_core").rglob("*.py"):
            extra = optional.get(path.parent.name, set())
            assert {module[0] for module in imports(path)} <= allowed | extra, path

    def test_the_cores_folders_import_downwards(self):
        core = ROOT / "physics_core"
        assert len(list(core.glob("*.py"))) <= 6
        for path in core.glob("*/**/*.py"):
            rank = CORE_RANKS[path.relative_to(core).parts[0]]
            for module in imports(path):
                if module[0] == "physics_core":
                    assert CORE_RANKS[module[1]] <= rank, (path, module)

    def test_the_addon_imports_downwards_and_only_the_cores_front_doors(self):
        for path in (ROOT / "addon").glob("*/*.py"):
            for module in imports(path):
                if module[0] == "addon":
                    assert RANKS.get(module[1], 0) <= RANKS[path.parent.name], (path, module)
                elif module[0] == "physics_core":
                    assert module[1:] in ((), ("embedding",)), (path, module)
