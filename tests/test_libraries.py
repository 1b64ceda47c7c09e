"""The examples for other libraries run at a tiny size. benchmarks/libraries.py holds how well they learn."""

import ast
import copy
import functools
import importlib
import re
import runpy
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
import torch

import hanafuda_agents

EXAMPLES = Path(__file__).parents[1] / "examples"
# Each example's first import, and the extra that has it.
NEEDS = {
    "maskable_ppo": ("sb3_contrib", "sb3"),
    "torchrl_ppo": ("tensordict", "torchrl"),
    "tianshou_ppo": ("tianshou", "tianshou"),
}
every_example = pytest.mark.parametrize("name", NEEDS)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run an example as a script, but in this process, which saves importing torch each time."""
    monkeypatch.chdir(tmp_path)
    threads = torch.get_num_threads()

    def run(name, *arguments):
        path = EXAMPLES / f"{name}.py"
        monkeypatch.setattr(sys, "argv", [str(path), *arguments])
        runpy.run_path(str(path), run_name="__main__")

    yield run
    torch.set_num_threads(threads)


@every_example
def test_an_example_trains_a_network_and_its_checkpoint_enters_the_arena(name, run, capsys, monkeypatch):
    untrained = hanafuda_agents.network("koikoi")
    monkeypatch.setattr(hanafuda_agents, "network", lambda game: copy.deepcopy(untrained))
    run(name, "1000", "mine.safetensors")
    assert re.search(r"mine\.safetensors +easy +400 +\d+\.\d%", capsys.readouterr().out)
    trained = hanafuda_agents.load("mine.safetensors").network.state_dict()
    assert [key for key, before in untrained.named_parameters() if torch.equal(before, trained[key])] == []


@every_example
@pytest.mark.parametrize("steps", ["0", "many"])
def test_a_bad_size_is_refused(name, steps, run, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(name, steps)
    assert re.search(f"error: .*steps.*{steps}", capsys.readouterr().err)


@every_example
def test_a_missing_library_gets_one_line_that_names_the_extra(name, tmp_path):
    library, extra = NEEDS[name]
    (tmp_path / f"{library}.py").write_text(f"raise ModuleNotFoundError(name={library!r})")
    code = f"import runpy; runpy.run_path({str(EXAMPLES / f'{name}.py')!r}, run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert re.fullmatch(f"This needs {library}, from the {extra} extra.*\n", done.stderr)


@every_example
def test_an_example_uses_public_names_only(name):
    source = (EXAMPLES / f"{name}.py").read_text()
    used = re.findall(r"\b(hanafuda_\w+)\.(\w+)", source)
    assert used
    assert [one for package, one in used if one not in importlib.import_module(package).__all__] == []
    modules = [node.module for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    assert [module for module in modules if module.startswith("hanafuda")] == []


def test_the_stock_learner_trains_through_the_wrapper_and_enters_the_arena(run, capsys, monkeypatch):
    from sb3_contrib import MaskablePPO

    monkeypatch.setattr(MaskablePPO, "__init__", functools.partialmethod(MaskablePPO.__init__, n_steps=64))
    run("stock_maskable_ppo", "64", "2")
    assert re.search(r"Maskable +easy +2 ", capsys.readouterr().out)


def test_the_manuals_agent_brings_a_stock_sb3_model_into_the_arena(write_module):
    from sb3_contrib import MaskablePPO

    page = (EXAMPLES.parent / "docs/reference/libraries.md").read_text("utf-8")
    write_module("mine", re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    MaskablePPO("MlpPolicy", gymnasium.make("hanafuda_agents:KoiKoi-v0")).save("model.zip")
    results = hanafuda_agents.arena(["mine:Maskable,path=model.zip", "easy"], rounds=1, matches=4, workers=1)
    assert results.pairs[0].matches == 4
