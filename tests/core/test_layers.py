"""Imports run one way, as `docs/architecture.md` says."""

import ast
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CORE = ROOT / "physics_core"
MAP = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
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
        for path in CORE.rglob("*.py"):
            extra = optional.get(path.parent.name, set())
            assert {module[0] for module in imports(path)} <= allowed | extra, path

    def test_the_cores_folders_import_downwards(self):
        assert len(list(CORE.glob("*.py"))) <= 6
        for path in CORE.glob("*/**/*.py"):
            rank = CORE_RANKS[path.relative_to(CORE).parts[0]]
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


def section(title):
    return MAP.split(f"## {title}\n")[1].split("\n## ")[0]


def first_column(text):
    cells = (line.split("|")[1] for line in text.splitlines() if line.startswith("| `"))
    return [set(re.findall(r"`(\w+)`", cell)) for cell in cells]


@pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)
class TestMap:
    def test_it_lists_the_cores_folders_in_the_order_of_their_imports(self):
        folders = [names - {"motion"} for names in STAGES[1:]]
        assert first_column(section("The core's folders")) == folders[::-1]

    def test_it_lists_the_addons_folders_in_the_order_of_their_imports(self):
        ranks = sorted(set(RANKS.values()), reverse=True)
        folders = [{name for name in RANKS if RANKS[name] == rank} for rank in ranks]
        assert first_column(section("The add-on's folders")) == folders

    def test_it_names_every_file_that_has_a_second_form(self):
        for path in CORE.rglob("*.py"):
            if "\n@compiled_as(" in path.read_text(encoding="utf-8"):
                assert f"`{path.relative_to(CORE).as_posix()}`" in section("Two backends")

    def test_every_source_file_that_it_names_exists(self):
        files = [p.as_posix() for top in (CORE, ROOT / "addon") for p in top.rglob("*.py")]
        for name in re.findall(r"`([\w/]+\.py)`", MAP):
            assert any(path.endswith(f"/{name}") for path in files), name
