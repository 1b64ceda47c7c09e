import re
import subprocess
import sys

import pytest

import hanafuda_env
from hanafuda_env.core.registry import GAMES

HELP = """
import sys
from hanafuda_app.cli import main
try:
    main(sys.argv[1:])
finally:
    print(sorted({"hanafuda_env", "numba", "torch"} & set(sys.modules)))
"""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trian", "No such command"),
        ("train", "Missing argument"),
        ("arena", "Missing argument"),
        ("arena a b --matches x", "--matches"),
    ],
)
def test_a_malformed_command_gets_its_usage(hanafuda, line, message):
    status, _, errors = hanafuda(line)
    assert status == 2 and "Usage:" in errors and message in errors


def test_version_is_the_packages(hanafuda):
    assert hanafuda("--version")[:2] == (0, f"hanafuda {hanafuda_env.__version__}\n")


@pytest.mark.parametrize("line", ["--help", "train --help"])
def test_help_imports_nothing_slow(line):
    done = subprocess.run([sys.executable, "-c", HELP, *line.split()], capture_output=True, text=True)
    assert done.stdout.startswith("Usage: hanafuda"), done.stderr
    assert done.stdout.splitlines()[-1] == "[]"


@pytest.mark.parametrize("subcommand", ["arena", "play", "exploit"])
def test_help_lists_every_game_of_the_registry(hanafuda, monkeypatch, subcommand):
    monkeypatch.setitem(GAMES, "toy", "Toy-v0")
    listed = re.search(r"--game G (.*?)\.", " ".join(hanafuda(f"{subcommand} --help")[1].split()))
    assert re.split(", | or ", listed[1]) == list(GAMES)
