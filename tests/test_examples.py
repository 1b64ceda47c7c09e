"""The notebook and the example run, and use public names only."""

import ast
import importlib
import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

import hanafuda_agents
from hanafuda_env import Game

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "self_play.py"
TOUR = ROOT / "notebooks" / "tour.ipynb"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def printed(notebook):
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    return "".join(output.text for output in outputs if output.get("name") == "stdout")


def test_the_example_learner_saves_a_checkpoint_and_enters_the_arena(tmp_path):
    done = subprocess.run(
        [sys.executable, EXAMPLE, "3", "mine.safetensors"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"mine\.safetensors +easy +400 +\d+\.\d%", done.stdout)
    game = Game(seed=0)
    assert hanafuda_agents.load(tmp_path / "mine.safetensors").act(game) in game.legal_actions()
    assert len(EXAMPLE.read_text().splitlines()) < 100


def test_the_tour_runs_and_prints_what_was_committed(tmp_path):
    committed, fresh = nbformat.read(TOUR, 4), nbformat.read(TOUR, 4)
    nbclient.NotebookClient(fresh, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert printed(fresh) == printed(committed) != ""
    for notebook in (committed, fresh):
        shown = [output.get("data", {}) for cell in code_cells(notebook) for output in cell.outputs]
        assert sum("image/svg+xml" in data for data in shown) == 5
        assert re.search(r"Magpie +easy +1,000 ", shown[-1]["text/plain"])


@pytest.mark.parametrize("path", [EXAMPLE, TOUR], ids=["example", "tour"])
def test_only_public_names_are_used(path):
    cells = (
        [cell.source for cell in code_cells(nbformat.read(path, 4))] if path == TOUR else [path.read_text()]
    )
    source = "\n".join(cells)
    used = re.findall(r"\b(hanafuda_\w+)\.(\w+)", source)
    assert used
    assert [name for package, name in used if name not in importlib.import_module(package).__all__] == []
    attributes = {node.attr for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute)}
    assert {name for name in attributes if name.startswith("_")} == set()
