"""The recipes of docs/guide/research.md: their files as printed, and their commands at a small size."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hanafuda_app.cli import app
from tests.training.support import curves

PAGE = (Path(__file__).parents[1] / "docs" / "guide" / "research.md").read_text("utf-8")
RECIPES = {
    re.findall(r"^# (\S+)$", text, re.MULTILINE)[0]: re.findall(r"```\w+\n(.*?)```", text, re.DOTALL)
    for text in PAGE.split("\n## ")[1:]
}
RUN = "steps=512 ppo.num_envs=16 ppo.rollout=16 threads=1 evaluation.every=0 evaluation.final_matches=2"
TRAINING = [word for setting in RUN.split() for word in ("--set", setting)]


def follow(name, **smaller):
    """Gives what the last command printed."""
    code, commands = RECIPES[name]
    assert len((code + commands).splitlines()) <= 30
    Path(name).write_text(code, "utf-8")
    for _, command, *words in map(shlex.split, commands.splitlines()):
        done = CliRunner().invoke(app, [command, *words, *smaller[command]], catch_exceptions=False)
        assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture(autouse=True)
def _in_an_empty_folder(write_module):
    yield
    for name in RECIPES:
        sys.modules.pop(Path(name).stem, None)


def test_memory_against_none():
    follow("recall.py", sweep=[*TRAINING, "--seeds", "1"], train=TRAINING)
    assert len(list(Path().rglob("results.json"))) == 3


def test_predicting_the_opponents_hand():
    follow("guess.py", sweep=[*TRAINING, "--seeds", "1"])
    losses = sorted(curves(path.parent)["hooks/guess"][-1][1] for path in Path().rglob("results.json"))
    assert losses[0] == 0 < losses[1] < 0.7


def test_a_league():
    smaller = {"train": [*TRAINING, "--set", "keep_every=1"], "arena": ["--matches", "2", "--workers", "1"]}
    assert "256.safetensors" in follow("league.toml", **smaller) and Path("ratings.png").stat().st_size


def test_a_search():
    printed = follow("lookahead.py", arena=["--matches", "2", "--rounds", "1", "--workers", "1"])
    assert re.search(r"lookahead:Lookahead +champion +2 ", printed)
