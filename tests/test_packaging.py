"""The public names, the wheel, the dependencies, the light install and the set-up scripts."""

import ast
import itertools
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

import hanafuda_agents
import hanafuda_env
import hanafuda_training

ROOT = Path(__file__).parents[1]
LAYERS = ["hanafuda_env", "agents/hanafuda_agents", "training/hanafuda_training", "app/hanafuda_app"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def requirements(lines):
    """Those that hold on this system and without an extra, by name."""
    parsed = [Requirement(line) for line in lines if line and not line.startswith("#")]
    holding = [one for one in parsed if not one.marker or one.marker.evaluate({"extra": ""})]
    return {canonicalize_name(one.name): one for one in holding}


def pinned(package):
    pins = requirements((ROOT / "constraints.txt").read_text("utf-8").splitlines())
    (pin,) = pins[canonicalize_name(package)].specifier
    return Version(pin.version)


def modules_of(packages):
    owners = metadata.packages_distributions()
    return {module for module in owners if any(canonicalize_name(one) in packages for one in owners[module])}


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
        *("exploitability", "error_rate"),
        *("ActionSlots", "card_encoder", "event_encoder"),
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
    assert "Found event files" in python("-m", "tensorboard.main", "--inspect", "--logdir=runs/quick")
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


def test_every_package_that_the_source_imports_is_declared():
    paths = [path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]
    imported = set()
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [one.name for one in node.names]
            imported.update(name.partition(".")[0] for name in names)
    foreign = {name for name in imported - sys.stdlib_module_names if not name.startswith("hanafuda_")}
    of_extras = {"pandas", "pyspiel"}
    assert foreign - modules_of(requirements(PROJECT["dependencies"])) == of_extras


def test_the_pins_lie_in_the_declared_ranges():
    lines = itertools.chain(PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    ranges = [one for one in map(Requirement, lines) if one.name != "hanafuda"]
    assert [str(one) for one in ranges if pinned(one.name) not in one.specifier] == []


def test_no_newer_minor_version_of_numba_than_the_tested_one_is_accepted():
    tested = pinned("numba")
    assert (
        f"{tested.major}.{tested.minor + 1}" not in requirements(PROJECT["dependencies"])["numba"].specifier
    )


LIGHT_PROGRAM = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1:]))  # so that importing any of them fails
import hanafuda_env
from hanafuda_env.core.registry import GAMES

assert all(hanafuda_env.layout(game).size for game in GAMES)
game = hanafuda_env.Game(rounds=1, seed=0)
view = game.view(game.player)
assert view.sample(seed=0).view(view.seat) == view and "Field" in str(view)
while not game.is_over:
    game.step(game.legal_actions()[0])
game.record().save("match.jsonl")
(record,) = hanafuda_env.read_records("match.jsonl")
assert list(record.replay())[-1].scores == game.scores
hanafuda_env.picture(view).save("table.svg")

env = hanafuda_env.env(render_mode="ansi")
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
assert "Field" in env.render()
batch = hanafuda_env.vector(num_envs=4, seed=0)
batch.reset()
assert batch.step(batch.sample_actions()).action_mask.any(axis=1).all()

for needs_more in (
    lambda: hanafuda_env.picture(view).save("table.png"),
    lambda: hanafuda_env.render.pixels(view),
    lambda: hanafuda_env.render.show(view),
    lambda: record.save("match.jsonl", append=True),
    lambda: hanafuda_env.round_table([record]),
):
    try:
        needs_more()
    except hanafuda_env.HanafudaError as error:
        print(error)
"""


def test_the_environment_runs_on_the_light_install_and_names_what_else_a_feature_needs(tmp_path):
    page = (ROOT / "docs/reference/install.md").read_text("utf-8")
    light = re.search(r"pip install -c constraints.txt ([\w ]+)\n", page)[1].split()
    assert len(light) == 5
    for name in light:  # it grows by what these bring
        light += requirements(metadata.requires(name) or []).keys() - light
    installed = metadata.packages_distributions().keys() - sys.stdlib_module_names
    blocked = [name for name in installed - modules_of(light) if not name.startswith("hanafuda")]
    done = subprocess.run(
        [sys.executable, "-c", LIGHT_PROGRAM, *blocked], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    needs = ["pillow and resvg-py", "pillow and resvg-py", "rich", "filelock", "pandas"]
    assert re.findall(r"needs ([^.,]+).*pip install", done.stdout) == needs
    assert sorted(path.name for path in tmp_path.iterdir()) == ["match.jsonl", "table.svg"]


FAKE_PYTHON = """#!/bin/sh
echo "$0 $*" >> calls
if [ "$2" = venv ]; then
    mkdir -p "$3/$PROGRAMS"
    for program in python pip hanafuda; do cp "$0" "$3/$PROGRAMS/$program"; done
fi
"""


@pytest.mark.skipif(os.name != "posix", reason="Its stand-in for Python is a shell script.")
@pytest.mark.parametrize(
    ("system", "python", "programs"),
    [("darwin24", "python3", "bin"), ("msys", "python", "Scripts"), ("cygwin", "python", "Scripts")],
)
def test_the_scripts_install_once_and_use_the_systems_folder_of_programs(tmp_path, system, python, programs):
    clone = tmp_path / "my clone"
    shutil.copytree(ROOT / "scripts", clone / "scripts")
    for name in "pyproject.toml", "constraints.txt":
        shutil.copy(ROOT / name, clone)
    for name in "python", "python3":
        (tmp_path / name).write_text(FAKE_PYTHON if name == python else "#!/bin/sh\nexit 49\n")
        (tmp_path / name).chmod(0o755)
    settings = {"OSTYPE": system, "PROGRAMS": programs, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    for script, *arguments in ["quickstart.sh"], ["quickstart.sh", "--resume"], ["test.sh", "-q"]:
        subprocess.run([clone / "scripts" / script, *arguments], env=settings, check=True)

    install = "python -m pip install --quiet --constraint constraints.txt --editable"
    assert re.findall(rf"\.venv/{programs}/(.*)", (clone / "calls").read_text()) == [
        f"{install} .",
        "hanafuda train quick",
        "hanafuda train quick --resume",
        f"{install} .[dev]",
        "python -m pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder -q",
    ]


def test_on_the_light_install_the_command_says_what_it_needs():
    code = "import sys; sys.modules['typer'] = None; import hanafuda_app.cli"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1
    assert re.fullmatch(r"Error: .* light install.* pip install \.\n", done.stderr)
