"""How the source is arranged. .importlinter holds the layers, and ruff the uses of underscored attributes."""

import ast
from pathlib import Path

import grimp
import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from hanafuda_compat import MOVED

ROOT = Path(__file__).parents[1]
FOLDERS = ["hanafuda_env", "agents/hanafuda_agents", "training/hanafuda_training", "app/hanafuda_app"]
PACKAGES = [Path(folder).name for folder in FOLDERS]


def imported_names(*folders):
    """Each file's `from module import name`, and `import module` with an empty name."""
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                yield from ((path.name, node.module, alias.name) for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path.name, alias.name, "") for alias in node.names)


def test_the_only_import_circle_is_game_view_and_record():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)  # with imports in functions and for type checking
    names = sorted(graph.modules)
    edges = [
        [other in imported for other in names]
        for imported in map(graph.find_modules_directly_imported_by, names)
    ]
    labels = connected_components(np.array(edges), connection="strong")[1].tolist()
    in_circles = [name for name, label in zip(names, labels, strict=True) if labels.count(label) > 1]
    assert in_circles == [f"hanafuda_env.core.{name}" for name in ("game", "records", "view")]


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_package_has_at_most_seven_loose_modules(folder):
    assert 0 < len(list((ROOT / folder).glob("*.py"))) <= 7


def test_no_module_imports_anothers_underscored_name():
    ours = [
        one for one in imported_names(*FOLDERS, "benchmarks", "scripts") if one[1].startswith("hanafuda_")
    ]
    assert ours
    assert [one for one in ours if one[2].startswith("_") and not one[2].startswith("__")] == []


def test_nothing_in_the_project_imports_an_old_path():
    assert [
        (file, module, name)
        for file, module, name in imported_names(*FOLDERS, "benchmarks", "scripts", "examples", "tests")
        if MOVED.keys() & {module, f"{module}:{name}", f"{module}.{name}"}
    ] == []
