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


STUDIES = sorted(set(TOUR.parent.glob("*.ipynb")) - {TOUR})
# Run in a notebook's kernel after its own cells.
CHECKS = {
    "strategy": """
assert len(rounds) == 2 * 6 * len(records) and offers.win_effect.between(-1, 1).all()
assert set(people.match) == {0} and 0 < people.agree.mean() < 1
""",
    "house-rules": """
assert len(effects) == len(MEASURES) * len(AGENTS) * (len(RULES) - 1)
assert "hanami" not in set(played["easy", "no viewing yaku"].winning_yaku.explode())
""",
    "exploitability": """
assert all(0.001 < run.exploitability < 0.3 for run in runs.values()) and cfr.exploitability.min() < 1e-6
assert (found.low < found.exact).all()
""",
    "training": """
assert run.checkpoint.exists() and moves.forecast.between(0, 1).all()
while not game.is_over:
    play({48: "stop"}.get(game.legal_actions()[0], game.legal_actions()[0]))
""",
}


def outputs_of(cells):
    return [output for cell in cells for output in cell.get("outputs", [])]


def plots(cells):
    return sum("image/png" in output.get("data", {}) for output in outputs_of(cells))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_a_notebook_runs_at_a_small_size(path, tmp_path, monkeypatch):
    monkeypatch.setenv("HANAFUDA_NOTEBOOK_SIZE", "0.01")
    monkeypatch.setenv("HANAFUDA_HUMAN_GAMES", str(ROOT / "tests" / "data" / "koikoi-ai-match.json"))
    committed, fresh = nbformat.read(path, 4), nbformat.read(path, 4)
    own = len(fresh.cells)
    about_people = [cell.source for cell in code_cells(fresh) if "if people is not None" in cell.source]
    more = [CHECKS[path.stem], 'del os.environ["HANAFUDA_HUMAN_GAMES"]', *about_people]
    fresh.cells += map(nbformat.v4.new_code_cell, more)
    nbclient.NotebookClient(fresh, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert plots(fresh.cells[:own]) == plots(committed.cells) > 0
    assert list(tmp_path.iterdir()) == []
    without_people = "".join(output.text for output in outputs_of(fresh.cells[own + 1 :]))
    assert ("HANAFUDA_HUMAN_GAMES is not set" in without_people) == (path.stem == "strategy")


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_a_notebook_is_committed_with_clean_outputs_and_public_names(path):
    notebook = nbformat.read(path, 4)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert [
        one for one in outputs_of(cells) if one.output_type == "error" or one.get("name") == "stderr"
    ] == []
    assert path.stat().st_size < 600_000
    source = "\n".join(cell.source for cell in cells)
    used = re.findall(r"\b(hanafuda_\w+)\.(\w+)", source)
    for node in ast.walk(ast.parse(source)):
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("hanafuda"):
            used += [(node.module, alias.name) for alias in node.names]
    assert [name for package, name in used if name not in importlib.import_module(package).__all__] == []
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert [one for one in re.findall(r"\]\((\.\./[^)#]+)", prose) if not (path.parent / one).exists()] == []
