"""The wheel, and the public names."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import hanafuda_agents
import hanafuda_env
import hanafuda_training

ROOT = Path(__file__).parents[1]
LAYERS = ["hanafuda_env", "agents/hanafuda_agents", "training/hanafuda_training", "app/hanafuda_app"]


def test_the_public_names_are_these():
    # A name here is a promise: add to these lists with care, and never take from them.
    assert set(hanafuda_env.__all__) == {
        *(
            "Event",
            "Game",
            "HanafudaError",
            "HanafudaNotice",
            "Record",
            "Rules",
            "Step",
            "View",
            "__version__",
        ),
        *("card", "card_name", "env", "layout", "picture", "read_records", "rules", "vector", "yaku"),
        *("decision_table", "round_table"),
    }
    assert set(hanafuda_agents.__all__) == {
        *("Agent", "AgentError", "arena", "load", "network", "save"),
        *("analyse", "estimate", "playouts", "self_play"),
    }
    assert set(hanafuda_training.__all__) == {"curves", "sweep", "train"}


def test_the_wheel_trains_holds_an_arena_and_plays_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    for layer in LAYERS[:2]:  # compiled code, which only the same sources can load
        for cache in (ROOT / layer).rglob("__pycache__"):
            copy = tmp_path / "site" / cache.relative_to((ROOT / layer).parent)
            shutil.copytree(cache, copy, ignore=shutil.ignore_patterns("*.pyc*", "*.tmp*"))

    def python(*arguments, typed=""):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, input=typed, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    small = ["steps=512", "ppo.num_envs=16", "evaluation.every=0", "evaluation.final_opponents=[]"]
    python("-m", "hanafuda_app", "train", "quick", *(f"--set={setting}" for setting in small))
    assert "95% interval" in python("-m", "hanafuda_app", "arena", "runs/quick", "random", "--matches=2")
    assert "1 round against quick " in python(
        "-m", "hanafuda_app", "play", "--against=runs/quick", "--rounds=1", typed="1\n" * 40
    )
    where = python("-c", "import hanafuda_env as h; h.picture().save('deck.png'); print(h.__file__)")
    assert Path(where.strip()).is_relative_to(tmp_path)
    pages = "hanafuda_app/web/pages"
    assert {one.name for one in (tmp_path / "site" / pages).iterdir()} == {
        one.name for one in (ROOT / "app" / pages).iterdir()
    }
    assert (tmp_path / "deck.png").read_bytes().startswith(b"\x89PNG")
